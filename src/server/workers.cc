#include "server/workers.h"

#include <utility>

namespace xpuview::server {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
    posted_.notify_all();
  }
  for (std::thread& thread : threads_) thread.join();
}

bool Workers::Post(const std::string& caller, std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  if (is_ending_) return false;
  const auto line = lines_.try_emplace(caller).first;
  if (line->second.waiting.size() >= limits_.waiting_each) return false;
  line->second.waiting.push_back(std::move(work));
  OfferTurn(line);
  return true;
}

void Workers::OfferTurn(Lines::iterator line) {
  Line& state = line->second;
  if (state.has_turn || state.waiting.empty() || state.running >= limits_.running_each) return;
  state.has_turn = true;
  turns_.push_back(line);
  if (idle_ >= turns_.size()) {
    posted_.notify_one();
  } else if (threads_.size() < limits_.threads && !is_ending_) {
    threads_.emplace_back([this] { Work(); });
  }
}

void Workers::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    posted_.wait(lock, [&] { return is_ending_ || !turns_.empty(); });
    --idle_;
    if (is_ending_) return;
    const auto line = turns_.front();
    turns_.pop_front();
    Line& state = line->second;
    std::function<void()> work = std::move(state.waiting.front());
    state.waiting.pop_front();
    state.has_turn = false;
    ++state.running;
    OfferTurn(line);
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    --state.running;
    OfferTurn(line);
    if (state.running == 0 && state.waiting.empty()) lines_.erase(line);
  }
}

}  // namespace xpuview::server
