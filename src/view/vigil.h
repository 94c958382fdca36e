// For how long the cluster has been watched without a break, and how much of that the ledger has.
#pragma once

#include <algorithm>
#include <optional>

#include "state/live.h"

namespace xpuview::view {

class Vigil {
 public:
  using News = state::Live::Subscription::News;
  using Span = std::pair<Time, Time>;

  // The ledger is told how far the watch has got at least this often.
  static constexpr Time kFlushInterval = 2;

  explicit Vigil(std::optional<Time> observed_until) : sighted_(observed_until) {}

  // Before any other news. Returns whether that follows on what the ledger has, with no gap.
  bool AssumeWatched(Time since, const News& first);
  // Whether the present span ends before that news.
  bool IsBrokenBy(const News& news) const;
  void Note(const News& news);
  void NoteTold();

  // Absent while the watch is down.
  const std::optional<Span>& span() const { return span_; }
  // The end of the last span before the present one.
  std::optional<Time> sighted() const { return sighted_; }
  std::optional<Time> told_until() const { return told_until_; }
  // By us, or by the last leader.
  std::optional<Time> RecordedUntil() const { return std::max(told_until_, sighted_); }
  // Whether so many seconds of the present span are yet to be told.
  bool HasUntold(Time seconds) const { return span_ && told_until_ <= span_->second - seconds; }

  // Whether what is heard at that time may be the watch's replay of what it has missed.
  bool IsResuming(Time at) const;
  // Whether a change that we heard of at that time may have happened well before.
  bool IsLate(Time at) const { return !span_ || (sighted_ && !follows_on_ && IsResuming(at)); }
  bool IsLate(const state::Change& change) const { return change.missed || IsLate(change.at); }

 private:
  std::optional<Span> span_;
  std::int64_t breaks_ = 0;
  std::optional<Time> sighted_;
  bool follows_on_ = false;  // The present span began before that, on another replica.
  std::optional<Time> told_until_;
};

}  // namespace xpuview::view
