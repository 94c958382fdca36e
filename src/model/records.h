// What is kept of each Kubernetes object. A list, a watch and a file all yield these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/shared.h"
#include "model/device_records.h"
#include "model/image.h"
#include "model/meta.h"
#include "model/resources.h"
#include "model/scheduling_records.h"
#include "model/selector.h"

namespace xpuview {

// A condition of a node that tells of trouble.
struct Trouble {
  std::string type;
  std::string status;
  std::string reason;
  std::string message;
  std::optional<Time> since;
  bool operator==(const Trouble&) const = default;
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
  Shared<std::vector<Trouble>> troubles;
  Shared<std::vector<Image>> images;  // Its own short list. Kept only where that is asked for.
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

// A DRA claim that a pod refers to.
struct PodClaim {
  std::string name;       // Empty until it has been made from its template.
  std::string container;  // If just one uses it.
  // The pod's requests that it serves in place of a device plugin.
  std::vector<std::string> resources;
  std::string template_name;  // Kept until the claim has been made.
  bool operator==(const PodClaim&) const = default;
};

struct Pod {
  Meta meta;
  Shared<Owner> owner;
  std::string node_name;  // Empty until the pod is bound.
  std::string phase;
  std::string ip;
  std::string host_ip;
  std::string priority_class;
  std::optional<Time> scheduled;
  std::optional<Time> started;  // On its node. Absent until it has one.
  std::optional<Time> ran;      // The first start of an app container, while it still shows that.
  std::optional<Time> ended;    // When the last of its containers did, once it has finished.
  std::optional<Time> deleted;  // When that was asked for.
  // Of one that has finished: when it stopped being ready, or was made to go.
  std::optional<Time> faltered;
  Shared<PodSummary> summary;
  bool initialized = false;  // Its init containers have all ended or, if sidecars, started.
  bool timed_out = false;
  bool disrupted = false;  // Evicted, preempted, or removed with its node.
  bool evicted = false;
  std::vector<PodClaim> claims;
  Shared<NodeChoice> nodes;       // Kept only until it is bound.
  Shared<Scheduling> scheduling;  // Kept only where that is asked for.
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

// Pods of one shape that a workload will create.
struct PodSet {
  std::int64_t count = 0;
  Resources requests;   // Of each,
  bool summed = false;  // or of all, which need not be alike. They are then unknown if empty.
  std::vector<Container> containers;
  std::vector<PodClaim> claims;
  StringMap annotations;
  NodeChoice nodes;

  // These are kept only with a pod's `scheduling`.
  std::string role;  // Its name among several, such as Worker.
  StringMap labels;
  Resources limits;
  std::string priority_class;
  std::string node_name;
  Shared<Scheduling> scheduling;
  bool operator==(const PodSet&) const = default;
};

inline constexpr std::string_view kKueueGroup = "kueue.x-k8s.io";
inline constexpr std::string_view kVolcanoGroup = "scheduling.volcano.sh";

// The words are stored in snapshots.
namespace progress {
inline constexpr std::string_view kActive = "active";
inline constexpr std::string_view kCompleted = "completed";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kTimedOut = "timedOut";
inline constexpr std::string_view kStopped = "stopped";
}  // namespace progress

inline bool RunsToAnEnd(std::string_view kind) {
  return (kind.ends_with("Job") && !kind.ends_with("CronJob")) || kind == "JobSet" ||
         kind == "SparkApplication" || kind == "Workflow";
}

// An object of any other kind: one that may own pods, or hold their place in a queue.
struct Workload {
  Meta meta;
  std::string api_version;
  std::string kind;
  Owner owner;
  std::string queue;  // As its spec names it.
  // What it will ask for once its queue lets it start. Empty for one that is not held back.
  std::vector<PodSet> queued;
  bool admitted = false;  // Its pods may be made, so without any it has most likely ended.
  bool paused = false;    // Taken out of its queue, so that its owner waits for nothing either.
  // Of a kind that runs to an end: one of `progress`, or empty while its controller has not said.
  std::string progress;

  // These are kept only with a pod's `scheduling`.
  std::vector<PodSet> templates;  // All that it is to run at once, if its kind tells.
  std::int64_t minimum = 0;       // The fewest pods that it starts with, if it is a gang.
  bool suspended = false;
  bool enqueued = false;    // Of a PodGroup: its queue has let it in.
  Shared<Setback> setback;  // What its queue says of why it has not started.

  bool Is(std::string_view group, std::string_view kind_name) const {
    return kind == kind_name && GroupOf(api_version) == group;
  }
  bool operator==(const Workload&) const = default;
};

// Kind and Record list the kinds in the same order.
enum class Kind : std::uint8_t {
  kNode,
  kPod,
  kConfigMap,
  kEvent,
  kResourceSlice,
  kResourceClaim,
  kDeviceClass,
  kDeviceTaintRule,
  kInventory,
  kWorkload,
  // From here on they are of scheduling_records.h.
  kQuota,
  kLimitRange,
  kRuntimeClass,
  kVolumeClaim,
  kVolume,
  kStorageClass,
  kClaimTemplate,
};
using Record = std::variant<Node, Pod, ConfigMap, Event, ResourceSlice, ResourceClaim, DeviceClass,
                            DeviceTaintRule, Inventory, Workload, Quota, LimitRange, RuntimeClass,
                            VolumeClaim, Volume, StorageClass, ClaimTemplate>;
inline constexpr std::size_t kKindCount = std::variant_size_v<Record>;

inline bool IsOfScheduling(Kind kind) { return kind > Kind::kWorkload; }
inline Kind KindOf(const Record& record) { return static_cast<Kind>(record.index()); }
inline const Meta& MetaOf(const Record& record) {
  return std::visit([](const auto& object) -> const Meta& { return object.meta; }, record);
}
inline Meta& MetaOf(Record& record) {
  return std::visit([](auto& object) -> Meta& { return object.meta; }, record);
}

}  // namespace xpuview
