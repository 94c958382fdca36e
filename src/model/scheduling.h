// What bears on where a pod may go, beside its requests and its choice of nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "model/selector.h"

namespace xpuview {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";
inline constexpr std::string_view kDefaultScheduler = "default-scheduler";
// On a JobSet: each of its Jobs has a zone, a rack or the like to itself.
inline constexpr std::string_view kExclusiveTopologyAnnotation =
    "alpha.jobset.sigs.k8s.io/exclusive-topology";

struct Toleration {
  std::string key;  // Empty for all.
  std::string op;   // Equal if empty.
  std::string value;
  std::string effect;  // Empty for all.

  bool Tolerates(const Taint& taint) const;
  bool operator==(const Toleration&) const = default;
};

struct HostPort {
  std::int64_t port = 0;
  std::string protocol;
  std::string address;  // Empty for all of the node's.

  bool ClashesWith(const HostPort& other) const;
  bool operator==(const HostPort&) const = default;
};

// A term of required anti-affinity: no such pod may be on a node with the same value of that label.
struct Avoidance {
  std::string topology_key;
  std::vector<LabelRule> labels;
  // With neither of these, it is of its own pod's namespace.
  std::vector<std::string> namespaces;
  bool selects_namespaces = false;
  std::vector<LabelRule> namespace_labels;

  // Absent if that takes other labels of the namespace than its name.
  std::optional<bool> Covers(const Meta& pod, std::string_view own_namespace) const;
  bool operator==(const Avoidance&) const = default;
};

// What a pod's status says of why it has not started: the scheduler's word while it has no node,
// and then the kubelet's.
struct Setback {
  std::string reason;
  std::string message;
  std::string image;  // Of the container that waits.
  std::optional<Time> since;
  bool operator==(const Setback&) const = default;
};

// Constraints of which only the presence is kept. The words are stored in snapshots.
namespace constraint {
inline constexpr std::string_view kSpread = "spread";
inline constexpr std::string_view kPodAffinity = "podAffinity";
inline constexpr std::string_view kNewVolume = "newVolume";
inline constexpr std::string_view kExclusiveTopology = "exclusiveTopology";
inline constexpr std::string_view kNetworkTopology = "networkTopology";
}  // namespace constraint

struct Scheduling {
  std::vector<HostPort> ports;
  std::vector<Avoidance> avoids;
  Setback setback;

  // The rest is kept only until the pod is bound.
  std::vector<Toleration> tolerations;
  std::vector<std::string> volume_claims;
  std::vector<std::string> gates;
  std::vector<std::string> others;  // Of `constraint`.
  std::string scheduler;            // Empty for the default one.
  std::string runtime_class;
  std::optional<std::int64_t> priority;  // The API server sets it, so a template has none.
  std::string nominated_node;
  bool has_deadline = false;

  bool Tolerates(const Taint& taint) const;
  bool operator==(const Scheduling&) const = default;
};

}  // namespace xpuview
