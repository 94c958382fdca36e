// Pure functions from one node's records to its cards and holdings.
#pragma once

#include <string_view>
#include <vector>

#include "model/account.h"
#include "model/records.h"

namespace xpuview::scheme {

inline constexpr std::string_view kWhole = "whole";
inline constexpr std::string_view kGpuShare = "gpushare";
inline constexpr std::string_view kTopology = "topology";

inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";
inline constexpr std::string_view kGpuShareMemory = "aliyun.com/gpu-mem";
inline constexpr std::string_view kGpuShareCount = "aliyun.com/gpu-count";
inline constexpr std::string_view kGpuShareCore = "aliyun.com/gpu-core.percentage";
inline constexpr std::string_view kTopologyGpu = "aliyun.com/gpu";
inline constexpr std::string_view kTopologyVisible = "topology.kubernetes.io/gpu-visible";

// The ConfigMaps that describe topology nodes.
inline constexpr std::string_view kTopologyNamespace = "kube-system";
inline constexpr std::string_view kTopologySelector = "ack.node.gpu.schedule=topology";

struct NodeRecords {
  const Node& node;
  std::vector<const Pod*> pods;  // Those whose NodeOf is this node, finished or not.
  const ConfigMap* topology = nullptr;
  std::vector<const ResourceSlice*> slices;
  bool slices_listed = false;
};

// Holdings point at the pods of `records`. The result does not depend on their order, except that
// holdings follow it.
Account AccountFor(const NodeRecords& records);

// The node where the pod holds or held its reservation: some schemes reserve before binding.
// Empty for a pod that is still waiting.
std::string_view NodeOf(const Pod& pod);
// The node that a ConfigMap describes; empty if none.
std::string_view NodeOf(const ConfigMap& map);

// Every Pool::scheme but the three above, and the vendor of every whole card but NVIDIA's.
std::vector<std::string_view> SchemeAndVendorNames();

// Whether a pod's share there depends on the other pods of its card.
bool ScalesShares(const Node& node);

bool IsAcceleratorResource(std::string_view name);
bool IsAcceleratorPod(const Pod& pod);
bool IsAcceleratorSlice(const ResourceSlice& slice);
bool ReadsAnnotation(std::string_view key);

}  // namespace xpuview::scheme
