// Dynamic Resource Allocation: slices list the devices, and allocated claims hold them.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "scheme/dra_cards.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

bool Drives(std::string_view driver, const ClusterFacts& facts) {
  return !VendorOfDriver(driver, facts.catalog).empty();
}

void WarnOfFlaw(Tally& tally, const Pool& pool, std::string_view kind, const Meta& meta) {
  if (meta.flaw.empty()) return;
  tally.Warn(
      "bad-object", pool,
      fmt::format("{} {}: {}; figures that rest on it are unknown", kind, meta.Key(), meta.flaw));
}

void CountCards(Tally& tally, Pool& pool) {
  bool listed = false;
  bool readable = true;
  for (const DevicePool* source : tally.records().device_pools) {
    if (source->driver != pool.driver) continue;
    listed = true;
    for (const ResourceSlice* slice : source->slices) {
      WarnOfFlaw(tally, pool, "ResourceSlice", slice->meta);
      readable &= !slice->meta.unreadable;
    }
    if (source->IsComplete()) continue;
    pool.total_is_estimate = true;
    tally.Warn("estimate", pool,
               fmt::format("pool {} of {} has {} of its {} slices, so there may be more cards",
                           source->name, pool.driver, source->slices.size(),
                           source->slices.front()->slice_count));
  }
  if (!listed) {
    return tally.Warn(tally.facts().slices_listed ? "uncounted" : "not-listed", pool,
                      fmt::format("claims hold devices of {}, but no ResourceSlice was read that "
                                  "lists them, so its cards are unknown",
                                  pool.driver));
  }
  if (!readable) return;
  pool.total = static_cast<std::int64_t>(pool.cards.size());
  if (std::all_of(pool.cards.begin(), pool.cards.end(),
                  [](const Card& card) { return card.healthy.has_value(); })) {
    pool.unhealthy = std::count_if(pool.cards.begin(), pool.cards.end(),
                                   [](const Card& card) { return card.healthy == false; });
  } else {
    tally.Warn("uncounted", pool,
               "a DeviceTaintRule that is garbled, or selects by class or CEL, may apply to its "
               "cards, so their health is unknown");
  }
}

std::string ContainerOf(const Pod* pod, const ResourceClaim& claim) {
  if (pod == nullptr) return {};
  for (const PodClaim& reference : pod->claims) {
    if (reference.name == claim.meta.name) return reference.container;
  }
  return {};
}

// The claim's pods split the device evenly. Without any, the claim itself holds it.
void HoldDevice(Pool& pool, const ClaimedDevice& claimed, const std::string& card,
                std::optional<dra::Portion> portion) {
  const std::vector<ClaimUser> users =
      claimed.users.empty() ? std::vector<ClaimUser>(1) : claimed.users;
  for (const ClaimUser& user : users) {
    Holding holding{.pod = user.pod,
                    .card = card,
                    .container = ContainerOf(user.pod, *claimed.claim),
                    .claim = claimed.claim,
                    .claim_user = std::string(user.name)};
    if (portion) {
      holding.memory = portion->memory / static_cast<double>(users.size());
      holding.compute = portion->compute / static_cast<double>(users.size());
      holding.share = std::max(holding.memory, holding.compute);
    }
    pool.holdings.push_back(std::move(holding));
  }
}

