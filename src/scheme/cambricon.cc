// Cambricon's own plugin: whole cards as cambricon.com/mlu or by model, replicas as `.share`, and
// hardware instances as `.mim-PROFILE`.
#include <fmt/core.h>

#include "base/text.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kPrefix = "cambricon.com/mlu";

Pool& AddPool(Tally& tally, std::string_view scheme, std::string_view resource) {
  Pool& pool = tally.AddPool(scheme, "cambricon");
  const std::string_view rest = resource.substr(kPrefix.size());
  const std::string_view number = rest.substr(0, rest.find_first_of(".-"));
  if (pool.model.empty() && ParseInt(number)) pool.model = fmt::format("MLU{}", number);
  return pool;
}

// No record says how many parts a card has, so a share is unknown, though the cards are not.
void CountInstances(Tally& tally, const std::vector<std::string>& resources, std::int64_t cards) {
  Pool& pool = AddPool(tally, "partition", resources.front());
  std::optional<std::int64_t> unhealthy = 0;
  for (const std::string& resource : resources) {
    tally.HoldUnits(pool, resource, std::nullopt);
    const std::optional<Supply> supply = tally.SupplyOf(resource);
    Accumulate(unhealthy, supply ? std::optional(supply->unhealthy) : std::nullopt);
  }
  if (cards > 0) pool.total = cards;
  if (cards > 0 && unhealthy == 0) pool.unhealthy = 0;
  if (pool.unhealthy && pool.holdings.empty()) return;
  tally.Warn("uncounted", pool, "no record says what part of a card a MIM instance is");
}

}  // namespace

void CountCambricon(Tally& tally) {
  // The plugin advertises one of these for each card, in every mode.
  std::int64_t cards_left = tally.Capacity("cambricon.com/real-mlu-counts");
  std::vector<std::string> shares;
  std::vector<std::string> instances;
  for (const std::string& resource : tally.Unclaimed()) {
    if (!resource.starts_with(kPrefix)) continue;
    if (resource.ends_with(".share")) shares.push_back(resource);
    if (Contains(resource, ".mim-")) instances.push_back(resource);
    if (Contains(WithoutDomain(resource), ".")) continue;
    Pool& pool = AddPool(tally, kWhole, resource);
    tally.HoldUnits(pool, resource, 1);
    tally.CountWholeCards(pool, resource, tally.SupplyOf(resource));
    cards_left -= pool.total.value_or(0);
  }
  if (shares.size() + (instances.empty() ? 0 : 1) > 1) cards_left = 0;
  for (const std::string& resource : shares) {
    const std::int64_t units = tally.Capacity(resource);
    const bool divides = cards_left > 0 && units % cards_left == 0;
    tally.CountEqualParts(AddPool(tally, "shared", resource), resource,
                          divides ? std::optional(units / cards_left) : std::nullopt,
                          kDeclareUnits);
  }
  if (!instances.empty()) CountInstances(tally, instances, cards_left);
}

}  // namespace xpuview::scheme
