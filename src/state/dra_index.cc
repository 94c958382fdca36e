// Which node each DRA device and claim concerns. Neither has to name one.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "scheme/scheme.h"
#include "state/indexer.h"

namespace xpuview::state {
namespace {

using PoolKey = std::pair<std::string_view, std::string_view>;  // Driver and pool.
using DeviceKey = std::pair<PoolKey, std::string_view>;
// The pods that refer to each claim and are on a node, by the claim's key.
using Referrers = std::map<std::string, std::vector<const Pod*>>;

const std::string& NodeOfDevice(const ResourceSlice& slice, const Device& device) {
  return device.node_name.empty() ? slice.node_name : device.node_name;
}

Referrers ReferrersAmong(const std::vector<const Pod*>& pods) {
  Referrers referrers;
  for (const Pod* pod : pods) {
    if (pod->node_name.empty() || pod->Finished()) continue;
    for (const PodClaim& claim : pod->claims) {
      referrers[pod->meta.namespace_name + '/' + claim.name].push_back(pod);
    }
  }
  return referrers;
}

// A pod stays in `reservedFor` for a while after it has ended or gone.
std::vector<scheme::ClaimUser> UsersOf(const ResourceClaim& claim, const Cluster& cluster,
                                       const Referrers& referrers) {
  const bool all_pods_read = cluster.provenance().Of(Kind::kPod) == Coverage::kAll;
  std::map<std::string_view, const Pod*> by_name;
  for (const PodReference& reference : claim.reserved_for) {
    const Pod* pod = cluster.FindPod(claim.meta.namespace_name, reference.name);
    const bool is_gone =
        pod == nullptr ? all_pods_read
                       : pod->Finished() || (!pod->meta.uid.empty() && !reference.uid.empty() &&
                                             pod->meta.uid != reference.uid);
    if (!is_gone) by_name[reference.name] = pod;
  }
  if (const auto found = referrers.find(claim.meta.Key()); found != referrers.end()) {
    for (const Pod* pod : found->second) by_name[pod->meta.name] = pod;
  }
  std::vector<scheme::ClaimUser> users;
  users.reserve(by_name.size());
  for (const auto& [name, pod] : by_name) users.push_back({name, pod});
  return users;
}

// For a device that no slice lists. Node-local drivers name their pool after the node.
std::string_view LikelyNode(const ResourceClaim& claim, const std::vector<scheme::ClaimUser>& users,
                            std::string_view pool) {
  if (!claim.node_name.empty()) return claim.node_name;
  for (const scheme::ClaimUser& user : users) {
    if (user.pod != nullptr && !user.pod->node_name.empty()) return user.pod->node_name;
  }
  return pool;
}

}  // namespace

void Cluster::Indexer::IndexSlices(const std::vector<const ResourceSlice*>& slices) {
  std::map<PoolKey, scheme::DevicePool> newest;
  for (const ResourceSlice* slice : slices) {
    if (!slice->driver.empty() &&
        scheme::VendorOfDriver(slice->driver, devices_->facts.catalog).empty()) {
      continue;
    }
    // A slice that is written by hand may name no pool.
    const std::string_view name = slice->pool.empty() ? slice->node_name : slice->pool;
    scheme::DevicePool& pool = newest[{slice->driver, name}];
    if (pool.slices.empty() || slice->generation > pool.slices.front()->generation) {
      pool = {slice->driver, name};
    }
    if (pool.slices.empty() || slice->generation == pool.slices.front()->generation) {
      pool.slices.push_back(slice);
    }
  }
  for (auto& entry : newest) {
    const scheme::DevicePool& pool = devices_->pools.emplace_back(std::move(entry.second));
    std::set<std::string_view> nodes;
    std::set<std::string_view> names;
    for (const ResourceSlice* slice : pool.slices) {
      if (!slice->node_name.empty() || slice->meta.unreadable) nodes.insert(slice->node_name);
      for (const Device& device : slice->devices) {
        if (!names.insert(device.name).second) continue;
        nodes.insert(NodeOfDevice(*slice, device));
        IndexOf(NodeOfDevice(*slice, device)).devices.push_back({&pool, &device});
      }
    }
    for (const std::string_view node : nodes) IndexOf(node).device_pools.push_back(&pool);
  }
}

void Cluster::Indexer::IndexClaims() {
  if (devices_->facts.claims.empty()) return;
  std::map<DeviceKey, std::string_view> device_nodes;
  std::map<PoolKey, std::string_view> pool_nodes;
  for (const scheme::DevicePool& pool : devices_->pools) {
    for (const ResourceSlice* slice : pool.slices) {
      if (!slice->node_name.empty()) pool_nodes[{pool.driver, pool.name}] = slice->node_name;
      for (const Device& device : slice->devices) {
        device_nodes.try_emplace({{pool.driver, pool.name}, device.name},
                                 NodeOfDevice(*slice, device));
      }
    }
  }
  const Referrers referrers = ReferrersAmong(cluster_.pods());
  for (const auto& [key, claim] : devices_->facts.claims) {
    const std::vector<scheme::ClaimUser> users = UsersOf(*claim, cluster_, referrers);
    for (const PodReference& user : claim->reserved_for) {
      devices_->users.insert(claim->meta.namespace_name + '/' + user.name);
    }
    bool is_placed = false;
    for (const Allocation& allocation : claim->allocations) {
      if (allocation.admin_access ||
          scheme::VendorOfDriver(allocation.driver, devices_->facts.catalog).empty()) {
        continue;
      }
      const PoolKey pool(allocation.driver, allocation.pool);
      const auto device = device_nodes.find({pool, allocation.device});
      const std::string_view node = device != device_nodes.end() ? device->second
                                    : pool_nodes.contains(pool)
                                        ? pool_nodes[pool]
                                        : LikelyNode(*claim, users, allocation.pool);
      IndexOf(node).claimed.push_back({claim, &allocation, users});
      is_placed = true;
      // The scheduler reserves a claim for a pod just before it binds the pod.
      for (const scheme::ClaimUser& user : users) {
        if (user.pod != nullptr && !node.empty() && cluster_.NodeOf(*user.pod).empty()) {
          devices_->reserved_nodes[user.pod] = node;
        }
      }
    }
    if (is_placed || !claim->meta.unreadable) continue;
    const std::string_view pool =
        claim->allocations.empty() ? "" : std::string_view(claim->allocations[0].pool);
    if (const std::string_view node = LikelyNode(*claim, users, pool); nodes_.contains(node)) {
      IndexOf(node).claimed.push_back({claim, nullptr, users});
      continue;
    }
    // It may hold any device.
    devices_->warnings.push_back(
        {"bad-object", "resourceclaims", key,
         fmt::format("ResourceClaim {}: {}; it names no node, so what is free under DRA is unknown",
                     key, claim->meta.flaw)});
  }
}

}  // namespace xpuview::state
