// Pure functions from one node's records to its cards and holdings.
#pragma once

#include <string_view>
#include <vector>

#include "model/account.h"
#include "scheme/records.h"

namespace xpuview::scheme {

inline constexpr std::string_view kWhole = "whole";
inline constexpr std::string_view kGpuShare = "gpushare";
inline constexpr std::string_view kTopology = "topology";
inline constexpr std::string_view kDra = "dra";

inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";
inline constexpr std::string_view kGpuShareMemory = "aliyun.com/gpu-mem";
inline constexpr std::string_view kGpuShareCount = "aliyun.com/gpu-count";
inline constexpr std::string_view kGpuShareCore = "aliyun.com/gpu-core.percentage";
inline constexpr std::string_view kTopologyGpu = "aliyun.com/gpu";
inline constexpr std::string_view kTopologyVisible = "topology.kubernetes.io/gpu-visible";

// The ConfigMaps that describe topology nodes and Ascend nodes.
inline constexpr std::string_view kConfigMapNamespace = "kube-system";
inline constexpr std::string_view kTopologySelector = "ack.node.gpu.schedule=topology";
inline constexpr std::string_view kDeviceInfoSelector = "mx-consumer-cim=true";
inline constexpr std::string_view kDeviceInfoPrefix = "mindx-dl-deviceinfo-";

// Holdings point into `records`. The result does not depend on the order of its pods, except that
// holdings follow it. Without the node's own record, only DRA's cards can be told.
Account AccountFor(const NodeRecords& records, const ClusterFacts& facts);

// The node where the pod holds or held its reservation: some schemes reserve before binding.
// Empty for a pod that is still waiting.
std::string_view NodeOf(const Pod& pod);
// The node that a ConfigMap describes; empty if it is not of that sort.
std::string_view TopologyNodeOf(const ConfigMap& map);
std::string_view DeviceInfoNodeOf(const ConfigMap& map);
// Without the keys that no scheme reads.
ConfigMap WithoutUnreadData(ConfigMap map);

// Every Pool::scheme but whole, gpushare and topology.
std::vector<std::string> SchemeNames();
// Those that are built in.
std::vector<std::string> VendorNames();

// Which further records the node's account would use.
bool ReadsTopology(const Node& node);
bool ReadsDeviceInfo(const Node& node);
bool ReadsInventory(const NodeRecords& records);
// Whether what a pod holds there depends on the node's other pods.
bool DependsOnNeighbours(const NodeRecords& records);

// The vendor whose accelerators it stands for; empty for any other resource or driver.
std::string VendorOfResource(std::string_view name, const Catalog& catalog);
std::string VendorOfDriver(std::string_view driver, const Catalog& catalog);
// The driver of a device class, by its record or else by its name; empty when neither tells.
std::string_view DriverOfClass(std::string_view class_name, const ClusterFacts& facts);
// The device class that serves an ordinary limit; empty if none is known to.
std::string_view ClassOfResource(std::string_view name, const ClusterFacts& facts);

bool IsAcceleratorResource(std::string_view name, const ClusterFacts& facts);
// True also when one of its claims was not read, and so may be for an accelerator.
bool IsAcceleratorPod(const Pod& pod, const ClusterFacts& facts);
// False only for a pod that is no accelerator pod whatever the facts.
bool MayBeAcceleratorPod(const Pod& pod);
// KAI's pods that hold a card, or ask for a node, on behalf of others.
bool IsPlaceholderPod(const Pod& pod);
bool AsksForFraction(const Pod& pod);

bool ReadsAnnotation(std::string_view key);
// Whether that annotation, which no count rests on, limits which cards a pod may have.
bool BearsOnPlacing(std::string_view key);
bool ReadsAttribute(std::string_view name);
// Whether a scheme reads that label of a node.
bool ReadsLabel(std::string_view key);

}  // namespace xpuview::scheme
