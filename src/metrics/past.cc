#include "metrics/past.h"

#include <cmath>

#include "base/text.h"
#include "metrics/query_reply.h"

namespace xpuview::metrics {

Result<Past> Past::OfCards(const Archive& archive, const Moments& moments, std::string_view vendor,
                           const std::vector<std::string>& uuids, const Stop& stop) {
  Past past(moments);
  for (const std::string& query : CardQueries(archive.filter, vendor, uuids)) {
    RETURN_IF_ERROR(past.Read(archive, query, stop));
  }
  return past;
}

Result<Past> Past::OfAll(const Archive& archive, const Moments& moments, const Stop& stop) {
  Past past(moments);
  RETURN_IF_ERROR(past.Read(archive, BusyQuery(archive.filter), stop));
  return past;
}

Status Past::Read(const Archive& archive, const std::string& query, const Stop& stop) {
  // Each pod that comes to a card starts new series.
  constexpr std::size_t kMostValues = 3'000'000;
  bool is_too_much = false;
  QueryReply reply([&](const Series& series) {
    is_too_much |= series_.size() * moments_.count > kMostValues;
    if (is_too_much) return;
    Kept& kept = series_.emplace_back(
        Kept{std::string(series.name), {series.labels.begin(), series.labels.end()}});
    kept.values.resize(moments_.count);
    for (const Series::Point& point : series.points) {
      const double place = std::round((point.time - static_cast<double>(moments_.first)) /
                                      static_cast<double>(moments_.step));
      if (place >= 0 && place < static_cast<double>(moments_.count)) {
        kept.values[static_cast<std::size_t>(place)] = point.value;
      }
    }
  });
  net::HttpClient http;
  // Without nocache, VictoriaMetrics moves the ends to multiples of the step.
  const std::string target =
      fmt::format("/api/v1/query_range?start={}&end={}&step={}&nocache=1&query={}", moments_.first,
                  moments_.At(moments_.count - 1), moments_.step, net::PercentEncode(query));
  RETURN_IF_ERROR(Fetch(http, archive.channel, target, archive.timeout, stop, reply));
  for (const std::string& remark : reply.warnings()) {
    AddUnique(remarks_, Excerpt(archive.channel.Redacted(remark)));
  }
  return is_too_much ? Fail("it has too many series in that time; ask for less") : Status();
}

std::vector<Observation> Past::At(std::size_t moment) const {
  const Time time = moments_.At(moment);
  Collector collector({time, time});
  Series series;
  for (const Kept& kept : series_) {
    if (!kept.values[moment]) continue;
    series.name = kept.name;
    series.labels.assign(kept.labels.begin(), kept.labels.end());
    series.value = *kept.values[moment];
    collector.Add(series);
  }
  return std::move(collector).Finish();
}

}  // namespace xpuview::metrics
