#include "server/cluster_trends.h"

#include <algorithm>

namespace xpuview::server {

Result<console::Trend> ClusterTrends::Of(const console::Sources& sources, Time window,
                                         const std::vector<std::string>& groups) {
  constexpr std::size_t kMostTrends = 16;
  // So that those who watch take a hundredth of the time at most.
  constexpr Milliseconds kRests = 100;
  const std::lock_guard lock(mutex_);
  const Milliseconds start = Uptime();
  std::erase_if(by_window_, [&](const auto& entry) { return entry.second.until <= start; });
  if (by_window_.size() >= kMostTrends) by_window_.clear();
  const auto [entry, is_new] = by_window_.try_emplace(window);
  OfWindow& kept = entry->second;
  if (is_new) {
    kept.frame = console::Frame::Over(Now() - window, Now());
    kept.past = console::ReadLoads(sources, kept.frame);
  }
  if (const auto known = kept.by_groups.find(groups); known != kept.by_groups.end()) {
    return known->second;
  }
  ASSIGN_OR_RETURN(console::Trend trend, TrendOfCluster(sources, kept.frame, groups, kept.past));
  if (is_new) kept.until = Uptime() + std::min(kRests * (Uptime() - start), kept.frame.step * 1000);
  if (kept.by_groups.size() < kMostTrends) kept.by_groups[groups] = trend;
  return trend;
}

}  // namespace xpuview::server
