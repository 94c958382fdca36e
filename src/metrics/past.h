// What the exporters said at a row of past moments, by a Prometheus.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "metrics/channel.h"
#include "metrics/collector.h"
#include "metrics/promql.h"

namespace xpuview::metrics {

// A Prometheus that has answered, and how to ask it.
struct Archive {
  Channel channel;
  Filter filter;
  Milliseconds timeout = 0;
};

struct Moments {
  Time first = 0;
  Time step = 0;
  std::size_t count = 0;

  Time At(std::size_t i) const { return first + static_cast<Time>(i) * step; }
};

// It keeps the series raw, so that each moment goes through the same collector as the present.
class Past {
 public:
  // All the gauges of those cards, which are one vendor's.
  static Result<Past> OfCards(const Archive& archive, const Moments& moments,
                              std::string_view vendor, const std::vector<std::string>& uuids,
                              const Stop& stop);
  // The utilisation of every card.
  static Result<Past> OfAll(const Archive& archive, const Moments& moments, const Stop& stop);

  std::vector<Observation> At(std::size_t moment) const;
  // The server's own, such as that some of its stores did not answer.
  const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  struct Kept {
    std::string name;
    std::vector<std::pair<std::string, std::string>> labels;
    std::vector<std::optional<double>> values;
  };
  explicit Past(const Moments& moments) : moments_(moments) {}
  Status Read(const Archive& archive, const std::string& query, const Stop& stop);

  Moments moments_;
  std::vector<Kept> series_;
  std::vector<std::string> remarks_;
};

}  // namespace xpuview::metrics
