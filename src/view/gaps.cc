#include "view/gaps.h"

#include <algorithm>

namespace xpuview::view {
namespace {

// The upper quartile, since a sample on the edge of two steps is in both.
Time UsualSpacing(const Trace& trace, Time step) {
  std::vector<Time> spacings;
  std::optional<Time> since;
  for (const std::int16_t peak : trace.peaks) {
    if (since) *since += step;
    if (peak == Trace::kGap) continue;
    if (since) spacings.push_back(*since);
    since = 0;
  }
  std::sort(spacings.begin(), spacings.end());
  return spacings.empty() ? step : spacings[(spacings.size() - 1) * 3 / 4];
}

}  // namespace

bool HasGap(const Trace& trace, Time step, std::size_t window) {
  constexpr Time kMinute = 60;
  const Time spacing = UsualSpacing(trace, step);
  const Time length = static_cast<Time>(window) * step;
  const auto limit = [&](Time least) {
    return std::min(kStaleAfter, std::max(2 * spacing, least));
  };
  Time silence = 0;
  for (auto peak = trace.peaks.end() - static_cast<std::ptrdiff_t>(window);
       peak != trace.peaks.end(); ++peak) {
    if (*peak == Trace::kDoubt ||
        (*peak != Trace::kGap && silence >= limit(std::min(2 * kMinute, length / 4)))) {
      return true;
    }
    silence = *peak == Trace::kGap ? silence + step : 0;
  }
  // The newest samples may still be on their way: VictoriaMetrics holds them back for 30 seconds.
  return silence == length || silence >= limit(std::max(kMinute, length / 4));
}

}  // namespace xpuview::view
