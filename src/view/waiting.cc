#include "view/waiting.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "state/owners.h"
#include "view/job.h"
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
          .claims = set.claims,
          .nodes = set.nodes,
          .requests = set.requests,
          .containers = set.containers};
  return {.pod = std::move(pod),
          .count = set.count,
          .queued = true,
          .copies = set.count,
          .workload = &workload};
}

// What a PodGroup's members that do not exist yet will request. It is divided among as many of them
// as it can be, since a scheme may multiply one request by another. The others may be launchers.
Waiter RestOfGroup(const Workload& group, const PodSet& set,
                   const std::vector<const Pod*>& members) {
  Waiter rest = WaiterOf(group, set);
  rest.summed = true;
  rest.unknown = set.requests.empty();
  rest.count -= static_cast<std::int64_t>(members.size());
  std::int64_t divisor = 0;
  std::map<std::string, std::optional<std::int64_t>> amounts;
  for (const auto& [name, amount] : set.requests) {
    if (!Contains(name, "/")) continue;
    std::optional<std::int64_t>& left = amounts[name] = amount.Whole();
    for (const Pod* member : members) {
      const std::optional<std::int64_t> own = member->requests.Get(name).Whole();
      left = left && own ? std::optional(std::max<std::int64_t>(0, *left - *own)) : std::nullopt;
    }
    divisor = std::gcd(divisor, left.value_or(1));
  }
  constexpr std::int64_t kMostMembers = 100'000;
  rest.copies = std::clamp<std::int64_t>(std::min(rest.count, divisor), 1, kMostMembers);
  while (divisor % rest.copies != 0) --rest.copies;
  rest.pod.requests = {};
  for (const auto& [name, left] : amounts) {
    rest.pod.requests.Set(name, left ? Quantity(*left / rest.copies) : Quantity::Unknown());
  }
  return rest;
}

// The pods that exist, by the key of what has queued them.
struct Existing {
  std::map<std::string, std::vector<const Pod*>> members;  // Of PodGroups.
  std::map<std::string, std::int64_t> pending;             // Below an owner, and asking for cards.
};

void AddQueued(const Workload& workload, Existing& existing, const state::Cluster& cluster,
               std::vector<Waiter>& waiters) {
  if (workload.meta.unreadable) {
    waiters.push_back(WaiterOf(workload, {}));
    waiters.back().unknown = true;
    return;
  }
  if (workload.admitted && existing.members[KeyOf(workload)].empty()) return;
  for (const PodSet& set : workload.queued) {
    Waiter waiter = set.summed ? RestOfGroup(workload, set, existing.members[KeyOf(workload)])
                               : WaiterOf(workload, set);
    if (!waiter.unknown && !scheme::IsAcceleratorPod(waiter.pod, cluster.facts())) continue;
    if (!set.summed) {
      std::int64_t& pending = existing.pending[SubjectOf(workload)];
      const std::int64_t shown = std::min(pending, waiter.count);
      pending -= shown;
      waiter.copies = waiter.count -= shown;
    }
    if (waiter.count > 0) waiters.push_back(std::move(waiter));
  }
}

Existing AddPending(const state::Cluster& cluster, std::vector<Waiter>& waiters,
                    std::vector<Warning>& warnings) {
  Existing existing;
  for (const Pod* pod : cluster.pods()) {
    if (pod->Finished() || pod->meta.deleting) continue;
    if (const Workload* group = FindPodGroup(cluster, *pod)) {
      existing.members[KeyOf(*group)].push_back(pod);
    }
    if (!cluster.NodeOf(*pod).empty() || scheme::IsPlaceholderPod(*pod) ||
        (!pod->meta.unreadable && !scheme::IsAcceleratorPod(*pod, cluster.facts()))) {
      continue;
    }
    for (const state::Ancestor& ancestor : AncestorsOf(cluster, pod->meta, *pod->owner)) {
      ++existing.pending[KeyOf(pod->meta, ancestor.reference)];
    }
    // The nodes have warned of one that is unreadable.
    if (!pod->meta.unreadable) WarnOfFlaw("pod", pod->meta, warnings);
    waiters.push_back({.pod = *pod, .unknown = pod->meta.unreadable});
  }
  return existing;
}

}  // namespace

Owner JobOf(const state::Cluster& cluster, const Waiter& waiter) {
  if (waiter.workload == nullptr) return JobOf(cluster, waiter.pod).owner;
  const Workload& workload = *waiter.workload;
  Owner owner{workload.api_version, workload.kind, workload.meta.name, workload.meta.uid};
  for (const state::Ancestor& above : AncestorsOf(cluster, workload.meta, workload.owner)) {
    if (!state::IsSchedule(above.reference)) owner = above.reference;
  }
  return owner;
}

std::string QueueOf(const state::Cluster& cluster, const Workload& queued) {
  // As for its pods to come: Kueue's label, else the word of a spec, else KAI's label.
  return QueueOf(queued.meta, AncestorsOf(cluster, queued.meta, queued.owner), &queued).name;
}

bool CanBeRecorded(const Waiter& queued, const Owner& job) {
  return !queued.unknown && !job.uid.empty();
}

std::vector<Waiter> Waiters(const state::Cluster& cluster, std::vector<Warning>& warnings) {
  std::vector<Waiter> waiters;
  Existing existing = AddPending(cluster, waiters, warnings);

  // Kueue's record is the fullest, and a PodGroup's the barest.
  Keys counted;
  for (const auto& [group, kind] : state::kQueuedKinds) {
    Keys subjects;
    for (const Workload* workload : cluster.workloads()) {
      if (!workload->Is(group, kind) || workload->meta.deleting) continue;
      if (workload->queued.empty() && !workload->paused && !workload->meta.unreadable) continue;
      WarnOfFlaw(kind, workload->meta, warnings);
      const std::vector<state::Ancestor> above =
          AncestorsOf(cluster, workload->meta, workload->owner);
      if (workload->owner.Is("", "Pod") || counted.contains(KeyOf(*workload)) ||
          std::any_of(above.begin(), above.end(), [&](const state::Ancestor& ancestor) {
            // A TrainJob's JobSet has its name.
            const Owner train_job{"trainer.kubeflow.org/v1alpha1", "TrainJob",
                                  ancestor.reference.name};
            return counted.contains(KeyOf(workload->meta, ancestor.reference)) ||
                   (ancestor.workload == nullptr && ancestor.reference.kind == "JobSet" &&
                    counted.contains(KeyOf(workload->meta, train_job)));
          })) {
        continue;
      }
      subjects.insert(SubjectOf(*workload));
      AddQueued(*workload, existing, cluster, waiters);
    }
    counted.merge(subjects);
  }
  return waiters;
}

}  // namespace xpuview::view
