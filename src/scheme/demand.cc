#include "scheme/demand.h"

#include <algorithm>

#include "scheme/tally.h"

namespace xpuview::scheme {
namespace {

DeviceDemand DemandOf(std::string_view class_name, std::optional<std::int64_t> count,
                      const ClusterFacts& facts) {
  const auto known = facts.classes.find(class_name);
  const bool in_part =
      known != facts.classes.end() ? known->second->in_part : class_name.starts_with("mig.");
  const std::string_view driver = DriverOfClass(class_name, facts);
  return {nullptr, std::string(class_name), std::string(driver), count,
          !in_part && !driver.empty()};
}

}  // namespace

bool Advertises(const Node& node, const Pod& pod, const ClusterFacts& facts) {
  if (AsksForFraction(pod)) return node.capacity.Has(kNvidiaGpu);
  return std::any_of(pod.requests.begin(), pod.requests.end(), [&](const Resources::Entry& entry) {
    // HAMi adds the count to a request for memory or cores.
    const bool implies_count =
        entry.name.starts_with("nvidia.com/gpumem") || entry.name == "nvidia.com/gpucores";
    return !entry.amount.IsZero() && node.capacity.Has(implies_count ? kNvidiaGpu : entry.name) &&
           IsAcceleratorResource(entry.name, facts);
  });
}

bool IsLargeEnough(const Node& node, const Pod& pod) {
  return std::all_of(pod.requests.begin(), pod.requests.end(), [&](const Resources::Entry& entry) {
    return !IsExtendedResource(entry.name) || !node.capacity.Has(entry.name) ||
           entry.amount.Whole() <= node.capacity.Get(entry.name).Whole();
  });
}

std::vector<Pool> TryOn(const NodeRecords& records, const Pod& pod, const ClusterFacts& facts) {
  NodeRecords alone = records;
  alone.pods = {&pod};
  alone.claimed.clear();
  std::vector<Pool> pools = AccountFor(alone, facts).pools;
  std::erase_if(pools, [](const Pool& pool) { return pool.holdings.empty(); });
  return pools;
}

std::vector<DeviceDemand> UnallocatedClaims(const Pod& pod, const ClusterFacts& facts) {
  std::vector<DeviceDemand> demands;
  for (const PodClaim& reference : pod.claims) {
    if (!reference.resources.empty()) continue;
    const ResourceClaim* claim = facts.FindClaim(pod, reference);
    if (claim == nullptr || claim->meta.unreadable) {
      demands.push_back({claim});
      continue;
    }
    if (!claim->allocations.empty()) continue;
    for (const DeviceRequest& request : claim->requests) {
      DeviceDemand demand = DemandOf(request.class_name, request.count, facts);
      demand.claim = claim;
      demand.whole_cards &= !request.in_part;
      const bool is_other =
          !demand.driver.empty() && VendorOfDriver(demand.driver, facts.catalog).empty();
      if (!request.admin_access && !is_other) demands.push_back(std::move(demand));
    }
  }
  return demands;
}

std::vector<DeviceDemand> ServedLimits(const Pod& pod, const ClusterFacts& facts) {
  std::vector<DeviceDemand> demands;
  for (const auto& [name, amount] : pod.requests) {
    const std::string_view class_name = ClassOfResource(name, facts);
    if (!class_name.empty() && !amount.IsZero() && IsAcceleratorResource(name, facts)) {
      demands.push_back(DemandOf(class_name, Units(pod.requests, name), facts));
    }
  }
  return demands;
}

}  // namespace xpuview::scheme
