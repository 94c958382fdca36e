#include "view/waiting.h"

#include <algorithm>
#include <set>

#include "scheme/scheme.h"
#include "state/owners.h"
#include "view/nodes.h"

namespace xpuview::view {
namespace {

using Keys = std::set<std::string>;

std::string KeyOf(const Meta& child, const Owner& owner) {
  return state::WorkloadKey(owner.api_version, owner.kind, child.namespace_name, owner.name);
}

std::string KeyOf(const Workload& workload) {
  return KeyOf(workload.meta, {workload.api_version, workload.kind, workload.meta.name});
}

// A Job stands for itself, and a Workload or a PodGroup for its owner.
std::string SubjectOf(const Workload& workload) {
  return workload.Is("batch", "Job") || workload.owner.name.empty()
             ? KeyOf(workload)
             : KeyOf(workload.meta, workload.owner);
}

Waiter WaiterOf(const Workload& workload, const PodSet& set) {
  Pod pod{.meta = {.name = workload.meta.name,
                   .namespace_name = workload.meta.namespace_name,
                   .created = workload.meta.created,
                   .annotations = set.annotations},
          .phase = "Pending",
          .nodes = set.nodes,
          .requests = set.requests,
          .containers = {{.extended = set.requests}}};
  return {std::move(pod), set.count, /*queued=*/true};
}

}  // namespace

std::vector<Waiter> Waiters(const state::Cluster& cluster, std::vector<Warning>& warnings) {
  std::vector<Waiter> waiters;
  Keys shown_by_pods;
  for (const Pod* pod : cluster.pods()) {
    if (pod->Finished() || pod->meta.deleting) continue;
    if (const Workload* group = FindPodGroup(cluster, *pod)) shown_by_pods.insert(KeyOf(*group));
    if (!cluster.NodeOf(*pod).empty()) continue;
    for (const state::Ancestor& ancestor : AncestorsOf(cluster, pod->meta, pod->owner)) {
      shown_by_pods.insert(KeyOf(pod->meta, ancestor.reference));
    }
    if (!pod->meta.unreadable && !scheme::IsPlaceholderPod(*pod) &&
        scheme::IsAcceleratorPod(*pod, cluster.facts())) {
      WarnOfFlaw("pod", pod->meta, warnings);
      waiters.push_back({*pod});
    }
  }

  // Kueue's record is the fullest, and a PodGroup's the barest.
  Keys counted;
  for (const std::string_view kind : {"Workload", "Job", "PodGroup"}) {
    Keys subjects;
    for (const Workload* workload : cluster.workloads()) {
      if (workload->kind != kind || workload->meta.deleting) continue;
      if (!workload->queued.empty() || workload->meta.unreadable)
        WarnOfFlaw(kind, workload->meta, warnings);
      if (workload->queued.empty() || workload->owner.Is("", "Pod") ||
          shown_by_pods.contains(KeyOf(*workload)) ||
          shown_by_pods.contains(SubjectOf(*workload))) {
        continue;
      }
      const std::vector<state::Ancestor> above =
          AncestorsOf(cluster, workload->meta, workload->owner);
      if (counted.contains(KeyOf(*workload)) ||
          std::any_of(above.begin(), above.end(), [&](const state::Ancestor& ancestor) {
            return counted.contains(KeyOf(workload->meta, ancestor.reference));
          })) {
        continue;
      }
      subjects.insert(SubjectOf(*workload));
      for (const PodSet& set : workload->queued) waiters.push_back(WaiterOf(*workload, set));
    }
    counted.merge(subjects);
  }
  return waiters;
}

}  // namespace xpuview::view
