#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.h"

namespace xpuview::metrics {

// One line of a scrape, or one result of a query. Its views last only for the call that gives it.
struct Series {
  struct Point {
    double time = 0;   // In seconds.
    double value = 0;  // May be NaN or infinite.
  };

  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> labels;
  double value = 0;
  std::optional<Time> time;
  std::vector<Point> points;  // Of a range query, in place of the value.

  // Empty for an absent label, which to Prometheus is the same.
  std::string_view Label(std::string_view key) const {
    for (const auto& [known, text] : labels) {
      if (known == key) return text;
    }
    return {};
  }
};

using SeriesSink = std::function<void(const Series&)>;

// A number as Prometheus writes it, NaN and the infinities included.
std::optional<double> ParseSampleValue(std::string_view text);

}  // namespace xpuview::metrics
