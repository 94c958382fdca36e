// What a harvest says of its targets, once its observations have their nodes.
#pragma once

#include "metrics/harvest.h"

namespace xpuview::state {

// Of the cards that are on no node.
void WarnOfStrays(metrics::Harvest& harvest);

// Adds a report for each target that gave something, and warns of those that are stale.
void ReportTargets(metrics::Harvest& harvest);

}  // namespace xpuview::state
