// Supply and demand by model.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "view/card_state.h"
#include "view/demand.h"

namespace xpuview::view {

// A sum over nodes. One unknown term makes it a lower bound, and only all of them unknown.
class Sum {
 public:
  void Add(std::optional<double> term, bool is_bound = false);
  void RaiseTo(std::optional<double> term, bool is_bound);
  // For a term that may be less.
  void AddAtMost(std::optional<double> term, bool is_ceiling);

  std::optional<double> value() const {
    return any_known_ || !is_bound_ ? std::optional(value_) : std::nullopt;
  }
  bool is_bound() const { return is_bound_; }
  bool is_ceiling() const { return is_ceiling_; }
  bool is_exact() const { return !is_bound_ && !is_ceiling_; }

 private:
  double value_ = 0;
  bool any_known_ = false;
  bool is_bound_ = false;
  bool is_ceiling_ = false;
};

// Why a card that nobody holds is of no use. The first that applies is given.
enum class Obstacle {
  kUnhealthy,
  kWithheld,
  kNotReady,
  kCordoned,
  kNotAdvertised,
  kNoCpu,
  kNoMemory,
  kNoPodSlots
};
inline constexpr std::size_t kObstacleCount = 8;

struct Waiting {
  Sum pods;  // That no other model could serve.
  Sum cards;
  Sum flexible_cards;  // That this model or another could, and so in several rows.

  bool Exact() const { return cards.is_exact() && flexible_cards.is_exact(); }
};

struct FreeRow {
  Model model;
  std::int64_t nodes = 0;
  Sum total;
  Sum held;
  Sum free;    // As the nodes have it.
  Sum usable;  // Less those on nodes that are out of CPU, memory or pod slots.
  Sum most_on_one_node;
  std::string best_node;
  Sum left_on_held;  // On usable cards that are partly held.
  std::array<Sum, kObstacleCount> unusable;
  Waiting pending;
  Waiting queued;
  bool is_estimate = false;
  std::vector<std::string> unknown_nodes;  // Whose free cards are not in the sums.

  bool Exact() const {
    return !is_estimate && !total.is_bound() && !held.is_bound() && !free.is_bound() &&
           !usable.is_bound() && left_on_held.is_exact() &&
           std::all_of(unusable.begin(), unusable.end(),
                       [](const Sum& sum) { return sum.is_exact(); });
  }
};

// One node's cards of one model.
struct Stock {
  Model model;
  std::optional<double> total;
  std::optional<double> held;
  std::optional<double> free;
  std::optional<double>
      unavailable;           // Not held, and unhealthy, withheld, cordoned or not on offer.
  bool is_estimate = false;  // Of the total.
  bool is_exact = false;
  // There may be more.
  bool held_is_bound = false;
  bool free_is_bound = false;
};
std::vector<Stock> StocksOf(const NodeRow& node);

struct FreeAnswer : Answer<FreeRow> {
  std::vector<DemandRow> demand;
};

// Over the nodes that `needs` selects, by vendor and model. It takes every pod, not only those
// with accelerators.
FreeAnswer Free(const state::Cluster& cluster, const state::Needs& needs,
                const HardwareFilter& filter);

// One model's supply in several clusters.
struct FreeTotal {
  Model model;
  Sum total;
  Sum held;
  Sum free;
  Sum usable;
  Sum most_on_one_node;
  bool is_estimate = false;

  bool Exact() const {
    return !is_estimate && !total.is_bound() && !held.is_bound() && !free.is_bound() &&
           !usable.is_bound();
  }
};
// By vendor and model. If it `lacks_some` cluster's rows, each figure is a lower bound.
std::vector<FreeTotal> FreeTotals(const std::vector<const FreeRow*>& rows, bool lacks_some);

// Whether they have a node in common, and so are one cluster that was reached in two ways.
bool IsSameCluster(const state::Cluster& a, const state::Cluster& b);

}  // namespace xpuview::view
