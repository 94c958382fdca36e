#include "state/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/scheme.h"
#include "state/owners.h"

namespace xpuview::state {
namespace {

using kube::Query;
using Subject = Needs::Subject;
using Versions = std::initializer_list<const char*>;

// Past this many nodes, one list of all is cheaper than a request for each.
constexpr std::size_t kMostNamedNodes = 8;
// Anyone who can create a pod can name an owner of any kind.
constexpr std::size_t kMostOwnerKinds = 40;
const Versions kDraVersions = {"v1", "v1beta2", "v1beta1"};

// By group, kind and version. Kubernetes' Job is listed with the queues.
constexpr auto kMakersOfPods = std::to_array<std::array<const char*, 3>>({
    {"apps", "Deployment", "v1"},
    {"apps", "StatefulSet", "v1"},
    {"batch.volcano.sh", "Job", "v1alpha1"},
    {"kubeflow.org", "PyTorchJob", "v1"},
    {"jobset.x-k8s.io", "JobSet", "v1alpha2"},
    {"ray.io", "RayCluster", "v1"},
});

std::string FieldIs(std::string_view field, std::string_view value) {
  std::string term = fmt::format("{}=", field);
  for (const char c : value) {
    if (c == '\\' || c == ',' || c == '=') term += '\\';
    term += c;
  }
  return term;
}

// Empty, which selects all, for an empty value.
std::string FieldIsOrAll(std::string_view field, std::string_view value) {
  return value.empty() ? "" : FieldIs(field, value);
}

// An empty name stands for all of them.
std::vector<std::string> NamesOrAll(const std::vector<std::string>& names) {
  std::vector<std::string> unique;
  for (const std::string& name : names) AddUnique(unique, name);
  return unique.empty() || unique.size() > kMostNamedNodes ? std::vector<std::string>{""} : unique;
}

std::vector<Query> InVersions(Query query, Versions versions) {
  std::vector<Query> choices;
  for (const char* version : versions) {
    query.version = version;
    choices.push_back(query);
  }
  return choices;
}

// A group or version goes into a URL, and an owner's comes from a user.
bool IsApiName(std::string_view name) {
  return !name.starts_with('.') && std::all_of(name.begin(), name.end(), [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '.' || c == '-';
  });
}

class Planner {
 public:
  Planner(const Needs& needs, const std::string& home) : needs_(needs), home_(home) {}

  std::vector<Request> First() && {
    if (needs_.demand) {
      // Other nodes than those that were asked for may serve it.
      Nodes({}, "");
      Pods(UnfinishedPods(std::nullopt));
      QueuedWork();
      if (needs_.scheduling) Admission();
      if (needs_.setbacks) Setbacks();
    } else if (needs_.subject == Subject::kNodes) {
      // Which groups there are takes all nodes to tell.
      needs_.groups.empty() ? Nodes(needs_.names, needs_.selector.text()) : Nodes({}, "");
      if (needs_.holders) PodsOfNodes();
    } else {
      Pods({.kind = Kind::kPod,
            .namespace_name = needs_.namespace_name,
            .field_selector =
                needs_.names.size() == 1 ? FieldIs("metadata.name", needs_.names[0]) : "",
            .label_selector = needs_.selector.text()});
      if (ListsAllNodes()) Nodes({}, "");
      if (needs_.queued) QueuedWork();
    }
    GroupsMap();
    return std::move(requests_);
  }

  std::vector<Request> Further(const Cluster& cluster) && {
    if (!needs_.holders) return {};
    if (needs_.subject == Subject::kPods) {
      const std::vector<std::string> names = NodesOfSubjectPods(cluster);
      if (!ListsAllNodes() && !names.empty()) Nodes(names, "");
      Neighbours(cluster, names);
    }
    NodeDetails(cluster);
    Dra(cluster);
    if (needs_.jobs) Owners(cluster);
    if (needs_.demand || needs_.queued) OwnersOfQueuedWork(cluster);
    if (needs_.scheduling) Volumes(cluster);
    return std::move(requests_);
  }

