// One target's samples of one card, before they are reduced to a reading.
#pragma once

#include <vector>

#include "metrics/exporters.h"
#include "model/usage.h"

namespace xpuview::metrics {

struct Sample {
  static constexpr int kNone = -1;

  const Metric* metric = nullptr;
  int part = kNone;             // Among the reading's parts,
  int sighting = kNone;         // and its sightings.
  std::optional<double> value;  // In our units. Absent if it is blank or impossible.
  bool is_zero = false;
  Time time = 0;
  Trace trace;  // Of a sample of the history, in place of the value.
};

// `raw` in our units; absent if no card could give that.
std::optional<double> Plausible(const Metric& metric, double raw);

// Gives the reading, its parts and its sightings their gauges and traces.
void Reduce(const Exporter& exporter, const std::vector<Sample>& samples, CardReading& reading);

}  // namespace xpuview::metrics
