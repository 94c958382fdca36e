// The histories of usage that a server has read lately.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "state/source.h"

namespace xpuview::state {

// The reading's usage, or else one that says why there is none.
std::shared_ptr<const Usage> UsageIn(const Result<Reading>& reading);

// Each window is read on a thread of its own, once for all who ask meanwhile. Thread-safe.
class HistoryCache {
 public:
  struct Past {
    std::shared_ptr<const Usage> usage;
    Time as_of = 0;
    Milliseconds done = 0;
    Milliseconds took = 0;
  };
  struct Wish {
    Milliseconds keep = 0;  // For how long one that has been read serves.
    // If that one was slow to read, it may serve a little longer, while the next is being read.
    bool takes_last = false;
  };
  struct Offer {
    std::shared_future<Past> past;
    bool is_overdue = false;
  };

  // A history that could not be had serves for `retry`, or longer if that was slow to find out.
  HistoryCache(std::function<std::unique_ptr<Source>(Time window)> open, Milliseconds retry)
      : open_(std::move(open)), retry_(retry) {}

  // It never waits. Absent once it has been interrupted.
  std::optional<Offer> Ask(Time window, Wish wish);
  // Ends all reading, for good.
  void Interrupt();

 private:
  struct Entry {
    std::shared_future<Past> last;
    Milliseconds keep = 0;  // The longest that was wished for.
    std::shared_ptr<Source> source;
    std::shared_future<Past> next;  // Valid while it is being read.
  };

  Milliseconds EndOf(const Past& past, Wish wish) const;
  void Tidy();

  const std::function<std::unique_ptr<Source>(Time)> open_;
  const Milliseconds retry_;
  std::mutex mutex_;  // Guards the rest.
  std::map<Time, Entry> entries_;
  bool is_interrupted_ = false;
};

}  // namespace xpuview::state
