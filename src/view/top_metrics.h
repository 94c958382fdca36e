// A node's cards as `arena top node --metric` lists them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/nodes.h"

namespace xpuview::view {

struct MemoryBytes {
  std::optional<double> total = 0;
  std::optional<double> allocated = 0;
  std::optional<double> used = 0;
};

struct TopMetric {
  std::optional<std::int64_t> index;
  std::string uuid;
  bool is_measured = false;
  MemoryBytes memory;
  std::optional<double> busy;
  std::vector<std::string> pods;  // As namespace/name. Those known to be on it.
};

struct TopMetrics {
  std::vector<TopMetric> cards;  // Empty when none is measured.
  MemoryBytes memory;
};

TopMetrics MetricsOf(const NodeRow& node);

// The indexes of the cards that the holder is known to be on, and nothing for one that is unknown.
std::vector<std::optional<std::int64_t>> IndexesOf(const Holder& holder, const NodeRow& node);

}  // namespace xpuview::view
