// What is kept of each Kubernetes object. A list, a watch and a file all yield these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/string_map.h"
#include "base/time.h"
#include "model/resources.h"

namespace xpuview {

struct Meta {
  std::string name;
  std::string namespace_name;
  std::string uid;
  std::string version;  // The resourceVersion.
  std::optional<Time> created;
  bool deleting = false;
  StringMap labels;
  StringMap annotations;  // Only those that a scheme reads.

  // The first thing in the object that could not be read; empty when all could.
  std::string flaw;
  // A flaw leaves all of the object's amounts in doubt, not just one.
  bool unreadable = false;

  // namespace/name, or the name alone. Unique within a kind, and in the API server's order.
  std::string Key() const { return namespace_name.empty() ? name : namespace_name + '/' + name; }
  bool operator==(const Meta&) const = default;
};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  bool operator==(const Taint&) const = default;
};

struct Node {
  Meta meta;
  std::optional<bool> ready;  // Absent when the node has no Ready condition.
  bool cordoned = false;
  std::vector<Taint> taints;
  std::string first_address;
  std::string internal_ip;
  std::string kubelet_version;
  Resources capacity;
  Resources allocatable;
  bool operator==(const Node&) const = default;
};

enum class ContainerRole : std::uint8_t { kInit, kSidecar, kApp };

struct Container {
  std::string name;
  ContainerRole role = ContainerRole::kApp;
  Resources extended;  // Its requests of extended resources.
  bool operator==(const Container&) const = default;
};

// The READY, STATUS and RESTARTS of `kubectl get pods`.
struct PodSummary {
  std::string status;
  std::int64_t ready = 0;
  std::int64_t containers = 0;
  std::int64_t restarts = 0;
  std::optional<Time> last_restart;
  bool operator==(const PodSummary&) const = default;
};

struct Pod {
  Meta meta;
  std::string node_name;  // Empty until the pod is bound.
  std::string phase;
  std::string ip;
  PodSummary summary;
  bool initialized = false;  // Its init containers have all ended or, if sidecars, started.
  bool has_claims = false;   // It refers to DRA claims.
  // For the whole pod, as the scheduler adds them up.
  Resources requests;
  Resources limits;
  // Init containers first. Empty unless the pod requests an extended resource.
  std::vector<Container> containers;

  bool Finished() const { return phase == "Succeeded" || phase == "Failed"; }
  bool operator==(const Pod&) const = default;
};

struct ConfigMap {
  Meta meta;
  StringMap data;
  bool operator==(const ConfigMap&) const = default;
};

struct Event {
  Meta meta;
  std::string subject_kind;
  std::string subject_name;
  std::string subject_uid;
  std::string type;
  std::string reason;
  std::string message;
  std::string source;
  std::optional<Time> first_seen;
  std::optional<Time> last_seen;
  std::int64_t count = 1;
  bool operator==(const Event&) const = default;
};

// A DRA driver's announcement of devices.
struct ResourceSlice {
  Meta meta;
  std::string driver;
  std::string node_name;
  bool operator==(const ResourceSlice&) const = default;
};

// Kind and Record list the kinds in the same order.
enum class Kind : std::uint8_t { kNode, kPod, kConfigMap, kEvent, kResourceSlice };
using Record = std::variant<Node, Pod, ConfigMap, Event, ResourceSlice>;
inline constexpr std::size_t kKindCount = std::variant_size_v<Record>;

inline Kind KindOf(const Record& record) { return static_cast<Kind>(record.index()); }
inline const Meta& MetaOf(const Record& record) {
  return std::visit([](const auto& object) -> const Meta& { return object.meta; }, record);
}

}  // namespace xpuview
