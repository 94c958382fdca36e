#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "access/recent.h"
#include "base/function_ref.h"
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
  struct Remembered {
    Answer answer;
    bool stands;
  };

  Memo(std::size_t capacity, std::function<Milliseconds()> clock)
      : clock_(std::move(clock)), entries_(capacity) {}

  // Calls `ask` unless an answer stands. Of the threads that want one key, one asks and the others
  // wait. After a failure nobody waits but one at a time, who tries again: the rest get an earlier
  // answer, or that failure.
  Result<Answer> Get(const std::string& key, FunctionRef<Result<Fresh>()> ask) {
    std::unique_lock lock(mutex_);
    answered_.wait(lock, [&] { return outage_ || !asking_.contains(key); });
    if (const Entry* entry = entries_.Find(key); entry != nullptr && clock_() < entry->until) {
      return entry->answer;
    }
    if (outage_ && (!asking_.empty() || clock_() < retry_at_)) return Earlier(key, *outage_);

    asking_.insert(key);
    lock.unlock();
    const Result<Fresh> fresh = ask();
    lock.lock();
    asking_.erase(key);
    answered_.notify_all();
    if (fresh) {
      if (outage_) Log(Level::kInfo, "the API server reviews callers again");
      outage_.reset();
      return entries_.Put(key, {fresh->answer, clock_() + fresh->lifetime}).answer;
    }
    // One caller's odd question must not shut the others out.
    if (fresh.error().kind == ErrorKind::kUsage) return Failure(fresh.error());
    if (fresh.error().kind != ErrorKind::kStopped &&
        (!outage_ || outage_->kind != fresh.error().kind)) {
      Log(Level::kError, "cannot review callers", {{"error", fresh.error().message}});
    }
    outage_ = fresh.error();
    retry_at_ = clock_() + kBetweenTries;
    return Earlier(key, *outage_);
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
  struct Entry {
    Answer answer;
    Milliseconds until;
  };

  Result<Answer> Earlier(const std::string& key, const Error& otherwise) {
    const Entry* entry = entries_.Find(key);
    if (entry == nullptr || clock_() >= entry->until + kGrace) return Failure(otherwise);
    return entry->answer;
  }

  const std::function<Milliseconds()> clock_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable answered_;
  Recent<Entry> entries_;
  std::set<std::string> asking_;
  std::optional<Error> outage_;
  Milliseconds retry_at_ = 0;
};

}  // namespace xpuview::access