 private:
  // A watch, or the whole cluster's pods, will come to need most nodes anyway.
  bool ListsAllNodes() const {
    return needs_.follow || needs_.lone_claims || needs_.namespace_name.empty() ||
           !needs_.groups.empty();
  }

  bool IsSubject(const Pod& pod) const {
    return needs_.subject == Subject::kNodes || needs_.AdmitsPod(pod.meta);
  }

  // A user who may not list all namespaces gets their own.
  std::vector<Query> OrAtHome(std::vector<Query> choices) const {
    if (needs_.serving) return choices;
    for (Query query : std::vector(choices)) {
      if (!query.namespace_name.empty()) continue;
      query.namespace_name = home_;
      choices.push_back(std::move(query));
    }
    return choices;
  }

  // On one node, or anywhere.
  Query UnfinishedPods(const std::optional<std::string>& node) const {
    const std::string place = node ? FieldIs("spec.nodeName", *node) + ',' : "";
    return {.kind = Kind::kPod,
            .field_selector =
                needs_.finished ? "" : place + "status.phase!=Succeeded,status.phase!=Failed"};
  }

  void Pods(const Query& query) {
    requests_.push_back({OrAtHome({query}), "what is held and free is unknown"});
  }

  void Slices(std::string selector) {
    requests_.push_back(
        {InVersions({.kind = Kind::kResourceSlice, .field_selector = std::move(selector)},
                    kDraVersions),
         "cards under DRA, if any, are not seen"});
  }

  void Nodes(const std::vector<std::string>& names, const std::string& labels) {
    for (const std::string& name : NamesOrAll(names)) {
      requests_.push_back({{{.kind = Kind::kNode,
                             .field_selector = FieldIsOrAll("metadata.name", name),
                             .label_selector = labels}},
                           "totals, models and shares are unknown"});
      Slices(FieldIsOrAll("spec.nodeName", name));
      // A slice can also name its node in a selector, or device by device.
      if (!name.empty()) Slices("spec.nodeName=");
      if (!needs_.events) continue;
      const std::string subject = name.empty() ? "" : ',' + FieldIs("involvedObject.name", name);
      requests_.push_back(
          {{{.kind = Kind::kEvent, .field_selector = "involvedObject.kind=Node" + subject}},
           "events are unknown"});
    }
  }

  // A server asks even beside a settings file with groups, which may come to have none.
  void GroupsMap() {
    const GroupSettings& groups = needs_.catalog.groups;
    if (needs_.group_use == Needs::GroupUse::kNone || groups.map_name.empty() ||
        (!groups.defined.empty() && !needs_.serving)) {
      return;
    }
    requests_.push_back({{{.kind = Kind::kConfigMap,
                           .namespace_name = groups.map_namespace,
                           .field_selector = FieldIs("metadata.name", groups.map_name)}},
                         fmt::format("the groups that ConfigMap {}/{} defines, if any, are unknown",
                                     groups.map_namespace, groups.map_name),
                         std::string(kGroupsSource),
                         Purpose::kGroups});
  }

  void PodsOfNodes() {
    const std::vector<std::string> names = NamesOrAll(needs_.names);
    if (names.front().empty()) return Pods(UnfinishedPods(std::nullopt));
    for (const std::string& name : names) Pods(UnfinishedPods(name));
    Pods(UnfinishedPods(""));  // Unbound pods can already have a reservation there.
  }

  std::vector<Query> Workloads(std::string_view group, std::string_view kind,
                               Versions versions) const {
    return OrAtHome(InVersions({.kind = Kind::kWorkload,
                                .namespace_name = needs_.namespace_name,
                                .workload_group = std::string(group),
                                .workload_kind = std::string(kind)},
                               versions));
  }

  // Work that a queue holds back often has no pods yet.
  void QueuedWork() {
    for (std::vector<Query> choices : {Workloads("batch", "Job", {"v1"}),
                                       Workloads(kKueueGroup, "Workload", {"v1beta2", "v1beta1"}),
                                       Workloads(kVolcanoGroup, "PodGroup", {"v1beta1"})}) {
      requests_.push_back({std::move(choices),
                           "work that waits in a queue, if any, is not all seen",
                           std::string(kQueuesSource)});
    }
  }

