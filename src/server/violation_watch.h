// Tells the ledger, and so the webhooks, what breaks the settings of resource groups.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "base/stop.h"
#include "state/live.h"
#include "view/violations.h"

namespace xpuview::server {

struct Services;

// Works on a thread of its own, while this replica leads and a receiver wants violations.
class ViolationWatch {
 public:
  // All the other services have started, and outlive it.
  explicit ViolationWatch(Services& services);
  ~ViolationWatch();

 private:
  void Run();
  void WatchDuring(std::int64_t term, const std::vector<std::string>& recorded);
  // Absent while the cluster is not being watched.
  std::optional<view::ViolationsAnswer> Find(state::Live::Subscription& subscription) const;
  Status Tell(const view::ViolationsAnswer& answer);

  Services& services_;
  Stop stop_;
  // The thread's own. Both are by subject.
  std::map<std::string, bool> open_;  // As on record, each with whether the last look missed it.
  std::set<std::string> seen_once_;   // Those whose pod's owners may yet arrive.
  std::thread thread_;                // Last, as it uses the rest.
};

}  // namespace xpuview::server
