// What work that has no node yet would hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheme/scheme.h"

namespace xpuview::scheme {

// Whether the node advertises what the pod requests, in some amount. Claims play no part.
bool Advertises(const Node& node, const Pod& pod, const ClusterFacts& facts);

// Whether it has as much as the pod requests of all that it advertises.
bool IsLargeEnough(const Node& node, const Pod& pod);

// The pools of that node that a waiting pod would draw on if it were alone there, each with the
// holdings that its requests would give. Claims play no part.
std::vector<Pool> TryOn(const NodeRecords& records, const Pod& pod, const ClusterFacts& facts);

// Devices that a pod is waiting for under DRA.
struct DeviceDemand {
  const ResourceClaim* claim = nullptr;  // Null for a limit that a class serves.
  std::string class_name;                // Empty, like the driver, if it is not known.
  std::string driver;
  std::optional<std::int64_t> count;
  bool whole_cards = false;
};
// Of its claims that are not allocated, but not of those known to be for other devices.
std::vector<DeviceDemand> UnallocatedClaims(const Pod& pod, const ClusterFacts& facts);
// Of its limits that a class would serve on a node without a device plugin.
std::vector<DeviceDemand> ServedLimits(const Pod& pod, const ClusterFacts& facts);

}  // namespace xpuview::scheme
