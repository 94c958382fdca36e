// What has gone by the time that it, or its pods, are recorded, as after an outage.
#pragma once

#include <map>
#include <optional>

#include "ledger/facts.h"
#include "state/cluster.h"

namespace xpuview::view {

// The state of a DRA claim that a pod has left by this change, if any.
const ResourceClaim* ReleasedClaim(const state::Change& change);

Pod BeforeItsEnd(Pod pod);
std::optional<Time> WhenPlaced(const Pod& pod);
std::string KeyOfClaim(const Pod& pod, const PodClaim& claim);

class Departed {
 public:
  // Both must outlive it. The cluster is what the changes have led to.
  Departed(const std::vector<state::Change>& changes, const state::Cluster& cluster);

  // The pod's job, if one of its owners is among them. One that had not ended is cancelled.
  std::optional<ledger::JobFact> JobOf(const Pod& pod) const;
  // The jobs among them that went while a queue held them back, each as cancelled.
  std::vector<ledger::JobFact> QueuedJobs() const;

  // A cluster of the node that has gone by that change, alone.
  state::Cluster ClusterOf(const state::Change& node) const;
  // A cluster of that pod, its node and its claims as they were before its end, if the present one
  // has them so no longer.
  std::optional<state::Cluster> ClusterAround(const Pod& pod) const;

 private:
  struct Reservation {
    const ResourceClaim* claim = nullptr;
    bool was_shared = false;
  };
  using Records = std::map<std::string, state::SharedRecord>;  // By key.
  using ByText = std::multimap<std::string, const state::Change*, std::less<>>;

  // Returns whether any of those owners is among them.
  bool AddOwners(const Meta& meta, const Owner& first, Records& records) const;
  // Null if the pod was on the present one.
  const state::Change* FormerNode(const Pod& pod) const;
  void AddFormerNode(const state::Change& node, Records& records) const;
  // All of them as they were while the pod had them, or none. Returns whether there are any.
  bool AddClaims(const Pod& pod, Records& records) const;
  void AddSlices(const Pod& pod, Records& records) const;
  state::Cluster ClusterWith(const Records& records) const;

  const state::Cluster& cluster_;
  std::map<std::string_view, const state::Change*> owners_;  // By UID.
  ByText nodes_;                                             // By name.
  ByText slices_;                                            // By node.
  // By the claim's key and the pod's UID.
  std::map<std::pair<std::string, std::string>, Reservation> reservations_;
};

}  // namespace xpuview::view
