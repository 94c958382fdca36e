#include "metrics/card_draft.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "model/account.h"

namespace xpuview::metrics {
namespace {

using Samples = std::vector<const Sample*>;

constexpr double kTebibyte = 1024.0 * (1 << 30);
constexpr int kRanks = 3;

// Copies of one value count once. Where they differ, the newest counts, and then the highest.
std::optional<double> ValueAt(const Samples& samples, Gauge gauge, int rank) {
  const Sample* best = nullptr;
  for (const Sample* sample : samples) {
    if (sample->metric->gauge == gauge && sample->metric->rank == rank &&
        (best == nullptr ||
         std::tie(sample->time, sample->value) > std::tie(best->time, best->value))) {
      best = sample;
    }
  }
  return best != nullptr ? best->value : std::nullopt;
}

std::optional<double> BestValue(const Samples& samples, Gauge gauge) {
  for (int rank = 0; rank < kRanks; ++rank) {
    if (const std::optional<double> value = ValueAt(samples, gauge, rank)) return value;
  }
  return std::nullopt;
}

// The first kind of memory that the card has. A kind that it lacks may be reported as 0 of 0.
int MemoryRank(const Samples& samples) {
  for (int rank = 0; rank < kRanks; ++rank) {
    bool any = false;
    bool is_lacking = false;
    for (const Sample* sample : samples) {
      const Gauge gauge = sample->metric->gauge;
      if (sample->metric->rank != rank) continue;
      any |= gauge == Gauge::kMemoryUsed || gauge == Gauge::kMemoryTotal;
      is_lacking |= gauge == Gauge::kMemoryTotal && sample->is_zero;
    }
    // A container's limit of 0 is no limit.
    if (any && (!is_lacking || samples.front()->metric->scope == Scope::kHolder)) return rank;
  }
  return kRanks;
}

struct Reduced {
  Gauges gauges;
  bool total_is_low = false;
};

Reduced GaugesOf(const Samples& samples) {
  const int rank = MemoryRank(samples);
  Reduced reduced{{BestValue(samples, Gauge::kBusy), ValueAt(samples, Gauge::kMemoryUsed, rank),
                   ValueAt(samples, Gauge::kMemoryTotal, rank), BestValue(samples, Gauge::kCelsius),
                   BestValue(samples, Gauge::kWatts)}};
  std::optional<double>& total = reduced.gauges.memory_total_bytes;
  if (!total) {
    const std::optional<double> reserved = BestValue(samples, Gauge::kMemoryReserved);
    total = reserved.value_or(0);
    Accumulate(total, reduced.gauges.memory_used_bytes);
    Accumulate(total, BestValue(samples, Gauge::kMemoryFree));
    reduced.total_is_low = total && !reserved;
    if (total == 0) {
      reduced = {{.busy = reduced.gauges.busy,
                  .celsius = reduced.gauges.celsius,
                  .watts = reduced.gauges.watts}};
    }
  }
  return reduced;
}

void DoubtOverfull(Gauges& gauges) {
  if (gauges.memory_total_bytes && gauges.memory_used_bytes > gauges.memory_total_bytes) {
    gauges.memory_used_bytes.reset();
  }
}

void AddUpEqualParts(CardReading& reading) {
  Gauges sum{0, 0, 0};
  for (const PartReading& part : reading.parts) {
    Accumulate(sum.busy, part.gauges.busy);
    Accumulate(sum.memory_used_bytes, part.gauges.memory_used_bytes);
    Accumulate(sum.memory_total_bytes, part.gauges.memory_total_bytes);
    reading.trace.RaiseTo(part.trace);
  }
  Gauges& card = reading.gauges;
  if (!card.busy && sum.busy) card.busy = *sum.busy / static_cast<double>(reading.parts.size());
  // So much would mean that each part repeats the card's.
  if (!card.memory_used_bytes && !card.memory_total_bytes &&
      sum.memory_total_bytes < kTebibyte / 3) {
    card.memory_used_bytes = sum.memory_used_bytes;
    card.memory_total_bytes = sum.memory_total_bytes;
  }
}

void AddUpHolders(const std::vector<Samples>& own, CardReading& reading) {
  std::optional<double> sum = 0;
  bool any = false;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].empty()) continue;
    any = true;
    Accumulate(sum, reading.sightings[i].own.memory_used_bytes);
  }
  std::optional<double>& used = reading.gauges.memory_used_bytes;
  if (any) used = sum ? std::max(sum, used) : std::nullopt;
}

using MetricOnPart = std::pair<const Metric*, int>;

// Those whose series with a pod are that pod's own: one without a pod stands beside them, and
// something shows that they are not copies of the card's from another scrape.
std::set<MetricOnPart> MeasuredApart(const std::vector<Sample>& samples,
                                     const CardReading& reading) {
  struct Values {
    std::optional<double> card;
    bool has_card = false;
    std::map<std::pair<std::string_view, std::string_view>, double> by_pod;
    bool is_detailed = false;
  };
  std::map<MetricOnPart, Values> all;
  for (const Sample& sample : samples) {
    if (!sample.trace.peaks.empty() || sample.metric->scope != Scope::kHolderIfBeside) continue;
    Values& values = all[{sample.metric, sample.part}];
    if (sample.sighting == Sample::kNone) {
      values.has_card = true;
      values.card = std::max(values.card, sample.value);
    } else if (const Sighting& sighting = reading.sightings[sample.sighting]; sample.value) {
      values.by_pod[{sighting.namespace_name, sighting.pod}] = *sample.value;
      values.is_detailed |= sighting.IsDetailed();
    }
  }
  std::set<int> with_own;
  std::set<int> with_copies;
  for (const auto& [key, values] : all) {
    if (!values.has_card) continue;
    double sum = 0;
    std::set<double> distinct;
    for (const auto& entry : values.by_pod) {
      sum += entry.second;
      distinct.insert(entry.second);
      if (values.is_detailed || entry.second != values.card) with_own.insert(key.second);
    }
    constexpr double kTolerance = 1.1;
    if (values.card && sum > *values.card * kTolerance && distinct.size() == 1 &&
        (values.by_pod.size() > 1 || !values.is_detailed)) {
      with_copies.insert(key.second);
    }
  }
  std::set<MetricOnPart> apart;
  for (const auto& [key, values] : all) {
    if (values.has_card && with_own.contains(key.second) && !with_copies.contains(key.second)) {
      apart.insert(key);
    }
  }
  return apart;
}

