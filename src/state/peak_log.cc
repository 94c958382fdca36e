#include "state/peak_log.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace xpuview::state {
namespace {

constexpr Time kBucket = 60;
constexpr Time kBucketsKept = 24 * 60 + 10;
// Peaks are in halves of a percent, rounded up, and one higher so that 0 is a minute without any.
constexpr int kFullPeak = 200;

std::string_view NameOfCard(const auto& card) {
  return card.uuid.empty() ? card.address : card.uuid;
}

}  // namespace

void PeakLog::Note(std::string_view card, std::string_view instance, std::optional<double> busy,
                   Time now) {
  // An agent that names ever new cards must not fill the server.
  constexpr std::size_t kMostSeries = 512;
  constexpr Time kSlack = 60;
  if (!busy || card.empty()) return;
  auto series = std::find_if(series_.begin(), series_.end(), [&](const Series& known) {
    return known.card == card && known.instance == instance;
  });
  if (series == series_.end()) {
    if (series_.size() >= kMostSeries) return;
    series = series_.insert(series, {std::string(card), std::string(instance), now, now, {0}});
  }
  std::vector<std::uint8_t>& peaks = series->peaks;
  const Time passed = std::max<Time>(0, now / kBucket - series->last / kBucket);
  if (std::ssize(peaks) + passed > kBucketsKept + kSlack) {
    const Time dropped =
        std::min<Time>(std::ssize(peaks), std::ssize(peaks) + passed - kBucketsKept);
    peaks.erase(peaks.begin(), peaks.begin() + dropped);
  }
  const std::size_t size = peaks.size() + std::min(passed, kBucketsKept);
  // Doubling would leave up to half of it unused.
  if (size > peaks.capacity()) peaks.reserve(size + kSlack);
  peaks.resize(size);
  series->last = std::max(series->last, now);
  const auto peak = static_cast<std::uint8_t>(1 + std::ceil(*busy * kFullPeak - 1e-6));
  peaks.back() = std::max(peaks.back(), peak);
}

void PeakLog::Note(const std::vector<CardSample>& cards, Time now) {
  std::erase_if(series_,
                [&](const Series& series) { return now - series.last > kBucketsKept * kBucket; });
  for (const CardSample& card : cards) {
    Note(NameOfCard(card), "", card.gauges.busy, now);
    for (const CardInstance& instance : card.instances) {
      Note(NameOfCard(card), instance.id, instance.gauges.busy, now);
    }
  }
}

Trace PeakLog::TraceOf(std::string_view card, std::string_view instance,
                       const History& history) const {
  const auto series = std::find_if(series_.begin(), series_.end(), [&](const Series& known) {
    return known.card == card && known.instance == instance;
  });
  Trace trace;
  if (series == series_.end() || !history.end) return trace;
  const Time oldest = series->last / kBucket - std::ssize(series->peaks) + 1;
  for (Time until = *history.end - (history.steps - 1) * history.step; until <= *history.end;
       until += history.step) {
    const Time since = until - history.step + 1;
    const Time from = std::max({since, series->first, oldest * kBucket});
    const Time to = std::min(until, series->last);
    int highest = 0;
    Time blank = from - since + until - to;
    for (Time bucket = from / kBucket; from <= to && bucket <= to / kBucket; ++bucket) {
      const int peak = series->peaks[bucket - oldest];
      highest = std::max(highest, peak);
      if (peak == 0) blank += kBucket;
    }
    trace.peaks.push_back(highest == 0          ? Trace::kGap
                          : blank > 2 * kBucket ? Trace::kDoubt
                                                : static_cast<std::int16_t>(
                                                      (highest - 1) * Trace::kFull / kFullPeak));
  }
  return trace;
}

void PeakLog::AddTraces(const History& history, CardReading& reading) const {
  if (reading.trace.peaks.empty()) reading.trace = TraceOf(NameOfCard(reading), "", history);
  for (PartReading& part : reading.parts) {
    if (part.trace.peaks.empty()) part.trace = TraceOf(NameOfCard(reading), part.id, history);
  }
}

std::vector<wire::PeakSeries> PeakLog::Export() const {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::vector<wire::PeakSeries> all;
  for (const Series& series : series_) {
    std::string& peaks =
        all.emplace_back(wire::PeakSeries{series.card, series.instance, series.first, series.last})
            .peaks;
    for (const std::uint8_t peak : series.peaks) {
      (peaks += kDigits[peak >> 4]) += kDigits[peak & 15];
    }
  }
  return all;
}

void PeakLog::Import(const std::vector<wire::PeakSeries>& told) {
  series_.clear();
  for (const auto& [card, instance, first, last, digits] : told) {
    std::vector<std::uint8_t> peaks(digits.size() / 2);
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      std::from_chars(&digits[2 * i], &digits[2 * i + 2], peaks[i], 16);
    }
    if (!peaks.empty()) series_.push_back({card, instance, first, last, std::move(peaks)});
  }
}

}  // namespace xpuview::state
