// The figures of a card, and of several of its parts together.
#pragma once

#include <optional>
#include <vector>

#include "model/usage.h"

namespace xpuview::view {

bool IsMig(const CardReading& reading);
// Whether more of it is `held` than its measured MIG instances come to.
bool MissesInstances(const CardReading& reading, std::optional<double> held);

// Under MIG they come from its instances', weighted by their slices.
Gauges GaugesOfCard(const CardReading& reading, std::optional<double> held = {});
// A step is a gap unless all of the card was measured in it.
Trace TraceOfCard(const CardReading& reading);

// A step is known only where it is known in all. `adds` sums the peaks; else the highest counts.
Trace Together(const std::vector<const Trace*>& traces, bool adds);

using Parts = std::vector<const PartReading*>;

// Parts of one card, together.
struct PartSum {
  Gauges gauges{0, 0, 0};             // Busy is the mean, by slices.
  std::optional<double> compute = 0;  // Of the card. Known of MIG instances only.
  std::optional<double> memory = 0;
  std::optional<double> share = 0;
  std::vector<const Trace*> traces;
};

PartSum SumOf(const Parts& parts, const CardReading& reading);
PartSum SumOfAll(const CardReading& reading);

}  // namespace xpuview::view
