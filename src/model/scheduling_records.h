// What is kept of the objects that only bear on whether a new pod can be made and placed.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/device_records.h"
#include "model/scheduling.h"

namespace xpuview {

struct Quota {
  Meta meta;
  Resources hard;
  Resources used;                 // Empty until its controller has counted.
  std::vector<LabelRule> scopes;  // By their names, such as PriorityClass.
  bool operator==(const Quota&) const = default;
};

// What a container gets where it names no amount.
struct LimitRange {
  Meta meta;
  Resources requests;
  Resources limits;
  bool operator==(const LimitRange&) const = default;
};

struct RuntimeClass {
  Meta meta;
  Resources overhead;
  std::vector<LabelRule> nodes;
  std::vector<Toleration> tolerations;
  bool operator==(const RuntimeClass&) const = default;
};

struct VolumeClaim {
  Meta meta;
  std::string volume;  // Empty until it is bound.
  std::string storage_class;
  bool is_lost = false;
  bool names_volume = false;  // So that no class will make one for it.
  bool of_one_pod = false;    // ReadWriteOncePod.
  bool operator==(const VolumeClaim&) const = default;
};

// The first two are the older names of the others.
inline constexpr std::array<std::string_view, 4> kZoneLabels = {
    "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
    "topology.kubernetes.io/zone", "topology.kubernetes.io/region"};

struct Volume {
  Meta meta;
  NodeChoice nodes;
  std::vector<LabelRule> zones;  // From its labels. They bind only nodes that have such a label.
  bool operator==(const Volume&) const = default;
};

struct StorageClass {
  Meta meta;
  bool waits_for_pod = false;  // WaitForFirstConsumer.
  bool operator==(const StorageClass&) const = default;
};

struct ClaimTemplate {
  Meta meta;
  std::vector<DeviceRequest> requests;
  bool operator==(const ClaimTemplate&) const = default;
};

}  // namespace xpuview
