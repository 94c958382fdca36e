#include "scheme/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace xpuview::scheme {

std::optional<std::int64_t> Units(const Resources& resources, std::string_view name) {
  constexpr std::int64_t kMostUnits = 1'000'000'000;
  const std::optional<std::int64_t> units = resources.Get(name).Whole();
  return units <= kMostUnits ? units : std::nullopt;
}

Tally::Tally(const NodeRecords& records) : records_(records) {
  const auto note = [&](const Resources& resources) {
    for (const auto& [name, amount] : resources) {
      if (!amount.IsZero() && IsExtendedResource(name)) AddUnique(unclaimed_, name);
    }
  };
  note(records.node.capacity);
  for (const Pod* pod : records.pods) {
    if (pod->Finished()) continue;
    pods_.push_back(pod);
    note(pod->requests);
  }
  std::sort(unclaimed_.begin(), unclaimed_.end());
}

std::optional<std::int64_t> Tally::CountLabel(std::string_view key) const {
  constexpr std::int64_t kLargest = 1'000'000;
  const std::optional<std::int64_t> count = ParseInt(Label(key));
  return count > 0 && count <= kLargest ? count : std::nullopt;
}

bool Tally::IsUnclaimed(std::string_view resource) const {
  return std::find(unclaimed_.begin(), unclaimed_.end(), resource) != unclaimed_.end();
}

std::optional<Supply> Tally::SupplyOf(std::string_view resource) const {
  const std::optional<std::int64_t> capacity = Units(node().capacity, resource);
  const std::optional<std::int64_t> allocatable = Units(node().allocatable, resource);
  if (!capacity || !allocatable) return std::nullopt;
  return Supply{*capacity, std::max<std::int64_t>(0, *capacity - *allocatable)};
}

Pool& Tally::AddPool(std::string_view scheme, std::string_view vendor, std::string_view model) {
  Pool& pool = account_.pools.emplace_back(
      Pool{.scheme = std::string(scheme), .vendor = std::string(vendor)});
  AddUnique(pool.models, model);
  return pool;
}

void Tally::Claim(Pool& pool, std::string_view resource) {
  AddUnique(pool.resources, resource);
  std::erase(unclaimed_, std::string(resource));
}

std::optional<std::int64_t> Tally::HoldUnits(Pool& pool, std::string_view resource,
                                             std::optional<double> share_per_unit) {
  Claim(pool, resource);
  std::optional<std::int64_t> held = 0;
  for (const Pod* pod : pods_) {
    const std::optional<std::int64_t> units = Units(pod->requests, resource);
    if (units == 0) continue;
    Holding& holding = pool.holdings.emplace_back(Holding{.pod = pod});
    if (units && share_per_unit) holding.share = static_cast<double>(*units) * *share_per_unit;
    Accumulate(held, units);
  }
  return held;
}

void Tally::Warn(std::string_view code, const Pool& pool, std::string message) {
  account_.warnings.push_back({std::string(code), pool.scheme, node().meta.name,
                               fmt::format("node {}: {}", node().meta.name, std::move(message))});
}

void Tally::WarnGarbled(const Pool& pool, const Meta& object, std::string_view key) {
  const bool is_node = &object == &node().meta;
  Warn("bad-object", pool,
       fmt::format("{} of {} cannot be understood, so figures that rest on it are unknown", key,
                   is_node ? "the node" : object.Key()));
}

void Tally::CountWholeCards(Pool& pool, std::string_view resource, std::optional<Supply> supply,
                            std::optional<std::int64_t> held) {
  if (!supply) return;
  pool.unheld = 0;
  // A plugin that is down or still starting advertises nothing, though the cards are there.
  if (supply->capacity == 0) {
    if (resource == kNvidiaGpu) pool.total = CountLabel("nvidia.com/gpu.count");
    pool.total_is_estimate = true;
    return Warn(
        "estimate", pool,
        fmt::format("it has cards but advertises no {}. Is its device plugin running?", resource));
  }
  AddCut(pool, {supply->capacity, supply->unhealthy, held}, /*units_are_whole_cards=*/true);
  // A plugin can multiply its devices without leaving a label, which only the size gives away.
  if (supply->capacity <= kMostPlausibleCards) return;
  pool.total_is_estimate = true;
  Warn("estimate", pool,
       fmt::format("{} units of {} are counted as cards, but so many are probably shares of fewer "
                   "cards, and no label says how many",
                   supply->capacity, resource));
}

void AddCut(Pool& pool, const Cut& cut, bool units_are_whole_cards) {
  pool.total = pool.total.value_or(0) + cut.cards;
  pool.unhealthy = pool.unhealthy.value_or(0) + cut.unhealthy;
  if (!cut.held_units) {
    pool.unheld.reset();
    return;
  }
  const std::int64_t held = *cut.held_units;
  const std::int64_t healthy = cut.cards - cut.unhealthy;
  const std::int64_t at_least = std::max<std::int64_t>(0, healthy - held);
  // At best the units sit on unhealthy cards first, and then on as few others as can be.
  const std::int64_t fewest_cards = units_are_whole_cards ? held : std::min<std::int64_t>(held, 1);
  const std::int64_t at_most = healthy - std::max<std::int64_t>(0, fewest_cards - cut.unhealthy);
  pool.unheld_is_bound |= at_most > at_least;
  Accumulate(pool.unheld, std::optional(at_least));
}

void CountUnheldCards(Pool& pool, std::int64_t unplaced) {
  if (std::any_of(pool.holdings.begin(), pool.holdings.end(),
                  [](const Holding& holding) { return !holding.share; })) {
    pool.unheld.reset();
    return;
  }
  std::int64_t untouched = 0;
  std::int64_t known_unhealthy = 0;
  for (const Card& card : pool.cards) {
    const bool held = std::any_of(pool.holdings.begin(), pool.holdings.end(),
                                  [&](const Holding& holding) { return holding.card == card.id; });
    known_unhealthy += card.healthy == false ? 1 : 0;
    untouched += !held && card.healthy != false ? 1 : 0;
  }
  // Unhealthy cards that no record names may be among the untouched ones, like unplaced holdings.
  const std::int64_t unnamed =
      std::max<std::int64_t>(0, pool.unhealthy.value_or(0) - known_unhealthy);
  const std::int64_t doubtful = unplaced + unnamed;
  pool.unheld = std::max<std::int64_t>(0, untouched - doubtful);
  const bool all_untouched = untouched == static_cast<std::int64_t>(pool.cards.size());
  const bool settled =
      doubtful == 0 || untouched == 0 || (all_untouched && (unplaced == 0 || doubtful == 1));
  pool.unheld_is_bound = !settled;
}

void ScaleOversubscribed(Pool& pool) {
  std::map<std::string, double> promised;
  for (const Holding& holding : pool.holdings) {
    if (!holding.card.empty()) promised[holding.card] += holding.share.value_or(0);
  }
  for (Holding& holding : pool.holdings) {
    if (holding.card.empty() || !holding.share) continue;
    *holding.share /= std::max(1.0, promised[holding.card]);
  }
}

}  // namespace xpuview::scheme
