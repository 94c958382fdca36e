#include "view/top_metrics.h"

#include <algorithm>

#include "base/text.h"
#include "view/card_gauges.h"
#include "view/card_state.h"

namespace xpuview::view {
namespace {

// A time-slicing replica reserves no memory, and counts for its share.
std::optional<double> AllocatedOn(const CardState& state, const Pool& pool,
                                  std::optional<double> total) {
  if (state.may_carry_more) return std::nullopt;
  std::optional<double> bytes = 0;
  for (const Holding* holding : state.holdings) {
    const bool by_memory = holding->memory > 0 && state.card->memory > 0;
    const std::optional<double> part =
        by_memory ? holding->memory / state.card->memory : holding->share;
    const bool is_in_units = pool.memory_unit_bytes && by_memory && part < 1 - kShareNoise;
    Accumulate(bytes, is_in_units     ? std::optional(holding->memory * *pool.memory_unit_bytes)
                      : part && total ? std::optional(*part * *total)
                                      : std::nullopt);
  }
  return pool.scheme == "mig" && bytes && total ? std::min(bytes, total) : bytes;
}

TopMetric MetricOf(const CardState& state, const Pool& pool) {
  TopMetric metric{.memory = {state.memory_bytes, std::nullopt, std::nullopt}};
  metric.memory.allocated = AllocatedOn(state, pool, metric.memory.total);
  for (const Holding* holding : state.holdings) {
    if (!holding->PodName().empty()) {
      AddUnique(metric.pods, holding->Namespace() + '/' + holding->PodName());
    }
  }
  if (state.card == nullptr) return metric;
  metric.index = state.card->index;
  metric.uuid = state.card->uuid;
  if (state.card->reading == nullptr) return metric;
  const Gauges gauges = GaugesOfCard(*state.card->reading, state.NamedShare());
  metric.is_measured = true;
  metric.memory.used = gauges.memory_used_bytes;
  metric.busy = gauges.busy;
  return metric;
}

}  // namespace

TopMetrics MetricsOf(const NodeRow& node) {
  TopMetrics metrics;
  if (!node.IsMeasured()) return metrics;
  for (const CountedPool& pool : node.pools) {
    if (!pool.total || pool.total > kMostRowsOfPool) {
      metrics.memory = {std::nullopt, std::nullopt, std::nullopt};
    }
    for (const CardState& state : StatesOf(pool)) {
      if (state.count > kMostRowsOfPool) continue;
      metrics.cards.insert(metrics.cards.end(), state.count, MetricOf(state, pool));
    }
  }
  std::stable_sort(metrics.cards.begin(), metrics.cards.end(),
                   [](const TopMetric& a, const TopMetric& b) {
                     return std::pair(!a.index, a.index) < std::pair(!b.index, b.index);
                   });
  for (const TopMetric& card : metrics.cards) {
    Accumulate(metrics.memory.total, card.memory.total);
    Accumulate(metrics.memory.allocated, card.memory.allocated);
    Accumulate(metrics.memory.used, card.memory.used);
  }
  return metrics;
}

std::vector<std::optional<std::int64_t>> IndexesOf(const Holder& holder, const NodeRow& node) {
  std::vector<std::optional<std::int64_t>> indexes;
  for (const Pool& pool : node.pools) {
    for (const Holding& holding : pool.holdings) {
      if (!holder.Has(holding)) continue;
      const Card* card = holding.card.empty() ? nullptr : pool.FindCard(holding.card);
      indexes.push_back(card != nullptr ? card->index : std::nullopt);
    }
  }
  std::sort(indexes.begin(), indexes.end(),
            [](const auto& a, const auto& b) { return std::pair(!a, a) < std::pair(!b, b); });
  indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
  return indexes;
}

}  // namespace xpuview::view