void HoldClaims(Tally& tally, Pool& pool, const dra::Placements& placements,
                const std::vector<PooledDevice>& devices) {
  std::set<const ResourceClaim*> warned;
  for (const ClaimedDevice& claimed : tally.records().claimed) {
    const Allocation* allocation = claimed.allocation;
    if (allocation != nullptr && allocation->driver != pool.driver) continue;
    const Meta& meta = claimed.claim->meta;
    if (!meta.flaw.empty() && warned.insert(claimed.claim).second) {
      WarnOfFlaw(tally, pool, "ResourceClaim", meta);
    }
    if (allocation == nullptr || meta.unreadable) {
      HoldDevice(pool, claimed, "", std::nullopt);
      continue;
    }
    const auto found = placements.find({allocation->pool, allocation->device});
    const bool is_listed =
        std::any_of(devices.begin(), devices.end(), [&](const PooledDevice& one) {
          return one.pool->name == allocation->pool && one.device->name == allocation->device;
        });
    if (found == placements.end() && is_listed) continue;  // It is no accelerator.
    const auto portion = is_listed ? PortionOf(found->second, *allocation) : std::nullopt;
    HoldDevice(pool, claimed, is_listed ? found->second.card : "", portion);
    if (portion || !pool.total || !warned.insert(claimed.claim).second) continue;
    tally.Warn("uncounted", pool,
               fmt::format("claim {} holds device {}, {}", meta.Key(), Excerpt(allocation->device),
                           is_listed ? "whose part of a card cannot be told"
                                     : "which the pool no longer lists"));
  }
}

bool Holds(const Pool& pool, const Pod* pod) {
  return std::any_of(pool.holdings.begin(), pool.holdings.end(),
                     [&](const Holding& holding) { return holding.pod == pod; });
}

bool IsServedByClaim(const Pod& pod, std::string_view resource) {
  return std::any_of(pod.claims.begin(), pod.claims.end(), [&](const PodClaim& claim) {
    return std::count(claim.resources.begin(), claim.resources.end(), resource) > 0;
  });
}

// A limit may be served by a claim, and must not count twice. If a device plugin serves it, that
// plugin has these same cards.
void HoldLimits(Tally& tally, Pool& pool) {
  const ClusterFacts& facts = tally.facts();
  for (const std::string& resource : tally.Unclaimed()) {
    const bool is_ours =
        VendorOfResource(resource, facts.catalog) == pool.vendor ||
        DriverOfClass(ClassOfResource(resource, facts), facts) == pool.driver ||
        std::any_of(tally.pods().begin(), tally.pods().end(), [&](const Pod* pod) {
          return IsServedByClaim(*pod, resource) && Holds(pool, pod) && !tally.Advertises(resource);
        });
    if (!is_ours || pool.vendor.empty()) continue;
    tally.Claim(pool, resource);
    const bool by_plugin = tally.Advertises(resource);
    const bool units_are_cards = by_plugin && tally.Capacity(resource) == pool.total;
    // A plugin that offers none at all is on its way out.
    const Supply supply = tally.SupplyOf(resource).value_or(Supply());
    if (units_are_cards && pool.unhealthy && supply.unhealthy < supply.capacity) {
      CountUnhealthy(pool, supply.unhealthy);
    }
    bool any_unknown = false;
    for (const Pod* pod : tally.pods()) {
      if (!pod->requests.Has(resource) || IsServedByClaim(*pod, resource)) continue;
      if (!by_plugin && Holds(pool, pod)) continue;
      pool.holdings.push_back(units_are_cards ? UnplacedUnits(*pod, resource, 1)
                                              : Holding{.pod = pod});
      any_unknown |= !units_are_cards;
    }
    if (by_plugin && !units_are_cards && pool.total) {
      pool.total_is_estimate = true;
      tally.Warn("estimate", pool,
                 fmt::format("a device plugin advertises {} beside {}; they are taken for the same "
                             "cards",
                             resource, pool.driver));
    } else if (any_unknown) {
      tally.Warn("uncounted", pool,
                 fmt::format("a pod requests {}, but no claim that was read serves it", resource));
    }
  }
}

// A pod that is on the node has its devices, whether or not we have seen its claim allocated.
const PodClaim* UnseenClaim(const Pod& pod, const ClusterFacts& facts) {
  for (const PodClaim& reference : pod.claims) {
    const ResourceClaim* claim = facts.FindClaim(pod, reference);
    if (claim == nullptr || claim->allocations.empty()) return &reference;
  }
  return nullptr;
}

