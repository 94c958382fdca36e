// A pod's owners, and the queue that they name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "state/cluster.h"

namespace xpuview::state {

struct Ancestor {
  Owner reference;
  const Workload* workload = nullptr;  // Null when its own record was not read, and for a pod.
  const Pod* pod = nullptr;
};

// Upwards from `first`, the controller of `child`. Where an owner was not read, the child's labels
// may still name the next one, though not its UID.
std::vector<Ancestor> AncestorsOf(const Cluster& cluster, const Meta& child, const Owner& first);

// Whether it makes a new job for each run, and so is no job itself.
inline bool IsSchedule(const Owner& owner) { return owner.kind.ends_with("CronJob"); }

// The name of the pod's Volcano PodGroup; empty if it has none.
std::string_view PodGroupOf(const Pod& pod);
// Null when it was not read.
const Workload* FindPodGroup(const Cluster& cluster, const Pod& pod);

struct Queue {
  std::string name;    // Empty when nothing names one.
  std::string system;  // volcano, kueue or kai.
  bool operator==(const Queue&) const = default;
};
// `group` is the child's PodGroup, or null.
Queue QueueOf(const Meta& child, const std::vector<Ancestor>& ancestors, const Workload* group);

// The groups and kinds that show work which has no pods yet.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kQueuedKinds = {
    {{kKueueGroup, "Workload"}, {"batch", "Job"}, {kVolcanoGroup, "PodGroup"}}};

// How much of those kinds is among saved records. A file does not say what was asked for, but a pod
// may point to a kind that is missing.
Coverage QueuesAmong(const std::vector<SharedRecord>& records);

bool IsQueueAnnotation(std::string_view key);
// Whether the label's value is the name of an owner or a queue, or tells which kind it is.
bool IsOwnerLabel(std::string_view key);
bool IsOwnerKindLabel(std::string_view key);

// On arena's pods: the GPUs of the whole job, whose other pods may not exist yet.
inline constexpr std::string_view kJobRequestAnnotation = "requestGPUsOfJobOwner";

// On a pod or its job: a URL that is told when the job starts and ends.
inline constexpr std::string_view kWebhookMark = "xpuview/webhook";

inline constexpr std::string_view kTemplateHashLabel = "pod-template-hash";

}  // namespace xpuview::state