  // Of the namespace that `fit` or `why` is about.
  void OfAsked(std::vector<Query> choices, std::string lost, Purpose purpose = Purpose::kAnswer) {
    for (Query& query : choices) query.namespace_name = needs_.asked_namespace;
    requests_.push_back(
        {OrAtHome(std::move(choices)), std::move(lost), std::string(kSchedulingSource), purpose});
  }

  // Only a pod that names one has need of it, and its answer then says what is unknown.
  void OfCluster(Kind kind) {
    requests_.push_back({{{.kind = kind}}, "", std::string(kSchedulingSource)});
  }

  void Admission() {
    OfAsked({{.kind = Kind::kQuota}}, "quotas are not weighed");
    OfAsked({{.kind = Kind::kLimitRange}}, "default requests are not added");
    OfAsked({{.kind = Kind::kVolumeClaim}}, "");
    OfCluster(Kind::kRuntimeClass);
  }

  void Volumes(const Cluster& cluster) {
    if (cluster.AllIn<VolumeClaim>("").empty()) return;
    OfCluster(Kind::kVolume);
    OfCluster(Kind::kStorageClass);
  }

  void Setbacks() {
    for (const char* selector : {"type=Warning,involvedObject.kind!=Node", "reason=Pulling",
                                 "type=Normal,involvedObject.kind=PodGroup"}) {
      OfAsked({{.kind = Kind::kEvent, .field_selector = selector}},
              "the events of pods are unknown", Purpose::kDetail);
    }
    if (needs_.finished) return;
    OfAsked({{.kind = Kind::kPod, .field_selector = "status.phase!=Pending,status.phase!=Running"}},
            "pods that have ended are not seen", Purpose::kDetail);
    // Work that has yet to make its first pod is no pod's owner.
    for (const auto& [group, kind, version] : kMakersOfPods) {
      OfAsked(InVersions({.kind = Kind::kWorkload, .workload_group = group, .workload_kind = kind},
                         {version}),
              "", Purpose::kMakers);
    }
  }

  // Stops counting once there are too many to ask for by name.
  std::vector<std::string> NodesOfSubjectPods(const Cluster& cluster) const {
    std::vector<std::string> names;
    for (const Pod* pod : cluster.pods()) {
      if (IsSubject(*pod) && scheme::IsAcceleratorPod(*pod, cluster.facts())) {
        AddUnique(names, cluster.NodeOf(*pod));
      }
      if (names.size() > kMostNamedNodes) break;
    }
    return names;
  }

  // The other pods on the shared cards of those that were selected.
  void Neighbours(const Cluster& cluster, const std::vector<std::string>& names) {
    const bool narrowed =
        !needs_.namespace_name.empty() || !needs_.selector.empty() || needs_.names.size() == 1;
    if (!narrowed || !AnyNode(cluster, scheme::DependsOnNeighbours) ||
        (names.empty() && !needs_.follow)) {
      return;
    }
    for (const std::string& node : NamesOrAll(needs_.follow ? std::vector<std::string>() : names)) {
      requests_.push_back(
          {OrAtHome({UnfinishedPods(node.empty() ? std::nullopt : std::optional(node))}),
           "a share is smaller than shown if others oversubscribe its card", "",
           Purpose::kNeighbours});
    }
  }

  template <typename Matches>
  static bool AnyNode(const Cluster& cluster, const Matches& matches) {
    return std::any_of(cluster.nodes().begin(), cluster.nodes().end(),
                       [&](const auto& entry) { return matches(*entry); });
  }

  // A pod's share seldom depends on these, so `pods` does not warn of them.
  void Detail(Query query, std::string_view lost) {
    requests_.push_back(
        {{std::move(query)}, std::string(needs_.subject == Subject::kNodes ? lost : "")});
  }

