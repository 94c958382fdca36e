// The charts of the whole cluster, which cost too much to make for each who asks.
#pragma once

#include <atomic>
#include <limits>
#include <map>
#include <memory>
#include <mutex>

#include "console/trends.h"

namespace xpuview::server {

// Thread-safe. Those who ask for one window wait for each other.
class ClusterTrends {
 public:
  // Up to now, or to when it was last made if that took long.
  Result<console::Trend> Of(const console::Sources& sources, Time window,
                            const std::vector<std::string>& groups);

 private:
  struct OfWindow {
    std::atomic<Milliseconds> until = std::numeric_limits<Milliseconds>::max();
    std::mutex mutex;  // Guards the rest.
    console::Frame frame;
    console::PastLoads past;
    std::map<std::vector<std::string>, console::Trend> by_groups;
  };
  std::shared_ptr<OfWindow> EntryFor(Time window);

  std::mutex mutex_;
  std::map<Time, std::shared_ptr<OfWindow>> by_window_;
};

}  // namespace xpuview::server
