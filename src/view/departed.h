// Owners and nodes that have gone by the time that their pods are recorded, as after an outage.
#pragma once

#include <map>
#include <optional>

#include "ledger/facts.h"
#include "state/cluster.h"

namespace xpuview::view {

class Departed {
 public:
  // Both must outlive it. The cluster is what the changes have led to.
  Departed(const std::vector<state::Change>& changes, const state::Cluster& cluster);

  // The pod's job, if one of its owners is among them. One that had not ended is cancelled.
  std::optional<ledger::JobFact> JobOf(const Pod& pod) const;
  // A cluster of that node alone, if it is among them and no other has its name.
  std::optional<state::Cluster> ClusterOf(const std::string& node) const;

 private:
  const state::Cluster& cluster_;
  std::map<std::string_view, const state::Change*> owners_;  // By UID.
  std::map<std::string_view, const state::Change*> nodes_;   // By name.
};

}  // namespace xpuview::view