  void NodeDetails(const Cluster& cluster) {
    const auto any = [&](bool (*reads)(const Node&)) {
      return AnyNode(cluster, [&](const NodeIndex& index) {
        return index.node != nullptr && reads(*index.node);
      });
    };
    const auto config_maps = [](std::string_view labels) {
      return Query{.kind = Kind::kConfigMap,
                   .namespace_name = std::string(scheme::kConfigMapNamespace),
                   .label_selector = std::string(labels)};
    };
    if (needs_.subject == Subject::kNodes && any(scheme::ReadsTopology)) {
      Detail(config_maps(scheme::kTopologySelector), "the links of topology nodes are unknown");
    }
    if (any(scheme::ReadsDeviceInfo)) {
      Detail(config_maps(scheme::kDeviceInfoSelector),
             "which Ascend chips are unhealthy is unknown, and how many is as the kubelet says");
    }
    if (AnyNode(cluster, scheme::ReadsInventory)) {
      Detail({.kind = Kind::kInventory, .version = "v1alpha1"},
             "Koordinator's unhealthy cards, if any, are not seen");
    }
  }

  void Dra(const Cluster& cluster) {
    const auto has_devices = [](const NodeIndex& index) { return !index.device_pools.empty(); };
    const bool any_devices = AnyNode(cluster, has_devices) || has_devices(cluster.unattached());
    const std::vector<const Pod*>& pods = cluster.pods();
    if (!any_devices &&
        std::all_of(pods.begin(), pods.end(), [](const Pod* pod) { return pod->claims.empty(); })) {
      return;
    }
    const bool of_nodes = needs_.subject == Subject::kNodes;
    requests_.push_back({OrAtHome(InVersions({.kind = Kind::kResourceClaim}, kDraVersions)),
                         "what is held under DRA is unknown"});
    requests_.push_back(
        {InVersions({.kind = Kind::kDeviceClass}, kDraVersions),
         needs_.demand ? "what pods wait for under DRA is told by the names of classes alone" : "",
         std::string(kQueuesSource)});
    if (needs_.scheduling) OfAsked(InVersions({.kind = Kind::kClaimTemplate}, kDraVersions), "");
    if (any_devices && of_nodes) {
      requests_.push_back(
          {InVersions({.kind = Kind::kDeviceTaintRule}, {"v1", "v1beta2", "v1alpha3"}),
           "cards that a DeviceTaintRule takes out of service, if any, count as healthy"});
    }
    // A pool may have slices on other nodes than those that were asked for.
    const bool by_name = of_nodes ? !NamesOrAll(needs_.names).front().empty() : !ListsAllNodes();
    if (by_name && AnyNode(cluster, [](const NodeIndex& index) {
          return std::any_of(index.device_pools.begin(), index.device_pools.end(),
                             [](const scheme::DevicePool* pool) { return !pool->IsComplete(); });
        })) {
      Slices("");
    }
  }

  void OwnerKind(const Owner& owner, std::string_view lost) {
    const std::string_view group = GroupOf(owner.api_version);
    const std::string version(WithoutDomain(owner.api_version));
    // Of the core kinds, Secrets above all are never listed.
    const bool may_own = !group.empty() || owner.kind == "ReplicationController";
    if (!may_own || IsSchedule(owner) || version.empty() || owner.kind.empty() ||
        !IsApiName(group) || !IsApiName(version) || !IsApiName(owner.kind)) {
      return;
    }
    Request request{Workloads(group, owner.kind, {version.c_str()}), std::string(lost),
                    std::string(kOwnersSource), Purpose::kDetail};
    for (Query& query : request.choices) {
      query.metadata_only = !needs_.serving || !RunsToAnEnd(owner.kind);
    }
    const auto repeats = [&](const Request& known) { return request.Repeats(known); };
    if (owner_kinds_ < kMostOwnerKinds &&
        std::none_of(requests_.begin(), requests_.end(), repeats)) {
      ++owner_kinds_;
      requests_.push_back(std::move(request));
    }
  }

  void Follow(const Cluster& cluster, const Meta& child, const Owner& owner,
              std::string_view lost) {
    for (const Ancestor& ancestor : AncestorsOf(cluster, child, owner)) {
      if (ancestor.workload == nullptr) OwnerKind(ancestor.reference, lost);
    }
  }

