#pragma once

#include "view/nodes.h"

namespace xpuview::view {

// Puts holdings that no record places on the cards where the readings' labels have their pods, or
// on the only ones left for them. Shares keep their sum, and labels never make a holder.
void PlaceHoldings(CountedPool& pool);

}  // namespace xpuview::view
