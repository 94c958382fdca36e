#include "console/curves.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "console/demo_curves.h"
#include "state/locate.h"
#include "state/merge_readings.h"
#include "view/card_gauges.h"
#include "view/cards.h"

namespace xpuview::console {
namespace {

// Null, with a warning, if it could not be read.
const metrics::Past* Checked(const Result<metrics::Past>& past, const metrics::Archive& archive,
                             std::vector<Warning>& warnings) {
  const auto warn = [&](const std::string& text) {
    const Warning warning{"unavailable", std::string(kMetricsSource), archive.channel.name,
                          fmt::format("Prometheus {}: {}", archive.channel.name, text)};
    if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(warning);
  };
  if (!past) {
    warn("it gave no history: " + past.error().message);
    return nullptr;
  }
  for (const std::string& remark : past->remarks()) warn("its answer may be partial: " + remark);
  return &*past;
}

void AddPast(const metrics::Past& past, const metrics::Moments& moments,
             const std::vector<Curve*>& curves) {
  for (std::size_t moment = 0; moment < moments.count; ++moment) {
    for (const CardReading& reading : state::MergeReadings(past.At(moment))) {
      for (Curve* curve : curves) {
        if (Lowercase(curve->card.uuid) != Lowercase(reading.uuid)) continue;
        curve->source = kFromPrometheus;
        curve->stretches.push_back(Around(moments, moment));
        curve->stretches.back().gauges = view::GaugesOfCard(reading);
        if (view::IsMig(reading)) curve->stretches.back().instances = view::SumOfAll(reading).share;
      }
    }
  }
}

void ReadArchive(const Sources& sources, const Frame& frame, std::vector<Curve>& curves,
                 std::vector<Warning>& warnings) {
  constexpr std::size_t kCardsOfQuery = 16;
  std::map<std::pair<std::string, std::size_t>, std::vector<Curve*>> batches;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const ledger::Hardware& card = curves[i].card;
    if (!card.uuid.empty()) batches[{card.vendor, i / kCardsOfQuery}].push_back(&curves[i]);
  }
  for (const auto& [key, batch] : batches) {
    std::vector<std::string> uuids;
    for (const Curve* curve : batch) AddUnique(uuids, curve->card.uuid);
    for (const metrics::Moments& moments : frame.MomentsAt(kLooksInStep)) {
      const Result<metrics::Past> read =
          metrics::Past::OfCards(*sources.archive, moments, key.first, uuids, sources.stop);
      const metrics::Past* past = Checked(read, *sources.archive, warnings);
      if (past == nullptr) return;
      AddPast(*past, moments, batch);
    }
  }
}

// The UUIDs of the MIG cards of which more is held than is measured, as far as the present tells.
std::set<std::string> PartlyMeasured(const state::Cluster& cluster) {
  std::set<std::string> uuids;
  for (const state::SharedNode& node : cluster.nodes()) {
    const std::span<const CardReading> readings = cluster.ReadingsOn(node->name);
    if (std::none_of(readings.begin(), readings.end(), view::IsMig)) continue;
    std::vector<Warning> told_elsewhere;
    const view::NodeRow row = view::RowOfNode(*node, cluster, told_elsewhere, /*with_usage=*/true);
    for (const view::CardRow& card : view::CardsOfNode(row)) {
      if (card.reading != nullptr && !card.gauges.busy) uuids.insert(card.reading->uuid);
    }
  }
  return uuids;
}

Loads LoadsAt(const metrics::Past& past, std::size_t moment, const state::Cluster& cluster,
              const std::set<std::string>& left_out) {
  const Usage usage = state::Locate({.observations = past.At(moment)}, cluster, {},
                                    [] { return std::vector<metrics::ExporterPod>(); });
  Loads loads;
  for (const CardReading& reading : usage.cards) {
    if (view::IsMig(reading) && left_out.contains(reading.uuid)) continue;
    const ResourceGroup* group = cluster.GroupOfNode(reading.node);
    if (const std::optional<double> busy = view::GaugesOfCard(reading).busy) {
      loads[group != nullptr ? group->name : ""].Add({*busy, 1});
    }
  }
  return loads;
}

}  // namespace

Stretch Around(const metrics::Moments& moments, std::size_t moment) {
  const Time since = moments.At(moment) - moments.step / 2;
  return {since, since + moments.step};
}

void ReadCurves(const Sources& sources, const Frame& frame, std::vector<Curve>& curves,
                std::vector<Warning>& warnings) {
  if (sources.is_demo) return MakeUpCurves(sources, frame, curves);
  if (sources.archive) ReadArchive(sources, frame, curves, warnings);
  for (Curve& curve : curves) {
    if (!curve.stretches.empty()) continue;
    curve.stretches =
        sources.samples.OfCard(curve.node, CardKey(curve.card.uuid, curve.card.index));
  }
}

PastLoads ReadLoads(const Sources& sources, const Frame& frame) {
  // Every card's series has to come here, since only the collector knows which are one card.
  constexpr std::size_t kMostCards = 2048;
  constexpr std::size_t kUsualValues = 50'000;
  if (sources.is_demo) return MakeUpLoads(sources, frame);
  if (!sources.archive || !sources.cluster.HasReadings()) return {};
  const std::size_t cards = sources.cluster.usage()->cards.size();
  if (cards > kMostCards) {
    return {.warnings = {{"cut-short", std::string(kMetricsSource), "",
                          fmt::format("Prometheus is not asked for the past of over {} cards at "
                                      "once, so what was busy is from the server's own samples",
                                      kMostCards)}}};
  }
  PastLoads past_loads;
  const std::set<std::string> left_out = PartlyMeasured(sources.cluster);
  const std::size_t each = std::min(kLooksInStep, kUsualValues / cards / frame.points);
  for (const metrics::Moments& moments : frame.MomentsAt(each)) {
    const Result<metrics::Past> read =
        metrics::Past::OfAll(*sources.archive, moments, sources.stop);
    const metrics::Past* past = Checked(read, *sources.archive, past_loads.warnings);
    past_loads.has_failed = past == nullptr;
    if (past_loads.has_failed) break;
    for (std::size_t moment = 0; moment < moments.count; ++moment) {
      past_loads.looks.push_back(
          {Around(moments, moment), LoadsAt(*past, moment, sources.cluster, left_out)});
    }
  }
  return past_loads;
}

}  // namespace xpuview::console