using RankedTraces = std::array<Trace, kRanks>;

// In each step the lowest rank that was measured counts, as it does for the present.
Trace BestTrace(const RankedTraces& traces) {
  Trace best;
  for (const Trace& trace : traces) {
    if (best.peaks.empty()) best = trace;
    for (std::size_t i = 0; i < trace.peaks.size(); ++i) {
      if (best.peaks[i] == Trace::kGap || trace.peaks[i] == Trace::kDoubt) {
        best.peaks[i] = trace.peaks[i];
      }
    }
  }
  return best;
}

void TakeBusyFromHolders(CardReading& reading) {
  std::optional<double> busy;
  for (const Sighting& sighting : reading.sightings) {
    busy = std::max(busy, sighting.own.busy);
    reading.trace.RaiseTo(sighting.own_trace);
  }
  if (!reading.gauges.busy) reading.gauges.busy = busy;
}

}  // namespace

std::optional<double> Plausible(const Metric& metric, double raw) {
  // DCGM's 32-bit blanks would pass for 2 GiB. Its others are too large for anything.
  constexpr double kFirstBlank = 2147483632;
  constexpr double kLastBlank = kFirstBlank + 3;
  constexpr double kHottest = 150;
  constexpr double kMostWatts = 10'000;
  constexpr double kRounding = 1e-6;
  const double value = raw * metric.scale;
  if (!(value >= 0) || (raw >= kFirstBlank && raw <= kLastBlank)) return std::nullopt;
  const auto within = [&](bool holds) { return holds ? std::optional(value) : std::nullopt; };
  switch (metric.gauge) {
    case Gauge::kBusy:
      return value <= 1 + kRounding ? std::optional(std::clamp(value + 0.0, 0.0, 1.0))
                                    : std::nullopt;
    case Gauge::kMemoryTotal:
      return within(value > 0 && value < kTebibyte);
    case Gauge::kCelsius:
      return within(value > 0 && value <= kHottest);
    case Gauge::kWatts:
      return within(value > 0 && value <= kMostWatts);
    case Gauge::kMemoryUsed:
    case Gauge::kMemoryFree:
    case Gauge::kMemoryReserved:
      break;
  }
  return within(value < kTebibyte);
}

void Reduce(const Exporter& exporter, const std::vector<Sample>& samples, CardReading& reading) {
  const std::set<MetricOnPart> measured_apart = MeasuredApart(samples, reading);
  RankedTraces card_traces;
  std::vector<RankedTraces> part_traces(reading.parts.size());
  Samples of_card;
  std::vector<Samples> of_parts(reading.parts.size());
  std::vector<Samples> of_holders(reading.sightings.size());
  for (const Sample& sample : samples) {
    const Scope scope = sample.metric->scope;
    const bool has_pod = sample.sighting != Sample::kNone;
    const bool is_of_part = scope != Scope::kCard && sample.part != Sample::kNone;
    if (!sample.trace.peaks.empty()) {
      if (has_pod && scope == Scope::kHolder) {
        reading.sightings[sample.sighting].own_trace.RaiseTo(sample.trace);
        continue;
      }
      if (has_pod) {
        Sighting& sighting = reading.sightings[sample.sighting];
        sighting.trace.RaiseTo(sample.trace);
        // A target that is gone has no present values to tell by.
        if (measured_apart.contains({sample.metric, sample.part}) ||
            (scope == Scope::kHolderIfBeside && sighting.IsDetailed())) {
          sighting.own_trace.RaiseTo(sample.trace);
        }
      }
      (is_of_part ? part_traces[sample.part] : card_traces)[sample.metric->rank].RaiseTo(
          sample.trace);
    } else if (has_pod &&
               (scope == Scope::kHolder || measured_apart.contains({sample.metric, sample.part}))) {
      of_holders[sample.sighting].push_back(&sample);
    } else {
      (is_of_part ? of_parts[sample.part] : of_card).push_back(&sample);
    }
  }

  const Reduced card = GaugesOf(of_card);
  reading.gauges = card.gauges;
  reading.total_is_low = card.total_is_low;
  reading.trace = BestTrace(card_traces);
  for (std::size_t i = 0; i < of_parts.size(); ++i) {
    reading.parts[i].gauges = GaugesOf(of_parts[i]).gauges;
    reading.parts[i].trace = BestTrace(part_traces[i]);
    DoubtOverfull(reading.parts[i].gauges);
  }
  // A container may be over its limit, so that is no reason to doubt it.
  for (std::size_t i = 0; i < of_holders.size(); ++i) {
    reading.sightings[i].own = GaugesOf(of_holders[i]).gauges;
    reading.sightings[i].own_is_pods = exporter.measures_pods && !of_holders[i].empty();
  }
  if (exporter.equal_parts && !reading.parts.empty()) AddUpEqualParts(reading);
  if (exporter.holders_repeat_busy) TakeBusyFromHolders(reading);
  if (exporter.holders_add_up) AddUpHolders(of_holders, reading);
  DoubtOverfull(reading.gauges);
}

}  // namespace xpuview::metrics
