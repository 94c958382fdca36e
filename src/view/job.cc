#include "view/job.h"

namespace xpuview::view {

Job JobOf(const state::Cluster& cluster, const Pod& pod) {
  const std::vector<state::Ancestor> ancestors = AncestorsOf(cluster, pod.meta, *pod.owner);
  Job job{.owner = {"v1", "Pod", pod.meta.name, pod.meta.uid},
          .confirmed = true,
          .queue = QueueOf(pod.meta, ancestors, FindPodGroup(cluster, pod))};
  for (const state::Ancestor& ancestor : ancestors) {
    if (state::IsSchedule(ancestor.reference)) {
      job.schedule = ancestor.reference.name;
    } else {
      job.owner = ancestor.reference;
      job.confirmed = ancestor.workload != nullptr || ancestor.pod != nullptr;
    }
  }
  job.queue_known =
      !job.queue.name.empty() ||
      (job.confirmed && (state::PodGroupOf(pod).empty() || FindPodGroup(cluster, pod) != nullptr));
  return job;
}

}  // namespace xpuview::view
