// What the ledger is told of DRA claims that hold cards without a pod.
#pragma once

#include <map>
#include <set>
#include <string>

#include "ledger/facts.h"
#include "view/claim_uses.h"
#include "view/nodes.h"

namespace xpuview::view {

// Each time for which a claim is alone on a node is one attempt of its job.
class LoneClaims {
 public:
  // Takes on an attempt that the last leader has left open. False if the UID is a pod's.
  bool Inherit(const std::string& uid);

  // `unseen_since` is when the claims were last seen, if one may have gone at any time since.
  void Note(const NodeRow& node, Time at, std::optional<Time> unseen_since, const ClaimUses& uses);
  // The attempts that have ended, and those that have now lasted long enough to count.
  std::vector<ledger::PodFact> TakeFacts(Time at);
  // The UIDs of inherited ones that no Note has found.
  std::set<std::string> TakeVanished() { return std::exchange(inherited_, {}); }

 private:
  struct Attempt {
    ledger::PodFact fact;
    bool is_told = false;
  };

  static Attempt Begin(const NodeRow& node, const Holder& holder, Time since);
  Attempt BeginOrResume(const NodeRow& node, const Holder& holder, Time at);
  void End(Attempt attempt, Time at, bool is_estimate);

  std::map<std::string, std::map<std::string, Attempt>> attempts_;  // By node and the claim's UID.
  std::set<std::string> inherited_;
  std::vector<ledger::PodFact> ended_;
};

}  // namespace xpuview::view
