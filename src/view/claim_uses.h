// What a run of changes says of the times at which DRA claims were not alone.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "state/cluster.h"

namespace xpuview::view {

class ClaimUses {
 public:
  // The changes must outlive it.
  explicit ClaimUses(const std::vector<state::Change>& changes);

  struct Use {
    Time since = 0;
    Time until = 0;
    bool is_unbroken = true;
  };
  // By the pods that have ended, and began no earlier than `since`.
  std::optional<Use> UseOf(const Meta& claim, Time since) const;
  // When the claim of that UID was first deleted, freed or given a pod.
  std::optional<Time> EndOfSolitude(std::string_view uid) const;

 private:
  // By the claim's key and the pod's UID. A pod's end comes before its deletion, and stands.
  std::map<std::string, std::map<std::string_view, Use>> uses_;
  std::map<std::string_view, Time> solitude_ends_;  // By the claim's UID.
};

}  // namespace xpuview::view
