// What the schemes are given.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "model/records.h"

namespace xpuview::scheme {

// The newest generation of one DRA driver's pool.
struct DevicePool {
  std::string_view driver;
  std::string_view name;
  std::vector<const ResourceSlice*> slices;

  bool IsComplete() const {
    return static_cast<std::int64_t>(slices.size()) >= slices.front()->slice_count;
  }
};

struct PooledDevice {
  const DevicePool* pool = nullptr;
  const Device* device = nullptr;
};

struct ClaimUser {
  std::string_view name;
  const Pod* pod = nullptr;  // Null if it was not read.
};

// A device that a claim occupies.
struct ClaimedDevice {
  const ResourceClaim* claim = nullptr;
  const Allocation* allocation = nullptr;  // Null for a claim that could not be read that far.
  std::vector<ClaimUser> users;            // Its pods that have not finished, by name.
};

// The records that concern one node.
struct NodeRecords {
  std::string_view name;
  const Node* node = nullptr;    // May be missing: lists are separate snapshots.
  std::vector<const Pod*> pods;  // Finished or not, and unbound ones that reserve there.
  const ConfigMap* topology = nullptr;
  const ConfigMap* device_info = nullptr;  // Ascend's.
  const Inventory* inventory = nullptr;
  // Of accelerators only.
  std::vector<const DevicePool*> device_pools;
  std::vector<PooledDevice> devices;
  std::vector<ClaimedDevice> claimed;
};

// What bears on every node.
struct ClusterFacts {
  Catalog catalog;
  std::vector<const DeviceTaintRule*> taint_rules;
  std::map<std::string, const ResourceClaim*> claims;  // By key.
  std::map<std::string_view, const DeviceClass*> classes;
  bool slices_listed = false;
  bool claims_listed = false;

  // Null when it was not read.
  const ResourceClaim* FindClaim(const Pod& pod, const PodClaim& reference) const {
    const auto found = claims.find(pod.meta.namespace_name + '/' + reference.name);
    return found != claims.end() ? found->second : nullptr;
  }
};

}  // namespace xpuview::scheme
