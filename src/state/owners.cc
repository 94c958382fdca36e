#include "state/owners.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::state {
namespace {

// Owners that put their name on the pods below them.
struct LabelledOwner {
  std::string_view below;  // The kinds that it may own, between spaces.
  std::string_view label;
  std::string_view api_version;
  std::string_view kind;
};

constexpr std::string_view kKubeflowJob = "training.kubeflow.org/job-name";
constexpr std::string_view kRayOwner = "ray.io/originated-from-cr-name";
constexpr std::string_view kRayOwnerKind = "ray.io/originated-from-crd";
constexpr std::string_view kJobSetUid = "jobset.sigs.k8s.io/jobset-uid";

constexpr auto kLabelledOwners = std::to_array<LabelledOwner>({
    {" Job ", "jobset.sigs.k8s.io/jobset-name", "jobset.x-k8s.io/v1alpha2", "JobSet"},
    {" Job ", kKubeflowJob, "kubeflow.org/v2beta1", "MPIJob"},
    {" Job RayCluster ", kRayOwner, "ray.io/v1", "RayJob"},
    {" StatefulSet Pod ", "leaderworkerset.sigs.k8s.io/name", "leaderworkerset.x-k8s.io/v1",
     "LeaderWorkerSet"},
    {" Deployment Revision Configuration Service ", "serving.kserve.io/inferenceservice",
     "serving.kserve.io/v1beta1", "InferenceService"},
    {" Deployment Revision Configuration ", "serving.knative.dev/service", "serving.knative.dev/v1",
     "Service"},
    {" Pod ", "sparkoperator.k8s.io/app-name", "sparkoperator.k8s.io/v1beta2", "SparkApplication"},
});

// The first that is set counts.
constexpr auto kKueueLabels = std::to_array<std::string_view>(
    {"kueue.x-k8s.io/local-queue-name", "kueue.x-k8s.io/queue-name"});
constexpr auto kKaiLabels = std::to_array<std::string_view>({"kai.scheduler/queue", "runai/queue"});
constexpr auto kVolcanoKeys =
    std::to_array<std::string_view>({"volcano.sh/queue-name", "scheduling.volcano.sh/queue-name"});
constexpr auto kGroupKeys = std::to_array<std::string_view>(
    {"scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name"});

template <typename Keys>
bool Has(const Keys& keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

template <typename Keys>
std::string_view FirstOf(const StringMap& map, const Keys& keys) {
  for (const std::string_view key : keys) {
    if (!map.Get(key).empty()) return map.Get(key);
  }
  return {};
}

// The owner of `owner`, which was not read, by the labels of a pod below both.
Owner InferOwner(const Owner& owner, const StringMap& labels) {
  std::string_view name = owner.name;
  if (owner.Is("apps", "ReplicaSet") && labels.Find(kTemplateHashLabel) &&
      ConsumeSuffix(name, labels.Get(kTemplateHashLabel)) && ConsumeSuffix(name, "-")) {
    return {"apps/v1", "Deployment", std::string(name)};
  }
  // Volcano's Job is not Kubernetes'.
  if (owner.kind == "Job" && !owner.Is("batch", "Job")) return {};
  for (const LabelledOwner& rule : kLabelledOwners) {
    if (!Contains(rule.below, ' ' + owner.kind + ' ') || labels.Get(rule.label).empty()) continue;
    Owner above{std::string(rule.api_version), std::string(rule.kind),
                std::string(labels.Get(rule.label))};
    if (rule.kind == "JobSet") above.uid = labels.Get(kJobSetUid);
    if (rule.label == kRayOwner && labels.Get(kRayOwnerKind) == "RayService") {
      above.kind = "RayService";
    }
    return above;
  }
  return {};
}

// Other pods are not always read, and the answer must not depend on that.
const Pod* FindOwningPod(const Cluster& cluster, const Meta& child, const Owner& owner) {
  const Pod* pod =
      owner.Is("", "Pod") ? cluster.FindPod(child.namespace_name, owner.name) : nullptr;
  if (pod == nullptr || !scheme::MayBeAcceleratorPod(*pod)) return nullptr;
  return owner.uid.empty() || pod->meta.uid.empty() || owner.uid == pod->meta.uid ? pod : nullptr;
}

}  // namespace

std::vector<Ancestor> AncestorsOf(const Cluster& cluster, const Meta& child, const Owner& first) {
  constexpr std::size_t kLongestChain = 16;
  std::vector<Ancestor> ancestors;
  // A static pod is owned by its node.
  for (Owner next = first; !next.name.empty() && !next.Is("", "Node");) {
    const bool is_cycle =
        std::any_of(ancestors.begin(), ancestors.end(), [&](const Ancestor& seen) {
          return seen.reference.name == next.name &&
                 seen.reference.Is(GroupOf(next.api_version), next.kind);
        });
    if (is_cycle || ancestors.size() == kLongestChain) break;
    Ancestor& ancestor = ancestors.emplace_back(Ancestor{
        next, cluster.FindOwner(child.namespace_name, next), FindOwningPod(cluster, child, next)});
    if (ancestor.workload != nullptr) {
      if (next.uid.empty()) ancestor.reference.uid = ancestor.workload->meta.uid;
      next = ancestor.workload->owner;
    } else {
      next = ancestor.pod != nullptr ? *ancestor.pod->owner : InferOwner(next, child.labels);
    }
    if (IsSchedule(ancestor.reference)) break;
  }
  return ancestors;
}

std::string_view PodGroupOf(const Pod& pod) { return FirstOf(pod.meta.annotations, kGroupKeys); }

const Workload* FindPodGroup(const Cluster& cluster, const Pod& pod) {
  const std::string_view name = PodGroupOf(pod);
  if (name.empty()) return nullptr;
  return cluster.FindOwner(pod.meta.namespace_name, {std::string(kVolcanoGroup) + "/v1beta1",
                                                     "PodGroup", std::string(name)});
}

// Kueue and KAI go by the highest owner that has their label.
Queue QueueOf(const Meta& child, const std::vector<Ancestor>& ancestors, const Workload* group) {
  const auto highest = [&](const auto& keys) {
    std::string_view name = FirstOf(child.labels, keys);
    for (const Ancestor& ancestor : ancestors) {
      if (ancestor.workload == nullptr || IsSchedule(ancestor.reference)) continue;
      if (const auto own = FirstOf(ancestor.workload->meta.labels, keys); !own.empty()) name = own;
    }
    return std::string(name);
  };
  if (std::string name = highest(kKueueLabels); !name.empty()) return {std::move(name), "kueue"};
  if (group != nullptr && !group->queue.empty()) return {group->queue, "volcano"};
  for (const StringMap* map : {&child.labels, &child.annotations}) {
    if (const auto name = FirstOf(*map, kVolcanoKeys); !name.empty()) {
      return {std::string(name), "volcano"};
    }
  }
  if (std::string name = highest(kKaiLabels); !name.empty()) return {std::move(name), "kai"};
  return {};
}

Coverage QueuesAmong(const std::vector<SharedRecord>& records) {
  std::set<std::string_view> present;
  std::set<std::string_view> expected;
  bool any_workload = false;
  for (const SharedRecord& record : records) {
    if (const auto* pod = std::get_if<Pod>(record.get())) {
      if (pod->owner->Is("batch", "Job")) expected.insert("batch");
      if (!PodGroupOf(*pod).empty()) expected.insert(kVolcanoGroup);
    } else if (const auto* workload = std::get_if<Workload>(record.get())) {
      any_workload = true;
      for (const auto& [group, kind] : kQueuedKinds) {
        if (workload->Is(group, kind)) present.insert(group);
      }
    }
    if (!FirstOf(MetaOf(*record).labels, kKueueLabels).empty()) expected.insert(kKueueGroup);
  }
  if (any_workload && present.empty()) return Coverage::kNone;
  return std::includes(present.begin(), present.end(), expected.begin(), expected.end())
             ? Coverage::kAll
             : Coverage::kPartial;
}

bool IsQueueAnnotation(std::string_view key) {
  return Has(kVolcanoKeys, key) || Has(kGroupKeys, key);
}

bool IsOwnerLabel(std::string_view key) {
  return key == kTemplateHashLabel || key == kJobSetUid || Has(kKueueLabels, key) ||
         Has(kKaiLabels, key) || Has(kVolcanoKeys, key) ||
         std::any_of(kLabelledOwners.begin(), kLabelledOwners.end(),
                     [&](const LabelledOwner& rule) { return rule.label == key; });
}

bool IsOwnerKindLabel(std::string_view key) { return key == kRayOwnerKind; }

}  // namespace xpuview::state
