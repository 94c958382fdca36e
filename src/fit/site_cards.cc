// The cards of a site, for the pools that hand them out one by one.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "fit/site.h"
#include "scheme/tally.h"

namespace xpuview::fit {
namespace {

using scheme::ShareDemand;

CardLoad SizeOf(const Pool& pool, const Card* card, const ShareDemand& demand) {
  CardLoad size = CardRoom().size;
  if (demand.by_share) {
    size.memory = 1;
  } else if (card == nullptr) {
    size.memory = size.compute = scheme::kPercent;  // Koordinator's.
  } else {
    size = {card->memory, card->compute, card->slots.value_or(size.slots)};
  }
  if (pool.scheme == scheme::kDra) size.slots = 1;
  return size;
}

bool IsOfWholeCards(const Holding& holding) {
  return holding.share && holding.spread &&
         std::abs(*holding.share - static_cast<double>(*holding.spread)) < kShareNoise;
}

// The cards from `first` on are the pool's, named ones first.
void AddParts(const Pool& pool, const ShareDemand& demand, std::size_t first,
              const std::set<const Pod*>& absent, Site::Unnamed& unnamed, Site& site) {
  const std::size_t count = site.cards.size() - first;
  std::vector<bool> is_touched(count);
  for (const Holding& holding : pool.holdings) {
    const Card* card = holding.card.empty() ? nullptr : pool.FindCard(holding.card);
    if (card == nullptr || absent.contains(holding.pod)) continue;
    const auto place = static_cast<std::size_t>(card - pool.cards.data());
    CardLoad load{holding.memory, holding.is_hard_slice ? 0 : holding.compute, holding.slots};
    if (demand.by_share) load = {holding.share.value_or(1), 0, 1};
    site.parts.push_back({holding.pod, first + place, load});
    is_touched[place] = true;
  }
  // A whole card that no record names is one that nothing else is on, and those are alike.
  std::size_t next = 0;
  for (const Holding& holding : pool.holdings) {
    if ((!holding.card.empty() && pool.FindCard(holding.card) != nullptr) ||
        absent.contains(holding.pod)) {
      continue;
    }
    if (!IsOfWholeCards(holding)) {
      unnamed.held += holding.spread.value_or(static_cast<std::int64_t>(count));
      continue;
    }
    for (std::int64_t taken = 0; taken < *holding.spread && next < count; ++next) {
      if (is_touched[next] || site.cards[first + next].is_out) continue;
      site.parts.push_back({holding.pod, first + next, site.cards[first + next].size});
      ++taken;
    }
  }
}

// Returns where the pool's cards begin among the site's.
std::size_t AddCards(const Pool& pool, std::uint32_t number, const ShareDemand& demand,
                     const std::set<const Pod*>& absent, Site& site) {
  const auto known = std::ranges::find(site.cards, number, &CardRoom::pool);
  const auto first = static_cast<std::size_t>(known - site.cards.begin());
  if (known != site.cards.end()) return first;
  Site::Unnamed unnamed{number, pool.unhealthy.value_or(0)};
  const std::int64_t total = std::min(pool.total.value_or(0), scheme::kMostCards);
  for (std::int64_t i = 0; i < std::max<std::int64_t>(total, std::ssize(pool.cards)); ++i) {
    const Card* card = i < std::ssize(pool.cards) ? &pool.cards[i] : nullptr;
    const std::optional<bool> healthy = card != nullptr ? card->healthy : std::nullopt;
    site.cards.push_back({.size = SizeOf(pool, card, demand),
                          .pool = number,
                          .is_out = healthy == false || (card != nullptr && card->cordoned),
                          .may_be_out = !healthy});
    unnamed.unhealthy -= healthy == false ? 1 : 0;
  }
  AddParts(pool, demand, first, absent, unnamed, site);
  if (unnamed.unhealthy > 0 || unnamed.held > 0) site.unnamed.push_back(unnamed);
  return first;
}

std::string_view UnitOf(const Pool& pool) {
  for (const std::string_view name : {"hami", "volcano-vgpu", "gpushare", "koordinator", "dra"}) {
    if (pool.scheme == name) return name;
  }
  return "kai";
}

std::string DoubtOf(const view::CountedPool& pool) {
  if (!pool.total) return "its cards are unknown";
  if (!pool.unhealthy) return "the health of its cards is unknown";
  if (pool.holders_read != Coverage::kAll) return "who holds its cards is not all known";
  const bool is_cut = std::ranges::any_of(pool.cards, &Card::is_cut_on_demand);
  return is_cut ? "HAMi's placing of MIG instances is not evaluated" : "";
}

}  // namespace

const ShareDemand* SiteMaker::DemandOn(const Pool& pool, const Site& site, std::size_t shape) {
  if (pool.scheme == scheme::kWhole && !with_fractions_) return nullptr;
  const std::string sort = fmt::format(
      "{} {} {} {} {} {} {} {}", shape, pool.scheme, pool.vendor, Join(pool.resources, ","),
      pool.memory_bytes.value_or(0), pool.cards.empty() ? 0 : pool.cards.front().memory,
      pool.total == 1, site.node().meta.labels.Get("cloud.google.com/gke-gpu-sharing-strategy"));
  const auto [known, is_new] = demands_.try_emplace(sort);
  if (is_new) {
    known->second = scheme::ShareDemandOf(pool, *site.index, shapes_[shape].pod, cluster_.facts(),
                                          with_fractions_);
  }
  return known->second ? &*known->second : nullptr;
}

void SiteMaker::AddClaim(const view::NodeRow& row, CardClaim claim, std::size_t shape,
                         FunctionRef<bool(const Card*)> may_have, Site& site) const {
  const view::CountedPool& pool = row.pools[claim.pool];
  Terms& terms = site.terms[shape];
  terms.scheme = UnitOf(pool);
  if (std::string doubt = DoubtOf(pool); !doubt.empty()) terms.doubt = std::move(doubt);
  if (!claim.demand->unevaluated.empty()) {
    terms.doubt = claim.demand->unevaluated + " is not evaluated";
  }
  const std::size_t first = AddCards(pool, claim.pool, *claim.demand, question_.absent, site);
  bool is_any_admitted = false;
  std::size_t count = 0;
  for (; first + count < site.cards.size() && site.cards[first + count].pool == claim.pool;
       ++count) {
    const Card* card = count < pool.cards.size() ? &pool.cards[count] : nullptr;
    const std::string& model = card != nullptr ? pool.ModelOf(*card) : pool.model;
    if (!question_.hardware.Admits(pool.vendor, model) ||
        (card != nullptr && !scheme::MayHaveCard(shapes_[shape].pod, pool, *card))) {
      terms.has_unknown_model |= model.empty();
      continue;
    }
    is_any_admitted = true;
    if (!may_have(card)) continue;
    site.cards[first + count].shapes |= claim.shape;
    AddUnique(terms.models, model);
  }
  if (count > 0 && !is_any_admitted) terms.Bar(Cause::kModel, Join(pool.Models(), ", "));
  // Cards that are unknown may have any room, and so may one that HAMi can cut into several.
  const bool is_boundless =
      count == 0 || (std::ranges::any_of(pool.cards, &Card::is_cut_on_demand) &&
                     std::ranges::any_of(claim.demand->asks, [](const scheme::ShareAsk& ask) {
                       return ask.cards > 1 || ask.compute > 0;
                     }));
  terms.stands_for.push_back(claim.demand);
  if (!is_boundless || terms.doubt.empty()) terms.claims.push_back(claim);
}

void SiteMaker::ClaimCards(const view::NodeRow& row, std::size_t shape, Site& site) {
  for (std::uint32_t number = 0; number < row.pools.size(); ++number) {
    const ShareDemand* demand = DemandOn(row.pools[number], site, shape);
    if (demand == nullptr) continue;
    if (!demand->refusal.empty()) site.terms[shape].Bar(Cause::kShareRule, demand->refusal);
    if (demand->asks.empty()) {
      if (demand->by_share) site.terms[shape].stands_for.push_back(demand);
      continue;
    }
    AddClaim(
        row, {demand, number, 1U << shape}, shape, [](const Card* /*card*/) { return true; }, site);
  }
}

void SiteMaker::ClaimDevices(const view::NodeRow& row, std::size_t shape, Site& site) {
  Terms& terms = site.terms[shape];
  std::map<std::uint32_t, ShareDemand> by_pool;
  for (const DeviceNeed& need : shapes_[shape].devices) {
    if (need.driver.empty() || (need.is_limit && row.node->allocatable.Has(need.name))) continue;
    const auto pool = std::ranges::find(row.pools, need.driver, &Pool::driver);
    if (pool == row.pools.end()) {
      terms.Bar(Cause::kResource, need.is_limit ? need.name : "DRA devices of class " + need.name);
      continue;
    }
    ShareDemand& demand = by_pool[static_cast<std::uint32_t>(pool - row.pools.begin())];
    demand.asks.resize(1, {.cards = 0, .alone = true});
    constexpr std::int64_t kTooMany = 2 * scheme::kMostCards;
    demand.asks[0].cards +=
        std::min(kTooMany, need.count.value_or(std::max<std::int64_t>(1, std::ssize(pool->cards))));
    if (need.is_limit) demand.resources.push_back(need.name);
  }
  for (auto& [number, demand] : by_pool) {
    const scheme::WholeDevices whole =
        scheme::WholeDevicesOf(row.pools[number], *site.index, cluster_.facts());
    if (whole.any_shareable) {
      demand.unevaluated = "the sharing of DRA devices";
      demand.asks[0].cards = 0;
    }
    const auto is_whole = [&](const Card* card) {
      return card != nullptr && std::ranges::count(whole.cards, card->id) > 0;
    };
    AddClaim(row, {&device_demands_.emplace_back(std::move(demand)), number, 1U << shape}, shape,
             is_whole, site);
  }
}

}  // namespace xpuview::fit
