// Resource groups, which docs/groups.md describes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "model/selector.h"

namespace xpuview {

// The words of both are part of the JSON interface.
enum class GroupPurpose : std::uint8_t { kTraining, kInference, kBoth };
inline constexpr std::array<std::string_view, 3> kPurposeNames = {"training", "inference", "both"};
enum class GroupOrigin : std::uint8_t { kSettings, kConfigMap, kPool, kDefault };
inline constexpr std::array<std::string_view, 4> kOriginNames = {"settings", "configmap", "pool",
                                                                 "default"};

inline std::string_view NameOf(GroupPurpose purpose) {
  return kPurposeNames[static_cast<std::size_t>(purpose)];
}
inline std::string_view NameOf(GroupOrigin origin) {
  return kOriginNames[static_cast<std::size_t>(origin)];
}
// In any case. Absent for any other word.
std::optional<GroupPurpose> ParsePurpose(std::string_view word);

// The group of the nodes that no other has.
inline constexpr std::string_view kDefaultGroup = "default";
inline constexpr std::string_view kPurposeLabel = "xpuview/purpose";
// Of warnings.
inline constexpr std::string_view kGroupsSource = "groups";
inline constexpr std::string_view kBadGroup = "bad-group";

// A setting that is absent or empty sets no limit.
struct ResourceGroup {
  std::string name;
  GroupOrigin origin = GroupOrigin::kSettings;
  Selector nodes;  // Empty for the default group, and for a pool.
  GroupPurpose purpose = GroupPurpose::kBoth;
  std::vector<std::string> tags;
  std::vector<std::string> namespaces;  // Those that may hold its cards.
  std::optional<double> cpu_limit;      // The permitted ratio of CPU limits to cores.
  std::optional<Time> run_timeout;
  std::optional<Time> idle_timeout;

  bool HasRules() const { return !namespaces.empty() || cpu_limit || run_timeout || idle_timeout; }
  bool operator==(const ResourceGroup&) const = default;
};

// Where groups are defined.
struct GroupSettings {
  std::vector<ResourceGroup> defined;  // If there are any, the ConfigMap does not count.
  std::string map_namespace = "kube-system";
  std::string map_name = "xpuview-groups";  // Empty for none.
  bool map_is_named = false;                // By the user, who then expects it to be read.
  std::string file;                         // The settings file, which a server reads again.

  bool IsItsMap(const Meta& meta) const {
    return meta.name == map_name && meta.namespace_name == map_namespace;
  }
};

// OKE alone names a node's pool in an annotation.
inline constexpr std::string_view kPoolAnnotation = "oci.oraclecloud.com/node-pool-id";
bool IsPoolLabel(std::string_view key);
// The node's pool at its cloud. Empty if it names none.
std::string_view CloudPoolOf(const Meta& node);

}  // namespace xpuview
