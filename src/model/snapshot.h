// The snapshot format: a List whose items are a header and then records.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"
#include "model/usage.h"
#include "model/warning.h"

namespace xpuview {

// Each item's apiVersion is this group and the format's version, such as xpuview/v1.
inline constexpr std::string_view kSnapshotGroup = "xpuview";
inline constexpr std::string_view kSnapshotVersion = "xpuview/v1";
inline constexpr std::string_view kSnapshotHeaderKind = "Snapshot";
// In the order of Kind.
inline constexpr std::array<std::string_view, kKindCount> kSnapshotKinds = {
    "Node",
    "Pod",
    "ConfigMap",
    "Event",
    "ResourceSlice",
    "ResourceClaim",
    "DeviceClass",
    "DeviceTaintRule",
    "Inventory",
    "Workload",
    "ResourceQuota",
    "LimitRange",
    "RuntimeClass",
    "PersistentVolumeClaim",
    "PersistentVolume",
    "StorageClass",
    "ResourceClaimTemplate"};

// Readings follow the records, in a group of their own that a reader without them passes over.
inline constexpr std::string_view kReadingGroup = "usage.xpuview";
inline constexpr std::string_view kReadingVersion = "usage.xpuview/v1";
inline constexpr std::string_view kReadingKind = "CardReading";

// So does what agents have told.
inline constexpr std::string_view kHostApiGroup = "agent.xpuview";
inline constexpr std::string_view kHostVersion = "agent.xpuview/v1";
inline constexpr std::string_view kHostKind = "Host";

// And so do the records that only `fit` and `why` read.
inline constexpr std::string_view kSchedulingGroup = "scheduling.xpuview";
inline constexpr std::string_view kSchedulingVersion = "scheduling.xpuview/v1";

inline constexpr std::string_view kGroupsUnknown = "unknown";

struct SnapshotHeader {
  std::string written_by;
  std::optional<Time> as_of;
  bool anonymized = false;
  std::int64_t records = 0;
  std::vector<std::string> listed;         // The kinds that were read whole,
  std::vector<std::string> partly_listed;  // and from some namespaces only.
  std::vector<Warning> warnings;
  std::string settings;  // The declarations in force, as the text of a settings file.
  std::int64_t readings = 0;
  Survey survey;
  std::optional<std::int64_t> hosts;  // Absent for none.
  std::string groups;                 // Their definitions in force, as a ConfigMap would have them.
  std::string groups_from;            // Their origin, or `unknown`. Empty when none are defined.
  // Not among `records`. Absent if its pods have no `scheduling` either.
  std::optional<std::int64_t> scheduling_records;
};

}  // namespace xpuview
