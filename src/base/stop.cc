#include "base/stop.h"

namespace xpuview {

void Stop::Request() {
  const std::lock_guard lock(mutex_);
  requested_ = true;
  wake_.notify_all();
}

bool Stop::Sleep(Milliseconds duration) const {
  std::unique_lock lock(mutex_);
  return !wake_.wait_for(lock, std::chrono::milliseconds(duration), [this] { return requested(); });
}

}  // namespace xpuview
