// What a pool's records add to Kubernetes' count of its units, where those are all that is counted.
#include <algorithm>
#include <cmath>

#include "fit/site.h"

namespace xpuview::fit {
namespace {

// Absent unless a unit of the resource is a like part of any of the pool's cards.
std::optional<double> UnitsPerCard(const Pool& pool, double capacity) {
  const auto cards = static_cast<double>(pool.total.value_or(0));
  if (cards == 0 || pool.total_is_estimate || capacity == 0) return std::nullopt;
  const bool are_cards =
      capacity == cards && (pool.resources.size() == 1 || pool.scheme == scheme::kWhole ||
                            pool.scheme == scheme::kTopology);
  const bool are_parts = pool.scheme == "neuron" || pool.scheme == "shared";
  if (!are_cards && !(are_parts && std::fmod(capacity, cards) == 0)) return std::nullopt;
  return capacity / cards;
}

// A ConfigMap may call a card unhealthy that the node still has among its allocatable.
void TakeOutMarked(const Pool& pool, std::size_t resource, double per_card, Site& site) {
  const auto marked = std::ranges::count(pool.cards, std::optional(false), &Card::healthy);
  double units = std::min(site.allocatable[resource],
                          static_cast<double>(marked) * per_card - site.unhealthy[resource]);
  if (units <= 0) return;
  site.allocatable[resource] -= units;
  site.unhealthy[resource] += units;
  // What a pod has of such a card is out of the count already.
  for (const Holding& holding : pool.holdings) {
    const Card* card = holding.card.empty() ? nullptr : pool.FindCard(holding.card);
    if (card == nullptr || card->healthy != false || holding.pod == nullptr) continue;
    const double held = std::min(units, holding.share.value_or(0) * per_card);
    site.charges.push_back({holding.pod, resource, -held});
    units -= held;
  }
}

// The same cards may be offered under several names, which Kubernetes counts apart.
void ChargeOtherNames(const Pool& pool, const std::string& name, std::size_t resource,
                      double per_card, Site& site) {
  for (const std::string& other : pool.resources) {
    const double capacity =
        static_cast<double>(site.node().capacity.Get(other).Whole().value_or(0));
    if (other == name) continue;
    const double rate = per_card / UnitsPerCard(pool, capacity).value_or(1);
    for (const Pod* pod : site.index->pods) {
      const auto units = static_cast<double>(pod->requests.Get(other).Whole().value_or(0));
      if (units > 0) site.charges.push_back({pod, resource, units * rate});
    }
  }
}

}  // namespace

void SiteMaker::CorrectUnits(const view::NodeRow& row, Site& site) const {
  for (std::uint32_t number = 0; number < row.pools.size(); ++number) {
    const Pool& pool = row.pools[number];
    if (std::ranges::count(site.cards, number, &CardRoom::pool) > 0) continue;
    std::size_t names_asked = 0;
    for (std::size_t i = 1; i < measures_.names.size(); ++i) {
      const std::string& name = measures_.names[i];
      if (std::ranges::count(pool.resources, name) == 0) continue;
      const auto per_card = UnitsPerCard(pool, site.allocatable[i] + site.unhealthy[i]);
      if (!per_card) continue;
      TakeOutMarked(pool, i, *per_card, site);
      if (pool.resources.size() > 1) ChargeOtherNames(pool, name, i, *per_card, site);
      const std::string_view doubt =
          ++names_asked > 1 ? "the pods ask for its cards under several names"
          : !pool.unhealthy ? "the health of its cards is unknown"
          : *per_card == 1 && pool.scheme == "neuron" && pool.unheld_is_bound
              ? "no record says which of its chips have cores held"
              : "";
      for (std::size_t shape = 0; shape < shapes_.size() && !doubt.empty(); ++shape) {
        if (measures_.needs[shape][i] > 0) site.terms[shape].doubt = doubt;
      }
    }
  }
}

}  // namespace xpuview::fit
