// The parts of the scheme for Huawei Ascend under MindCluster.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scheme/tally.h"

namespace xpuview::scheme::ascend {

inline constexpr std::string_view kPrefix = "huawei.com/";
inline constexpr std::string_view kMounted = "huawei.com/AscendReal";
// It may name the wrong chips, but its IDs have the right form.
inline constexpr std::string_view kKubeletChoice = "huawei.com/kltDev";

// A resource name taken apart: `Ascend310P`, `Ascend310P-VPro` or `Ascend910-5c.1cpu.16g`.
struct Unit {
  std::string_view chip;
  std::string_view board;  // The product, under mixed insertion.
  std::int64_t cores = 0;  // Of a vNPU; 0 for a whole chip.
};
// Absent for any other resource. The prefix is optional.
std::optional<Unit> ParseUnit(std::string_view name);

// `Ascend910-5`, the replica `Ascend310P-0-7`, or the vNPU `Ascend310P-2c-100-3`.
struct DeviceId {
  std::string type;  // Up to the first number.
  std::int64_t chip = 0;
  std::optional<std::int64_t> replica;
  bool is_vnpu = false;
};
// A list between commas. Absent if any entry is garbled.
std::optional<std::vector<DeviceId>> ParseDeviceIds(std::string_view list);

// What the node's annotation and its device-info ConfigMap say of its devices.
struct Devices {
  std::vector<DeviceId> all;  // As of the plugin's start. Empty without the annotation.
  std::vector<DeviceId> free;
  std::vector<DeviceId> unhealthy;
  bool health_is_garbled = false;
};
Devices ReadDevices(Tally& tally);

// The devices that a pod has of `resource`: those really mounted, else Volcano's choice. Empty when
// no record says. Warns of one that is garbled.
std::vector<DeviceId> DevicesOf(Tally& tally, const Pool& pool, const Pod& pod,
                                std::string_view resource);

// Names the pool's chips and marks the unhealthy ones, from the devices that `belongs` admits.
// Holdings on more chips than there are become unplaced.
void ApplyDevices(Tally& tally, Pool& pool, const Devices& devices,
                  const std::function<bool(const DeviceId&)>& belongs);

Pool& AddChipPool(Tally& tally, std::string_view scheme, const Unit& unit);

// The resources that name one kind of unit: with and without the prefix.
struct Offer {
  Unit unit;
  std::vector<std::string> spellings;
};
// A node that lists both spellings lists the same devices twice.
std::optional<Supply> SupplyOf(const Tally& tally, const Offer& offer);

// Returns whether its chips are shared, as replicas or by percent, and so have been counted.
bool CountSharedChips(Tally& tally, const Offer& offer, const Devices& devices);
void CountStaticVnpus(Tally& tally, const std::vector<Offer>& offers, const Devices& devices);
void CountDynamicVnpus(Tally& tally, const Devices& devices);

inline constexpr std::string_view kCoreResource = "huawei.com/npu-core";
inline constexpr std::string_view kCoreQuota = "huawei.com/scheduler.softShareDev.aicoreQuota";
inline constexpr std::string_view kMemoryQuota = "huawei.com/scheduler.softShareDev.hbmQuota";

}  // namespace xpuview::scheme::ascend
