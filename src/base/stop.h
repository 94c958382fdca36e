#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "base/time.h"

namespace xpuview {

// Tells background work to end. Thread-safe.
class Stop {
 public:
  void Request();
  bool requested() const { return requested_; }
  // Returns false as soon as a stop is requested, else true once the time has passed.
  bool Sleep(Milliseconds duration) const;

 private:
  std::atomic<bool> requested_ = false;
  mutable std::mutex mutex_;
  mutable std::condition_variable wake_;
};

}  // namespace xpuview
