#pragma once

#include <vector>

#include "metrics/collector.h"

namespace xpuview::state {

// One reading for each card that is present, by node and index, however many targets and exporters
// have measured it. Each observation has its node.
std::vector<CardReading> MergeReadings(std::vector<metrics::Observation> observations);

}  // namespace xpuview::state
