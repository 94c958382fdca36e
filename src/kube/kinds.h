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
}};

inline const KindInfo& InfoOf(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

// Absent for a kind that we do not read, such as another API group's "Node". An object without
// an `api_version` is taken at its name.
inline std::optional<Kind> FindKind(std::string_view api_version, std::string_view name) {
  const std::size_t slash = api_version.find('/');
  const std::string_view group = api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
  if (name == "Event" && group == "events.k8s.io") return Kind::kEvent;
  for (std::size_t i = 0; i < kKinds.size(); ++i) {
    if (kKinds[i].name == name && (api_version.empty() || kKinds[i].group == group)) {
      return static_cast<Kind>(i);
    }
  }
  return std::nullopt;
}

}  // namespace xpuview::kube
