#include "console/demo_curves.h"

#include <algorithm>
#include <cmath>

#include "view/card_gauges.h"

namespace xpuview::console {
namespace {

// From 0.8 to 1, and the same whenever it is asked.
double Wiggle(const std::string& uuid, Time time) {
  const auto phase = static_cast<double>(std::hash<std::string>()(uuid) % 97);
  const double minutes = static_cast<double>(time) / 60;
  return 0.9 + 0.04 * std::sin(minutes / 3 + phase) + 0.04 * std::sin(minutes / 47 + 2 * phase) +
         0.02 * std::sin(minutes / 391);
}

// Those that hold it still are as busy as it is now.
Gauges GaugesAt(Time time, const CardReading& reading, const std::vector<ledger::Tenure>& tenures) {
  constexpr double kBusiestCelsius = 40;
  const Gauges present = view::GaugesOfCard(reading);
  // What runs on it without holding it began a few hours ago.
  constexpr Time kStrayFor = 3 * Time{3600};
  const bool is_stray = reading.sightings.empty() && time > Now() - kStrayFor;
  double busy = is_stray ? present.busy.value_or(0) : 0;
  double memory = is_stray ? present.memory_used_bytes.value_or(0) : 0;
  for (const ledger::Tenure& tenure : tenures) {
    if (tenure.card.uuid != reading.uuid || time < tenure.since ||
        time >= tenure.until.value_or(kLatestTime)) {
      continue;
    }
    busy = std::max(busy, (tenure.until ? tenure.mean_busy : present.busy).value_or(0));
    memory = std::max(
        memory, (tenure.until ? tenure.peak_memory_bytes : present.memory_used_bytes).value_or(0));
  }
  Gauges gauges{busy * Wiggle(reading.uuid, time), memory};
  const double now = present.busy.value_or(0);
  if (present.celsius) gauges.celsius = *present.celsius + (*gauges.busy - now) * kBusiestCelsius;
  constexpr double kAtRest = 0.12;
  if (present.watts) gauges.watts = *present.watts * (kAtRest + *gauges.busy) / (kAtRest + now);
  return gauges;
}

std::vector<ledger::Tenure> TenuresOf(const Sources& sources, const std::string& node,
                                      const Frame& frame) {
  return sources.ledger.TenuresOnNode(node, frame.start, frame.until, {})
      .value_or(ledger::Tenures())
      .items;
}

std::vector<Stretch> StretchesOf(const Frame& frame) {
  std::vector<Stretch> stretches;
  for (const metrics::Moments& moments : frame.MomentsAt(kLooksInStep)) {
    for (std::size_t moment = 0; moment < moments.count; ++moment) {
      stretches.push_back(Around(moments, moment));
    }
  }
  return stretches;
}

}  // namespace

void MakeUpCurves(const Sources& sources, const Frame& frame, std::vector<Curve>& curves) {
  for (Curve& curve : curves) {
    curve.source = kFromDemo;
    for (const CardReading& reading : sources.cluster.ReadingsOn(curve.node)) {
      if (reading.uuid != curve.card.uuid) continue;
      const std::vector<ledger::Tenure> tenures = TenuresOf(sources, curve.node, frame);
      curve.stretches = StretchesOf(frame);
      for (Stretch& stretch : curve.stretches) {
        stretch.gauges = GaugesAt(stretch.middle(), reading, tenures);
      }
    }
  }
}

PastLoads MakeUpLoads(const Sources& sources, const Frame& frame) {
  PastLoads past{kFromDemo};
  for (const Stretch& around : StretchesOf(frame)) past.looks.push_back({around});
  for (const state::SharedNode& index : sources.cluster.nodes()) {
    const std::string node(index->name);
    const ResourceGroup* group = sources.cluster.GroupOfNode(node);
    const std::vector<ledger::Tenure> tenures = TenuresOf(sources, node, frame);
    for (const CardReading& reading : sources.cluster.ReadingsOn(node)) {
      for (auto& [around, loads] : past.looks) {
        loads[group != nullptr ? group->name : ""].Add(
            {GaugesAt(around.middle(), reading, tenures).busy.value_or(0), 1});
      }
    }
  }
  return past;
}

}  // namespace xpuview::console