  // A Kueue Workload may speak for an owner several levels above a Job or a PodGroup.
  void OwnersOfQueuedWork(const Cluster& cluster) {
    const std::vector<const Workload*>& all = cluster.workloads();
    const auto is_kueues = [](const Workload* one) { return one->Is(kKueueGroup, "Workload"); };
    if (std::none_of(all.begin(), all.end(), is_kueues)) return;
    for (const Workload* workload : all) {
      if (!workload->queued.empty() && !is_kueues(workload)) {
        Follow(cluster, workload->meta, workload->owner, "");
      }
    }
  }

  void Owners(const Cluster& cluster) {
    bool any_group = false;
    for (const Pod* pod : cluster.pods()) {
      if (!IsSubject(*pod)) continue;
      Follow(cluster, pod->meta, *pod->owner,
             "jobs are told from their pods' labels, which may stop short of the top");
      any_group |= !PodGroupOf(*pod).empty();
    }
    if (any_group) {
      requests_.push_back({Workloads(kVolcanoGroup, "PodGroup", {"v1beta1"}),
                           "Volcano's queues are told from their pods alone",
                           std::string(kOwnersSource), Purpose::kDetail});
    }
  }

  const Needs& needs_;
  const std::string& home_;
  std::vector<Request> requests_;
  std::size_t owner_kinds_ = 0;
};

// All that the planner looks for in one record.
std::string SortOf(const Record& record, const Cluster& cluster) {
  std::string sort = std::to_string(record.index());
  const auto add_owners = [&](const Meta& child, const Owner& first) {
    for (const Ancestor& above : AncestorsOf(cluster, child, first)) {
      sort += fmt::format(" {}/{}", above.reference.api_version, above.reference.kind);
    }
  };
  if (const auto* pod = std::get_if<Pod>(&record)) {
    sort += fmt::format(" {} {}", pod->claims.empty(), PodGroupOf(*pod).empty());
    add_owners(pod->meta, *pod->owner);
  } else if (const auto* workload = std::get_if<Workload>(&record)) {
    sort += fmt::format(" {} {}", workload->kind, workload->queued.empty());
    add_owners(workload->meta, workload->owner);
  } else if (const auto* node = std::get_if<Node>(&record)) {
    sort += fmt::format(" {} {} {}", scheme::ReadsTopology(*node), scheme::ReadsDeviceInfo(*node),
                        scheme::ReadsInventory({.node = node}));
  } else if (const auto* slice = std::get_if<ResourceSlice>(&record)) {
    sort += fmt::format(" {} {}", slice->driver, slice->devices.empty());
  }
  return sort;
}

}  // namespace

bool Novelty::AnyAmong(const std::vector<Change>& changes, const Cluster& cluster) {
  constexpr std::size_t kMostSorts = 4096;
  const std::size_t known = sorts_.size();
  for (const Change& change : changes) {
    if (!change.deleted && sorts_.size() < kMostSorts) {
      sorts_.insert(SortOf(*change.record, cluster));
    }
  }
  return sorts_.size() > known;
}

bool Concerns(const Warning& warning, const Needs& needs) {
  if (warning.source == "events") return needs.events;
  if (warning.source == kGroupsSource) {
    return needs.group_use == Needs::GroupUse::kNeeded ||
           (needs.group_use == Needs::GroupUse::kShown &&
            (warning.code == kBadGroup || needs.catalog.groups.map_is_named));
  }
  if (warning.source == kSchedulingSource) return needs.scheduling;
  if (warning.source == kOwnersSource) return needs.jobs;
  return warning.source != kQueuesSource || needs.demand || needs.queued;
}

bool Request::Repeats(const Request& other) const {
  if (query().kind != Kind::kWorkload) return query() == other.query() && purpose == other.purpose;
  return query().workload_kind == other.query().workload_kind &&
         query().Group() == other.query().Group() &&
         (purpose == Purpose::kMakers) == (other.purpose == Purpose::kMakers);
}

std::vector<Request> FirstRequests(const Needs& needs, const std::string& home) {
  return Planner(needs, home).First();
}

std::vector<Request> FurtherRequests(const Cluster& cluster, const Needs& needs,
                                     const std::string& home) {
  return Planner(needs, home).Further(cluster);
}

}  // namespace xpuview::state
