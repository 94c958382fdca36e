#include "view/claim_uses.h"

#include <algorithm>

#include "view/departed.h"

namespace xpuview::view {
namespace {

// Absent for a pod that goes on, and for one that has finished with no sign of having run.
std::optional<Time> EndOfUse(const state::Change& change) {
  const Pod& pod = change.pod();
  if (!pod.Finished()) return change.deleted ? std::optional(change.at) : std::nullopt;
  if (pod.ended) return pod.ended;
  return pod.faltered > WhenPlaced(pod) ? pod.faltered : std::nullopt;
}

// Whether a claim that was alone cannot be so after this change.
bool EndsSolitude(const ResourceClaim& claim, const state::Change& change) {
  const auto* before = std::get_if<ResourceClaim>(change.before.get());
  return change.deleted || claim.allocations.empty() ||
         (before != nullptr && before->reserved_for.empty() && !claim.reserved_for.empty());
}

}  // namespace

ClaimUses::ClaimUses(const std::vector<state::Change>& changes) {
  for (const state::Change& change : changes) {
    if (change.missed) continue;
    if (const auto* claim = std::get_if<ResourceClaim>(change.record.get())) {
      if (EndsSolitude(*claim, change)) solitude_ends_.try_emplace(claim->meta.uid, change.at);
    } else if (const auto* pod = std::get_if<Pod>(change.record.get())) {
      const std::optional<Time> placed = WhenPlaced(*pod);
      const std::optional<Time> end = EndOfUse(change);
      if (pod->node_name.empty() || !placed || !end) continue;
      for (const PodClaim& used : pod->claims) {
        uses_[KeyOfClaim(*pod, used)].try_emplace(pod->meta.uid, Use{*placed, *end});
      }
    }
  }
}

std::optional<ClaimUses::Use> ClaimUses::UseOf(const Meta& claim, Time since) const {
  const auto by_pod = uses_.find(claim.Key());
  if (by_pod == uses_.end()) return std::nullopt;
  std::optional<Use> use;
  for (const auto& [pod, own] : by_pod->second) {
    if (own.since < since) continue;
    use = use ? Use{std::min(use->since, own.since), std::max(use->until, own.until), false} : own;
  }
  return use;
}

std::optional<Time> ClaimUses::EndOfSolitude(std::string_view uid) const {
  const auto end = solitude_ends_.find(uid);
  return end != solitude_ends_.end() ? std::optional(end->second) : std::nullopt;
}

}  // namespace xpuview::view
