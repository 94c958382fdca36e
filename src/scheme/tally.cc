#include "scheme/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "scheme/hardware.h"
#include "scheme/settle.h"

namespace xpuview::scheme {
namespace {

constexpr std::int64_t kMostUnits = 1'000'000'000;

}  // namespace

std::int64_t CardsToHold(double share) {
  return static_cast<std::int64_t>(
      std::ceil(std::clamp<double>(share - kShareNoise, 0, kMostUnits)));
}

std::optional<std::int64_t> Units(const Resources& resources, std::string_view name) {
  const std::optional<std::int64_t> units = resources.Get(name).Whole();
  return units <= kMostUnits ? units : std::nullopt;
}

std::string SoleContainer(const Pod& pod, std::string_view resource) {
  const Container* sole = nullptr;
  for (const Container& container : pod.containers) {
    if (!container.extended.Has(resource)) continue;
    if (sole != nullptr) return {};
    sole = &container;
  }
  return sole != nullptr ? sole->name : "";
}

Holding UnplacedUnits(const Pod& pod, std::string_view resource,
                      std::optional<double> share_per_unit) {
  Holding holding{.pod = &pod,
                  .spread = Units(pod.requests, resource),
                  .container = SoleContainer(pod, resource)};
  if (holding.spread && share_per_unit) {
    holding.share = static_cast<double>(*holding.spread) * *share_per_unit;
  }
  return holding;
}

Card& CardAt(Pool& pool, std::int64_t index) {
  const auto found = std::find_if(pool.cards.begin(), pool.cards.end(),
                                  [&](const Card& card) { return card.index == index; });
  if (found != pool.cards.end()) return *found;
  return pool.cards.emplace_back(Card{.id = std::to_string(index), .index = index});
}

void CountUnhealthy(Pool& pool, std::int64_t lost) {
  const std::int64_t marked = std::count_if(pool.cards.begin(), pool.cards.end(),
                                            [](const Card& card) { return card.healthy == false; });
  pool.unhealthy = std::max(marked, lost);
  if (lost <= marked) return;
  for (Card& card : pool.cards) {
    if (card.healthy == true) card.healthy.reset();
  }
}

Tally::Tally(const NodeRecords& records, const ClusterFacts& facts)
    : records_(records), facts_(facts) {
  const auto note = [&](const Resources& resources) {
    for (const auto& [name, amount] : resources) {
      if (!amount.IsZero() && IsExtendedResource(name)) AddUnique(unclaimed_, name);
    }
  };
  note(node().capacity);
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

Pool Tally::NewPool(std::string_view scheme, std::string_view vendor) const {
  return {.scheme = std::string(scheme),
          .vendor = std::string(vendor),
          .model = LabelledModel(node(), vendor),
          .memory_bytes = LabelledMemory(node(), vendor)};
}

Pool& Tally::AddPool(std::string_view scheme, std::string_view vendor) {
  return account_.pools.emplace_back(NewPool(scheme, vendor));
}

Pool* Tally::PoolOf(std::string_view vendor) {
  for (Pool& pool : account_.pools) {
    if (pool.vendor == vendor) return &pool;
  }
  return nullptr;
}

void Tally::Claim(Pool& pool, std::string_view resource) {
  AddUnique(pool.resources, resource);
  std::erase(unclaimed_, std::string(resource));
}

void Tally::HoldUnits(Pool& pool, std::string_view resource, std::optional<double> share_per_unit) {
  Claim(pool, resource);
  for (const Pod* pod : pods_) {
    if (pod->requests.Has(resource)) {
      pool.holdings.push_back(UnplacedUnits(*pod, resource, share_per_unit));
    }
  }
}

void Tally::Warn(std::string_view code, const Pool& pool, std::string message) {
  const std::string& name = node().meta.name;
  account_.warnings.push_back(
      {std::string(code), pool.scheme, name,
       name.empty() ? std::move(message) : fmt::format("node {}: {}", name, message)});
}

void Tally::WarnGarbled(const Pool& pool, const Meta& object, std::string_view key) {
  const bool is_node = &object == &node().meta;
  Warn("bad-object", pool,
       fmt::format("{} of {} cannot be understood, so figures that rest on it are unknown", key,
                   is_node ? "the node" : object.Key()));
}

void Tally::CountWholeCards(Pool& pool, std::string_view resource, std::optional<Supply> supply) {
  if (!supply) return;
  // A plugin that is down or still starting advertises nothing, though the cards are there.
  if (supply->capacity == 0) {
    pool.total = CountLabel(fmt::format("{}.count", resource));
    pool.total_is_estimate = true;
    pool.advertised = false;
    return Warn(
        "estimate", pool,
        fmt::format("it has cards but advertises no {}. Is its device plugin running?", resource));
  }
  pool.total = supply->capacity;
  pool.unhealthy = supply->unhealthy;
  // A plugin can multiply its devices without leaving a label, which only the size gives away.
  const DeclaredResource* declared = Declared(resource);
  if (supply->capacity <= kMostPlausibleCards ||
      (declared != nullptr && declared->units_per_card)) {
    return;
  }
  pool.total_is_estimate = true;
  Warn("estimate", pool,
       fmt::format("{} units of {} are counted as cards, but so many are probably shares of fewer "
                   "cards, and no label says how many. To settle it, {}",
                   supply->capacity, resource, kDeclareUnits));
}

void Tally::CountEqualParts(Pool& pool, std::string_view resource,
                            std::optional<std::int64_t> per_card, std::string_view advice) {
  const Supply supply = SupplyOf(resource).value_or(Supply());
  if (!(per_card > 0) || supply.capacity == 0 || supply.capacity % *per_card != 0) {
    HoldUnits(pool, resource, std::nullopt);
    return Warn("uncounted", pool,
                fmt::format("its {} units of {} cannot be turned into cards: {}", supply.capacity,
                            resource, advice));
  }
  HoldUnits(pool, resource, Ratio(1, *per_card));
  pool.total = supply.capacity / *per_card;
  pool.unhealthy = DivideUp(supply.unhealthy, *per_card);
  // A card that fails takes all its units along. Any others may each be on a card of their own.
  if (supply.unhealthy % *per_card != 0) pool.most_unhealthy = supply.unhealthy;
}

void Tally::DoubtClashes(Pool& pool) {
  std::map<std::string, int> holders;
  for (const Holding& holding : pool.holdings) ++holders[holding.card];
  for (const auto& [card, count] : holders) {
    if (card.empty() || count < 2) continue;
    Warn("bad-object", pool,
         fmt::format("{} pods each name card {} as their own, so their cards are unknown", count,
                     Excerpt(card)));
  }
  for (Holding& holding : pool.holdings) {
    if (holding.card.empty() || holders[holding.card] < 2) continue;
    holding.card.clear();
    holding.spread = 1;
  }
}

Account Tally::Finish() && {
  for (Pool& pool : account_.pools) Settle(pool);
  return std::move(account_);
}

}  // namespace xpuview::scheme
