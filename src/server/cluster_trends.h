// The charts of the whole cluster, which cost too much to make for each who asks.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "console/trends.h"

namespace xpuview::server {

// Thread-safe. One is made at a time.
class ClusterTrends {
 public:
  // Up to now, or to when it was last made if that took long.
  Result<console::Trend> Of(const console::Sources& sources, Time window,
                            const std::vector<std::string>& groups);

 private:
  struct OfWindow {
    console::Frame frame;
    console::PastLoads past;
    std::map<std::vector<std::string>, console::Trend> by_groups;
    Milliseconds until = 0;
  };

  std::mutex mutex_;
  std::map<Time, OfWindow> by_window_;
};

}  // namespace xpuview::server
