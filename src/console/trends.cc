#include "console/trends.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "view/cards.h"

namespace xpuview::console {
namespace {

using ledger::Hardware;
using ledger::Tenure;

Time EndOf(const Tenure& tenure) { return tenure.until.value_or(kLatestTime); }

bool AreOneCard(const Hardware& a, const Hardware& b) {
  if (!a.uuid.empty() && !b.uuid.empty()) return Lowercase(a.uuid) == Lowercase(b.uuid);
  return a.index && a.index == b.index && a.vendor == b.vendor;
}

bool MayBeOneCard(const Hardware& a, const Hardware& b) {
  const bool are_told_apart = (!a.uuid.empty() && !b.uuid.empty()) || (a.index && b.index);
  return !are_told_apart && a.vendor == b.vendor;
}

void AddLine(Line line, Trend& trend) {
  if (HasAny(line.values)) trend.lines.push_back(std::move(line));
}

// As for the present: instances that are held but not measured may be as busy as any.
void DoubtUnmeasuredInstances(const Values& shares, const Frame& frame, Curve& curve) {
  constexpr double kRounding = 0.02;
  for (Stretch& stretch : curve.stretches) {
    const Time middle = std::clamp(stretch.middle(), frame.start, frame.until - 1);
    const std::optional<double> held = shares[(middle - frame.start) / frame.step];
    if (stretch.instances && held > *stretch.instances + kRounding) stretch.gauges.busy.reset();
  }
}

void AddCardLines(Values shares, Curve curve, bool is_whole_card, Trend& trend) {
  DoubtUnmeasuredInstances(shares, trend.frame, curve);
  AddLine({"share", kFromLedger, std::move(shares), curve.node, curve.card}, trend);
  for (const auto& [metric, gauge] : {std::pair("busy", &Gauges::busy),
                                      {"memoryUsedBytes", &Gauges::memory_used_bytes},
                                      {"temperatureCelsius", &Gauges::celsius},
                                      {"powerWatts", &Gauges::watts}}) {
    Means means(trend.frame);
    for (const Stretch& stretch : curve.stretches) {
      means.AddReading(stretch.since, stretch.until, stretch.gauges.*gauge);
    }
    AddLine({metric, curve.source, means.Take(), curve.node, curve.card, is_whole_card}, trend);
  }
}

// What changes at some time, for one card.
struct Turn {
  double share = 0;
  int holders = 0;
  int doubts = 0;    // Holdings that may be on it, or whose size is unknown.
  int watchers = 0;  // Nothing else was on it.
};
using Turns = std::map<Time, Turn>;

void AddSpan(Time since, Time until, const Turn& turn, Turns& turns) {
  for (const auto& [time, sign] : {std::pair(since, 1), {std::max(since, until), -1}}) {
    Turn& sum = turns[time];
    sum = {sum.share + sign * turn.share, sum.holders + sign * turn.holders,
           sum.doubts + sign * turn.doubts, sum.watchers + sign * turn.watchers};
  }
}

Values SharesOver(const Turns& turns, const Frame& frame) {
  Means means(frame);
  Turn state;
  Time since = kEarliestTime;
  for (const auto& [time, turn] : turns) {
    if (state.doubts == 0 && state.watchers > 0) {
      means.Add(since, time, state.holders > 0 ? state.share : 0);
    }
    state = {state.share + turn.share, state.holders + turn.holders, state.doubts + turn.doubts,
             state.watchers + turn.watchers};
    since = time;
  }
  return means.Take();
}

// That it was unheld is known only while the cluster was watched.
Values SharesOfCard(const Hardware& card, const ledger::Tenures& tenures, Time born,
                    const Frame& frame) {
  Turns turns;
  Time first_end = kLatestTime;
  for (const Tenure& tenure : tenures.items) {
    first_end = std::min(first_end, EndOf(tenure));
    if (AreOneCard(card, tenure.card) && tenure.share) {
      const bool fills_it = *tenure.share >= 1 - kShareNoise;
      AddSpan(tenure.since, EndOf(tenure), {*tenure.share, 1, 0, fills_it ? 1 : 0}, turns);
    } else if (AreOneCard(card, tenure.card) || MayBeOneCard(card, tenure.card)) {
      AddSpan(tenure.since, EndOf(tenure), {.doubts = 1}, turns);
    }
  }
  if (tenures.is_cut) AddSpan(kEarliestTime, first_end, {.doubts = 1}, turns);
  for (const auto& [since, until] : tenures.observed) {
    AddSpan(std::max(since, born), until, {.watchers = 1}, turns);
  }
  return SharesOver(turns, frame);
}

// A mean counts only if all of its time was the job's.
std::vector<Stretch> WhileHeld(const Curve& curve, const std::vector<const Tenure*>& tenures) {
  std::vector<Stretch> kept;
  for (const Stretch& stretch : curve.stretches) {
    const Time middle = stretch.middle();
    const bool is_mean = curve.source == kFromSamples;
    for (const Tenure* tenure : tenures) {
      if (tenure->since > (is_mean ? stretch.since : middle) ||
          EndOf(*tenure) < (is_mean ? stretch.until : middle)) {
        continue;
      }
      kept.push_back({std::max(stretch.since, tenure->since),
                      std::min(stretch.until, EndOf(*tenure)), stretch.gauges, stretch.instances});
      break;
    }
  }
  return kept;
}

// Often only readings name a card, so while their source is down the ledger alone has it.
Result<std::vector<Curve>> CardsOf(const Sources& sources, Time since, const std::string& node,
                                   const std::string& uuid, std::optional<std::int64_t> index) {
  std::vector<Curve> curves;
  const auto offer = [&](const Hardware& card) {
    const bool is_wanted = !uuid.empty() ? Lowercase(card.uuid) == Lowercase(uuid)
                           : index       ? card.index == index && curves.empty()
                                         : !CardKey(card.uuid, card.index).empty();
    if (is_wanted && std::none_of(curves.begin(), curves.end(), [&](const Curve& known) {
          return AreOneCard(known.card, card);
        })) {
      curves.push_back({node, card});
    }
  };
  const state::NodeIndex* found = sources.cluster.FindNode(node);
  if (found != nullptr) {
    std::vector<Warning> told_elsewhere;
    const view::NodeRow row = view::RowOfNode(*found, sources.cluster, told_elsewhere, true);
    for (const view::CardRow& card : view::CardsOfNode(row)) {
      offer({card.uuid, card.index, card.place.vendor});
    }
  }
  ASSIGN_OR_RETURN(
      const std::vector<ledger::CardSpan> spans,
      sources.ledger.Inventory({.nodes = {node}, .since = uuid.empty() ? since : kEarliestTime}));
  for (auto span = spans.rbegin(); span != spans.rend(); ++span) offer(span->card);
  std::stable_sort(curves.begin(), curves.end(),
                   [](const Curve& a, const Curve& b) { return a.card.index < b.card.index; });
  if (!curves.empty() || (found != nullptr && uuid.empty() && !index)) return curves;
  return FailAs(ErrorKind::kNotFound, "found no {}node named {}",
                found != nullptr ? "such card on the " : "", Excerpt(node));
}

void KeepFirst(std::size_t most, std::vector<Curve>& curves, Trend& trend) {
  if (curves.size() <= most) return;
  trend.cards_left_out = static_cast<std::int64_t>(curves.size() - most);
  curves.resize(most);
}

// Five digits are more than any sensor has.
render::Datum Rounded(std::optional<double> value) {
  if (!value) return {};
  const double unit = *value < 10 ? 1e-4 : *value < 1e5 ? 1e-2 : 1;
  return std::round(*value / unit) * unit;
}

}  // namespace

Result<Trend> TrendOfCluster(const Sources& sources, const Frame& frame,
                             const std::vector<std::string>& groups, const PastLoads& past) {
  Trend trend{.frame = frame, .warnings = past.warnings};
  ASSIGN_OR_RETURN(const auto levels,
                   sources.ledger.Levels({frame.start, frame.step, frame.points, groups}));
  Line total{"total", kFromLedger};
  Line held{"held", kFromLedger};
  for (const std::optional<ledger::Level>& level : levels) {
    total.values.push_back(level ? std::optional(level->total) : std::nullopt);
    held.values.push_back(level ? std::optional(level->held) : std::nullopt);
  }
  if (std::any_of(levels.begin(), levels.end(),
                  [](const auto& level) { return level && level->held_is_bound; })) {
    trend.warnings.push_back({"uncounted", "ledger", "",
                              "at times more was held than is shown: some pods held an unknown "
                              "number of cards. `xpuview report -o wide` has their hours"});
  }
  AddLine(std::move(total), trend);
  AddLine(std::move(held), trend);

  const auto means_of = [&](const std::vector<LoadStretch>& stretches) {
    Means busy(frame);
    Means measured(frame);
    for (const auto& [since, until, load] : stretches) {
      if (load.measured == 0) continue;
      busy.AddReading(since, until, load.busy);
      measured.AddReading(since, until, load.measured);
    }
    return std::pair(busy.Take(), measured.Take());
  };
  std::vector<LoadStretch> archived;
  archived.reserve(past.looks.size());
  for (const auto& [around, loads] : past.looks) {
    archived.push_back({around.since, around.until, LoadOf(loads, groups)});
  }
  auto [busy, measured] = means_of(archived);
  const std::string_view source = HasAny(busy) ? past.source : kFromSamples;
  // The samples also have the cards that only agents measure, and nodes that have gone since.
  const auto [sampled_busy, sampled] = means_of(sources.samples.OfGroups(groups));
  for (std::size_t point = 0; point < frame.points; ++point) {
    if (!sampled[point] || *sampled[point] < measured[point].value_or(0) + 0.5) continue;
    busy[point] = sampled_busy[point];
    measured[point] = sampled[point];
  }
  AddLine({"busy", source, std::move(busy)}, trend);
  AddLine({"measured", source, std::move(measured)}, trend);
  return trend;
}

Result<Trend> TrendOfNode(const Sources& sources, const Frame& frame, const std::string& node,
                          const std::string& uuid, std::optional<std::int64_t> index) {
  constexpr std::size_t kMostCards = 32;
  Trend trend{frame};
  ASSIGN_OR_RETURN(std::vector<Curve> curves, CardsOf(sources, frame.start, node, uuid, index));
  KeepFirst(kMostCards, curves, trend);
  ReadCurves(sources, frame, curves, trend.warnings);
  ASSIGN_OR_RETURN(const ledger::Tenures tenures,
                   sources.ledger.TenuresOnNode(node, frame.start, frame.until, {}));
  const state::NodeIndex* found = sources.cluster.FindNode(node);
  const Time born =
      found != nullptr && found->node != nullptr ? found->node->meta.created.value_or(0) : 0;
  for (const Curve& curve : curves) {
    AddCardLines(SharesOfCard(curve.card, tenures, born, frame), curve, /*is_whole_card=*/false,
                 trend);
  }
  return trend;
}

Trend TrendOfJob(const Sources& sources, const ledger::Tenures& tenures, Time now) {
  constexpr std::size_t kMostCards = 16;
  Time since = now;
  Time until = tenures.items.empty() ? now : kEarliestTime;
  std::vector<Curve> curves;
  std::map<std::pair<std::string, std::string>, std::vector<const Tenure*>> by_card;
  // The newest first, for a job with more cards than are shown.
  for (auto tenure = tenures.items.rbegin(); tenure != tenures.items.rend(); ++tenure) {
    since = std::min(since, tenure->since);
    until = std::max(until, std::min(now, EndOf(*tenure)));
    auto& of_card = by_card[{tenure->node, CardKey(tenure->card.uuid, tenure->card.index)}];
    if (of_card.empty()) curves.push_back({tenure->node, tenure->card});
    of_card.push_back(&*tenure);
  }
  Trend trend{Frame::Over(since, until)};
  KeepFirst(kMostCards, curves, trend);
  std::sort(curves.begin(), curves.end(), [](const Curve& a, const Curve& b) {
    return std::tie(a.node, a.card.index, a.card.uuid) <
           std::tie(b.node, b.card.index, b.card.uuid);
  });
  ReadCurves(sources, trend.frame, curves, trend.warnings);
  for (Curve& curve : curves) {
    const auto& of_card = by_card[{curve.node, CardKey(curve.card.uuid, curve.card.index)}];
    Turns turns;
    bool is_whole_card = false;
    for (const Tenure* tenure : of_card) {
      AddSpan(tenure->since, EndOf(*tenure),
              {tenure->share.value_or(0), 1, tenure->share ? 0 : 1, 1}, turns);
      is_whole_card |= !(tenure->share >= 1 - kShareNoise);
    }
    curve.stretches = WhileHeld(curve, of_card);
    AddCardLines(SharesOver(turns, trend.frame), curve, is_whole_card, trend);
  }
  return trend;
}

render::Datum TrendDatum(const Trend& trend) {
  using render::Datum;
  std::string_view source = kFromSamples;
  for (const Line& line : trend.lines) {
    if (line.source != kFromLedger && line.source != kFromSamples) source = line.source;
  }
  const auto convert = [](const Line& line) {
    return Datum::Object{{"metric", line.metric},
                         {"source", line.source},
                         {"node", render::NullIfEmpty(line.node)},
                         {"uuid", render::NullIfEmpty(line.card.uuid)},
                         {"index", line.card.index},
                         {"wholeCard", line.is_whole_card},
                         {"values", Datum::Each(line.values, Rounded)}};
  };
  return Datum::Object{{"source", source},
                       {"start", trend.frame.start},
                       {"step", trend.frame.step},
                       {"points", static_cast<std::int64_t>(trend.frame.points)},
                       {"series", Datum::Each(trend.lines, convert)},
                       {"cardsLeftOut", trend.cards_left_out}};
}

}  // namespace xpuview::console
