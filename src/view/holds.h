// Keeps the cards of a server's open faults out of `free`.
#pragma once

#include <vector>

#include "model/fault.h"
#include "view/nodes.h"

namespace xpuview::view {

// A card that a fault may be of, or all those of a pool that nothing names.
struct Suspect {
  std::size_t pool = 0;
  const Card* card = nullptr;
};
// For a fault of the whole node, all its cards. None for a card that the node no longer has.
std::vector<Suspect> SuspectsOf(const Fault& fault, const NodeRow& row,
                                const state::Cluster& cluster);

// Marks the cards, and lowers what their pools have unheld. Where it is unknown which card is
// which, that becomes a bound.
void ApplyHolds(const state::Cluster& cluster, NodeRow& row);
// After readings have named more cards: marks those too, and leaves the sums alone.
void MarkHolds(const state::Cluster& cluster, NodeRow& row);

// Held by pods or not. Where it is unknown which pool has a card, it counts in each.
std::int64_t WithheldOn(const NodeRow& row);
// Of the nodes that have any.
void WarnOfHolds(const std::vector<std::string>& names, std::vector<Warning>& warnings);

}  // namespace xpuview::view
