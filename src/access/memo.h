#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "access/recent.h"
#include "base/log.h"
#include "base/result.h"
#include "base/time.h"

namespace xpuview::access {

// Remembers the API server's answers to one kind of question, and rides out its absence.
// Thread-safe.
template <typename Answer>
class Memo {
 public:
  struct Fresh {
    Answer answer;
    Milliseconds lifetime;
  };
  using Ask = std::function<Result<Fresh>()>;
  struct Remembered {
    Answer answer;
    bool stands;
  };

  Memo(std::size_t capacity, std::function<Milliseconds()> clock)
      : clock_(std::move(clock)), entries_(capacity) {}

  ~Memo() {
    if (trial_.joinable()) trial_.join();
  }

  // Calls `ask` unless an answer stands. Of the threads that want one key, one asks and the others
  // wait. After a failure it gives an earlier answer, or that failure, and tries again on a thread
  // of its own: so `ask` may outlive the call.
  Result<Answer> Get(const std::string& key, const Ask& ask) {
    std::unique_lock lock(mutex_);
    while (true) {
      answered_.wait(lock, [&] { return outage_ || !asking_.contains(key); });
      if (const Entry* entry = entries_.Find(key); entry != nullptr && clock_() < entry->until) {
        return entry->answer;
      }
      if (!outage_) break;
      if (!is_trying_ && clock_() >= retry_at_) TryAgain(key, ask);
      // A server that is back answers at once, and should not seem away for one more request.
      answered_.wait_until(lock, hopeful_until_, [&] { return !is_trying_; });
      if (outage_) return Earlier(key);
    }
    asking_.insert(key);
    lock.unlock();
    const Result<Fresh> fresh = ask();
    lock.lock();
    asking_.erase(key);
    Note(key, fresh);
    if (fresh) return fresh->answer;
    return outage_ ? Earlier(key) : Failure(fresh.error());
  }

  // The last answer, however old.
  std::optional<Remembered> Peek(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const Entry* entry = entries_.Find(key);
    if (entry == nullptr) return std::nullopt;
    return Remembered{entry->answer, clock_() < entry->until};
  }

 private:
  static constexpr Milliseconds kBetweenTries = 2000;
  static constexpr Milliseconds kGrace = 300'000;
  static constexpr std::chrono::milliseconds kHope{300};
  struct Entry {
    Answer answer;
    Milliseconds until;
  };

  // These three need the mutex.
  void TryAgain(const std::string& key, const Ask& ask) {
    if (trial_.joinable()) trial_.join();
    is_trying_ = true;
    hopeful_until_ = std::chrono::steady_clock::now() + kHope;
    trial_ = std::thread([this, key, ask] {
      const Result<Fresh> fresh = ask();
      const std::lock_guard lock(mutex_);
      is_trying_ = false;
      Note(key, fresh);
    });
  }

  void Note(const std::string& key, const Result<Fresh>& fresh) {
    answered_.notify_all();
    if (fresh) entries_.Put(key, {fresh->answer, clock_() + fresh->lifetime});
    // One caller's odd question must not shut the others out.
    if (fresh || fresh.error().kind == ErrorKind::kUsage) {
      if (outage_) Log(Level::kInfo, "the API server reviews callers again");
      outage_.reset();
      return;
    }
    const Error& error = fresh.error();
    if (error.kind != ErrorKind::kStopped && (!outage_ || outage_->kind != error.kind)) {
      Log(Level::kError, "cannot review callers", {{"detail", error.message}});
    }
    outage_ = error;
    retry_at_ = clock_() + kBetweenTries;
  }

  Result<Answer> Earlier(const std::string& key) {
    const Entry* entry = entries_.Find(key);
    if (entry == nullptr || clock_() >= entry->until + kGrace) return Failure(*outage_);
    return entry->answer;
  }

  const std::function<Milliseconds()> clock_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable answered_;
  Recent<Entry> entries_;
  std::set<std::string> asking_;
  std::optional<Error> outage_;
  Milliseconds retry_at_ = 0;
  bool is_trying_ = false;
  std::chrono::steady_clock::time_point hopeful_until_;
  std::thread trial_;
};

}  // namespace xpuview::access
