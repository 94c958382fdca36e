// What a replica keeps in case it must take over the recording.
#pragma once

#include <deque>

#include "state/live.h"

namespace xpuview::view {

// A leader takes a connection that has died silently for a quiet one, for up to 45 s.
inline constexpr Time kLeadersLag = 60;

// The ends, deletions and releases of claims that it has seen, and that may not be on record. All
// else can be read off the cluster when the time comes. Not thread-safe.
class Backlog {
 public:
  using News = state::Live::Subscription::News;

  explicit Backlog(std::size_t most_changes) : most_changes_(most_changes) {}

  void Note(const News& news);
  // The ledger has what a leader had seen by then.
  void Confirm(Time observed_until);

  // Puts them in place of the changes of the news that was noted last.
  void ReplayIn(News& news, std::optional<Time> observed_until) const;
  bool HasAnySince(std::optional<Time> time) const;
  // The last time at which there were too many to keep.
  std::optional<Time> lost_until() const { return lost_until_; }
  // Since when they are all there, the watch being unbroken. Absent while it is down.
  std::optional<Time> whole_since() const { return whole_since_; }

 private:
  const std::size_t most_changes_;
  std::deque<state::Change> changes_;
  std::optional<Time> whole_since_;
  std::optional<Time> lost_until_;
  std::int64_t breaks_ = 0;
};

}  // namespace xpuview::view
