#include "server/cluster_trends.h"

#include <algorithm>

namespace xpuview::server {
namespace {

constexpr std::size_t kMostTrends = 16;

}  // namespace

std::shared_ptr<ClusterTrends::OfWindow> ClusterTrends::EntryFor(Time window) {
  const std::lock_guard lock(mutex_);
  std::erase_if(by_window_, [](const auto& entry) { return entry.second->until <= Uptime(); });
  if (by_window_.size() > kMostTrends) by_window_.clear();
  std::shared_ptr<OfWindow>& entry = by_window_[window];
  if (!entry) entry = std::make_shared<OfWindow>();
  return entry;
}

Result<console::Trend> ClusterTrends::Of(const console::Sources& sources, Time window,
                                         const std::vector<std::string>& groups) {
  // So that those who watch take a hundredth of the time at most.
  constexpr Milliseconds kRests = 100;
  const std::shared_ptr<OfWindow> kept = EntryFor(window);
  const std::lock_guard lock(kept->mutex);
  if (const auto known = kept->by_groups.find(groups); known != kept->by_groups.end()) {
    return known->second;
  }
  const Milliseconds start = Uptime();
  const bool is_new = kept->frame.points == 0;
  if (is_new) {
    kept->frame = console::Frame::UpTo(Now(), window);
    kept->past = console::ReadLoads(sources, kept->frame);
  }
  Result<console::Trend> trend = TrendOfCluster(sources, kept->frame, groups, kept->past);
  if (is_new) {
    // One that has failed is tried again soon.
    const Time longest = kept->past.has_failed ? 5 : kept->frame.step;
    kept->until = Uptime() + std::min(kRests * (Uptime() - start), longest * 1000);
  }
  if (trend && kept->by_groups.size() < kMostTrends) kept->by_groups[groups] = *trend;
  return trend;
}

}  // namespace xpuview::server