void HoldUnseenClaims(Tally& tally, Pool& pool) {
  for (const Pod* pod : tally.pods()) {
    const PodClaim* unseen = UnseenClaim(*pod, tally.facts());
    if (unseen == nullptr || pod->node_name.empty() || !MayClaimAccelerator(*pod, tally.facts())) {
      continue;
    }
    pool.holdings.push_back({.pod = pod});
    // With no claim at all, the source has said why.
    if (tally.facts().claims.empty() && !tally.facts().claims_listed) continue;
    tally.Warn(
        "uncounted", pool,
        fmt::format("no allocation was read for claim '{}' of pod {}, so its share is unknown",
                    Excerpt(unseen->name), pod->meta.Key()));
  }
}

void CountDriver(Tally& tally, std::string_view driver) {
  const std::string vendor = VendorOfDriver(driver, tally.facts().catalog);
  std::vector<PooledDevice> devices = tally.records().devices;
  std::erase_if(devices, [&](const PooledDevice& entry) { return entry.pool->driver != driver; });
  Pool& pool = tally.AddPool(kDra, vendor);
  pool.driver = driver;
  const dra::Placements placements = dra::AddCards(devices, tally.facts(), pool);
  CountCards(tally, pool);
  HoldClaims(tally, pool, placements, devices);
  HoldLimits(tally, pool);
  HoldUnseenClaims(tally, pool);
  if (pool.total == 0 && pool.holdings.empty() && !pool.total_is_estimate &&
      pool.resources.empty()) {
    tally.pools().pop_back();
  }
}

// Without the slices, a claim on a node that advertises no cards may well be for one.
void MarkUnlisted(Tally& tally) {
  const ClusterFacts& facts = tally.facts();
  const Resources& capacity = tally.node().capacity;
  if (std::none_of(tally.pods().begin(), tally.pods().end(),
                   [&](const Pod* pod) { return MayClaimAccelerator(*pod, facts); }) ||
      std::any_of(capacity.begin(), capacity.end(), [&](const Resources::Entry& entry) {
        return !entry.amount.IsZero() && IsAcceleratorResource(entry.name, facts);
      })) {
    return;
  }
  Pool& pool = tally.AddPool(kDra, "");
  for (const Pod* pod : tally.pods()) {
    if (!MayClaimAccelerator(*pod, facts)) continue;
    pool.holdings.push_back({.pod = pod});
    for (const PodClaim& claim : pod->claims) {
      for (const std::string& resource : claim.resources) tally.Claim(pool, resource);
    }
  }
  tally.Warn("uncounted", pool,
             "its pods have DRA claims, but no ResourceSlices were read, so its cards are unknown");
}

}  // namespace

void CountDra(Tally& tally) {
  std::set<std::string_view> drivers;
  for (const DevicePool* pool : tally.records().device_pools) drivers.insert(pool->driver);
  for (const ClaimedDevice& claimed : tally.records().claimed) {
    if (claimed.allocation != nullptr) drivers.insert(claimed.allocation->driver);
  }
  for (const std::string_view driver : drivers) CountDriver(tally, driver);
  if (drivers.empty() && !tally.facts().slices_listed) MarkUnlisted(tally);
}

bool MayClaimAccelerator(const Pod& pod, const ClusterFacts& facts) {
  const auto is_accelerator = [&](const Allocation& allocation) {
    return Drives(allocation.driver, facts);
  };
  const auto may_be_accelerator = [&](const DeviceRequest& request) {
    const std::string_view driver = DriverOfClass(request.class_name, facts);
    return driver.empty() || Drives(driver, facts);
  };
  return std::any_of(pod.claims.begin(), pod.claims.end(), [&](const PodClaim& reference) {
    const ResourceClaim* claim = facts.FindClaim(pod, reference);
    if (claim == nullptr || claim->meta.unreadable) return true;
    return claim->allocations.empty()
               ? std::any_of(claim->requests.begin(), claim->requests.end(), may_be_accelerator)
               : std::any_of(claim->allocations.begin(), claim->allocations.end(), is_accelerator);
  });
}

}  // namespace xpuview::scheme
