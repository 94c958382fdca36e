#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/records.h"

namespace xpuview::kube {

struct KindInfo {
  std::string_view name;
  std::string_view resource;  // As in URLs and RBAC rules.
  std::string_view group;
};

inline constexpr std::array<KindInfo, kKindCount> kKinds = {{
    {"Node", "nodes", ""},
    {"Pod", "pods", ""},
    {"ConfigMap", "configmaps", ""},
    {"Event", "events", ""},
    {"ResourceSlice", "resourceslices", "resource.k8s.io"},
    {"ResourceClaim", "resourceclaims", "resource.k8s.io"},
    {"DeviceClass", "deviceclasses", "resource.k8s.io"},
    {"DeviceTaintRule", "devicetaintrules", "resource.k8s.io"},
    {"Device", "devices", "scheduling.koordinator.sh"},
    {"Owner", "owners", ""},  // Stands for many kinds, each with a resource of its own.
    {"ResourceQuota", "resourcequotas", ""},
    {"LimitRange", "limitranges", ""},
    {"RuntimeClass", "runtimeclasses", "node.k8s.io"},
    {"PersistentVolumeClaim", "persistentvolumeclaims", ""},
    {"PersistentVolume", "persistentvolumes", ""},
    {"StorageClass", "storageclasses", "storage.k8s.io"},
    {"ResourceClaimTemplate", "resourceclaimtemplates", "resource.k8s.io"},
}};

inline const KindInfo& InfoOf(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

// Absent for the core kinds that we do not read. Any other group's kind may own pods, even if it
// is called "Node". An object without an `api_version` is taken at its name.
inline std::optional<Kind> FindKind(std::string_view api_version, std::string_view name) {
  const std::string_view group = GroupOf(api_version);
  if (name == "Event" && group == "events.k8s.io") return Kind::kEvent;
  for (std::size_t i = 0; i < kKindCount; ++i) {
    if (static_cast<Kind>(i) == Kind::kWorkload) continue;
    if (kKinds[i].name == name && (api_version.empty() || kKinds[i].group == group)) {
      return static_cast<Kind>(i);
    }
  }
  const bool may_own = group.empty() ? name == "ReplicationController" : group != "core";
  return may_own && !name.empty() ? std::optional(Kind::kWorkload) : std::nullopt;
}

}  // namespace xpuview::kube
