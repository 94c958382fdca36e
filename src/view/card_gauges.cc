#include "view/card_gauges.h"

#include <algorithm>

#include "model/account.h"
#include "scheme/mig_profile.h"

namespace xpuview::view {

bool IsMig(const CardReading& reading) {
  return !reading.parts.empty() && reading.vendor == "nvidia";
}

bool MissesInstances(const CardReading& reading, std::optional<double> held) {
  constexpr double kRounding = 0.02;
  const std::optional<double> measured = IsMig(reading) ? SumOfAll(reading).share : std::nullopt;
  return measured && held > *measured + kRounding;
}

Gauges GaugesOfCard(const CardReading& reading, std::optional<double> held) {
  Gauges gauges = reading.gauges;
  if (!IsMig(reading)) return gauges;
  if (MissesInstances(reading, held)) {
    gauges.busy.reset();
    return gauges;
  }
  const PartSum parts = SumOfAll(reading);
  gauges.busy = parts.gauges.busy && parts.compute <= 1 + kShareNoise && parts.compute
                    ? std::optional(std::min(1.0, *parts.gauges.busy * *parts.compute))
                    : std::nullopt;
  if (!gauges.memory_used_bytes) gauges.memory_used_bytes = parts.gauges.memory_used_bytes;
  if (!gauges.memory_total_bytes && parts.memory >= 1 - kShareNoise) {
    gauges.memory_total_bytes = parts.gauges.memory_total_bytes;
  }
  return gauges;
}

Trace TraceOfCard(const CardReading& reading) {
  return IsMig(reading) ? Together(SumOfAll(reading).traces, /*adds=*/false) : reading.trace;
}

Trace Together(const std::vector<const Trace*>& traces, bool adds) {
  if (traces.empty()) return {};
  Trace all = *traces.front();
  for (auto trace = traces.begin() + 1; trace != traces.end(); ++trace) {
    if ((*trace)->peaks.size() != all.peaks.size()) return {};
    for (std::size_t i = 0; i < all.peaks.size(); ++i) {
      const int a = all.peaks[i];
      const int b = (*trace)->peaks[i];
      const int highest = std::max(a, b);
      const int peak =
          adds && highest < Trace::kDoubt ? std::min<int>(a + b, Trace::kFull) : highest;
      all.peaks[i] = a >= 0 && b >= 0 ? static_cast<std::int16_t>(peak)
                     : highest > 0    ? Trace::kDoubt
                                      : Trace::kGap;
    }
  }
  return all;
}

PartSum SumOf(const Parts& parts, const CardReading& reading) {
  PartSum sum;
  double weights = 0;
  for (const PartReading* part : parts) {
    const auto instance = scheme::ParseMigProfile(part->profile, reading.model);
    const double weight = instance ? instance->compute : 1;
    weights += weight;
    Accumulate(sum.compute, instance ? std::optional(instance->compute) : std::nullopt);
    Accumulate(sum.memory, instance ? std::optional(instance->memory) : std::nullopt);
    Accumulate(sum.share, instance ? std::optional(instance->Share()) : std::nullopt);
    Accumulate(sum.gauges.busy,
               part->gauges.busy ? std::optional(*part->gauges.busy * weight) : std::nullopt);
    Accumulate(sum.gauges.memory_used_bytes, part->gauges.memory_used_bytes);
    Accumulate(sum.gauges.memory_total_bytes, part->gauges.memory_total_bytes);
    sum.traces.push_back(&part->trace);
  }
  if (parts.empty()) sum.gauges = {};
  if (sum.gauges.busy) *sum.gauges.busy /= weights;
  return sum;
}

PartSum SumOfAll(const CardReading& reading) {
  Parts parts;
  for (const PartReading& part : reading.parts) parts.push_back(&part);
  return SumOf(parts, reading);
}

}  // namespace xpuview::view
