#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/usage.h"
#include "view/nodes.h"

namespace xpuview::view {

// Gives the cards of one node their readings, and names those that only the readings know. A
// reading that may be any of several cards' is left out, with a warning.
void JoinCards(std::string_view node, std::span<const CardReading> readings,
               std::vector<CountedPool>& pools, std::vector<Warning>& warnings);

// Whether the reading's labels put the pod on that card now.
bool IsSighted(const Sighting& sighting, const CardReading& reading, const Pod& pod);

// Whether the IDs that the kubelet knows, and so an exporter's labels, name the cards that the
// scheme really gave.
bool TrustsLabels(const Pool& pool);

}  // namespace xpuview::view
