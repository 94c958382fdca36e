// Replaces whatever in a record could say whose cluster it is, and keeps what the figures rest on.
#include <algorithm>
#include <deque>
#include <set>

#include "base/text.h"
#include "model/machine_marks.h"
#include "scheme/scheme.h"
#include "state/aliases.h"
#include "state/anonymize_hosts.h"
#include "state/anonymize_labels.h"
#include "state/anonymize_scheduling.h"
#include "state/anonymize_text.h"
#include "state/anonymize_usage.h"
#include "state/owners.h"
#include "state/setbacks.h"
#include "state/snapshot.h"

namespace xpuview::state {
namespace {

// Whether owners of that API group are found in many clusters.
bool IsCommonGroup(std::string_view group) {
  const auto groups = {"",
                       "apps",
                       "batch",
                       "argoproj.io",
                       "batch.volcano.sh",
                       "jobset.x-k8s.io",
                       "kubeflow.org",
                       "kueue.x-k8s.io",
                       "leaderworkerset.x-k8s.io",
                       "mindxdl.gitee.com",
                       "ray.io",
                       "scheduling.volcano.sh",
                       "serving.knative.dev",
                       "serving.kserve.io",
                       "sparkoperator.k8s.io",
                       "trainer.kubeflow.org"};
  return std::count(groups.begin(), groups.end(), group) > 0;
}

bool IsCommonKind(std::string_view kind) {
  return Contains(
      " Node Pod PersistentVolumeClaim Job ReplicaSet StatefulSet DaemonSet PyTorchJob "
      "TFJob MPIJob JobSet RayCluster PodGroup ",
      ' ' + std::string(kind) + ' ');
}

class Anonymizer {
 public:
  explicit Anonymizer(const Snapshot& snapshot)
      : catalog_(snapshot.catalog), labels_(snapshot, aliases_), scheduling_(aliases_, labels_) {
    // Every node first, since other records are searched for their names.
    for (const SharedRecord& record : snapshot.records) {
      if (KindOf(*record) == Kind::kNode) aliases_.Node(MetaOf(*record).name);
    }
    for (const SharedRecord& record : snapshot.records) {
      if (const auto* slice = std::get_if<ResourceSlice>(record.get())) {
        aliases_.Node(slice->node_name);
      }
      if (const auto* named = std::get_if<DeviceClass>(record.get());
          named != nullptr && !named->driver.empty() && named->driver != named->meta.name) {
        renamed_classes_.insert(named->meta.name);
      }
      const auto* pod = std::get_if<Pod>(record.get());
      if (pod == nullptr) continue;
      aliases_.Node(scheme::NodeOf(*pod));
      aliases_.Pod(pod->meta.name);
      if (pod->owner->kind == "ReplicaSet") {
        aliases_.NoteReplicaSet(pod->owner->name, pod->meta.labels.Get(kTemplateHashLabel));
      }
    }
  }

  void operator()(Node& node) {
    Hide(node.meta, aliases_.Node(node.meta.name), /*of_node=*/true);
    for (Taint& taint : node.taints) labels_.Hide(taint);
    node.first_address = aliases_.Address(node.first_address);
    node.internal_ip = aliases_.Address(node.internal_ip);
    node.troubles.Edit([this](std::vector<Trouble>& troubles) {
      for (Trouble& trouble : troubles) HideTrouble(trouble, aliases_);
    });
    // A vendor's build may be named after its customer.
    node.kubelet_version.resize(
        std::min(node.kubelet_version.find_first_of("-+"), node.kubelet_version.size()));
  }

  void operator()(Pod& pod) {
    Hide(pod.meta, aliases_.Pod(pod.meta.name));
    pod.owner.Edit([this](Owner& owner) { Hide(owner); });
    pod.nodes.Edit([this](NodeChoice& nodes) { labels_.Hide(nodes); });
    pod.scheduling.Edit([this](Scheduling& scheduling) { scheduling_.Hide(scheduling); });
    pod.node_name = aliases_.Node(pod.node_name);
    pod.ip = aliases_.Address(pod.ip);
    pod.host_ip = aliases_.Address(pod.host_ip);
    pod.priority_class = aliases_.Name(pod.priority_class);
    Hide(pod.containers, pod.claims);
    Hide(pod.requests);
    Hide(pod.limits);
    if (pod.meta.unreadable && !pod.Finished()) pod.phase = "Unknown";
    pod.summary.Edit([&](PodSummary& summary) {
      summary.status = pod.meta.unreadable ? pod.phase : PlainReason(summary.status);
    });
  }

  void operator()(ConfigMap& map) {
    const std::string_view node = scheme::DeviceInfoNodeOf(map);
    Hide(map.meta,
         node.empty() ? aliases_.Name(map.meta.name)
                      : std::string(scheme::kDeviceInfoPrefix) + aliases_.Node(node),
         /*of_node=*/true);
    map.data = Mapped(map.data, [&](std::string_view key, std::string_view value) {
      return Entry(key, HiddenRecord(key, value, aliases_));
    });
  }

  void operator()(Event& event) {
    Hide(event.meta, aliases_.Name(event.meta.name));
    event.subject_name = event.subject_kind == "Node"  ? aliases_.Node(event.subject_name)
                         : event.subject_kind == "Pod" ? aliases_.Pod(event.subject_name)
                                                       : aliases_.Name(event.subject_name);
    if (!IsCommonKind(event.subject_kind)) event.subject_kind = aliases_.Name(event.subject_kind);
    event.subject_uid = aliases_.Id(event.subject_uid);
    event.message = BlamesQuota(event.message) ? "forbidden: exceeded quota: " : "";
    event.message += kLeftOut;
    event.reason = PlainReason(event.reason);
    event.type = PlainReason(event.type);
    if (event.source != "kubelet" && event.source != "node-controller" &&
        !IsCommonScheduler(event.source)) {
      event.source = aliases_.Name(event.source);
    }
  }

  void operator()(ResourceSlice& slice) {
    Hide(slice.meta, aliases_.Name(slice.meta.name));
    slice.driver = Driver(slice.driver);
    slice.node_name = aliases_.Node(slice.node_name);
    slice.pool = PoolName(slice.pool);
    for (CounterSet& set : slice.counter_sets) set.name = HiddenWord(set.name, aliases_);
    for (Device& device : slice.devices) {
      device.name = HiddenWord(device.name, aliases_);
      device.node_name = aliases_.Node(device.node_name);
      for (CounterSet& set : device.consumes) set.name = HiddenWord(set.name, aliases_);
      for (Taint& taint : device.taints) labels_.Hide(taint);
      device.attributes =
          Mapped(device.attributes, [&](std::string_view key, std::string_view value) {
            const bool is_id =
                key == "uuid" || key == "parentUUID" || key == "serial" || LooksLikeId(value);
            return Entry(key, is_id ? aliases_.Id(value) : value);
          });
    }
  }

  void operator()(ResourceClaim& claim) {
    Hide(claim.meta, aliases_.Name(claim.meta.name));
    claim.node_name = aliases_.Node(claim.node_name);
    for (DeviceRequest& request : claim.requests) request.class_name = Class(request.class_name);
    for (Allocation& allocation : claim.allocations) {
      const bool is_accelerator = !scheme::VendorOfDriver(allocation.driver, catalog_).empty();
      allocation.device = is_accelerator ? HiddenWord(allocation.device, aliases_)
                                         : aliases_.Name(allocation.device);
      allocation.driver = Driver(allocation.driver);
      allocation.pool = PoolName(allocation.pool);
    }
    for (PodReference& user : claim.reserved_for) {
      user = {aliases_.Pod(user.name), aliases_.Id(user.uid)};
    }
  }

  void operator()(DeviceClass& device_class) {
    Hide(device_class.meta, Class(device_class.meta.name));
    device_class.driver = Driver(device_class.driver);
  }

  void operator()(DeviceTaintRule& rule) {
    Hide(rule.meta, aliases_.Name(rule.meta.name));
    rule.driver = Driver(rule.driver);
    rule.pool = PoolName(rule.pool);
    rule.device = HiddenWord(rule.device, aliases_);
    labels_.Hide(rule.taint);
  }

  void operator()(Inventory& inventory) {
    Hide(inventory.meta, aliases_.Node(inventory.meta.name));
    for (Inventory::Gpu& gpu : inventory.gpus) gpu.uuid = aliases_.Id(gpu.uuid);
  }

  void operator()(Workload& workload) {
    Hide(workload.meta, aliases_.Name(workload.meta.name));
    HideType(workload.api_version, workload.kind);
    Hide(workload.owner);
    workload.queue = aliases_.Name(workload.queue);
    workload.setback.Edit(HideSetback);
    for (PodSet& set : workload.queued) Hide(set);
    for (PodSet& set : workload.templates) Hide(set);
  }

  void operator()(ClaimTemplate& claim) {
    Hide(claim.meta, aliases_.Name(claim.meta.name));
    for (DeviceRequest& request : claim.requests) request.class_name = Class(request.class_name);
  }

  // The other records of scheduling_records.h.
  template <typename Object>
  void operator()(Object& object) {
    Hide(object.meta, aliases_.Name(object.meta.name));
    scheduling_.Hide(object);
  }

  void operator()(Usage& usage) { HideUsage(usage, aliases_); }
  std::shared_ptr<const Host> Hidden(const Host& host) {
    return std::make_shared<const Host>(HiddenHost(host, aliases_));
  }

  Selector Hidden(const Selector& selector) {
    std::vector<LabelRule> rules = selector.rules();
    for (LabelRule& rule : rules) labels_.Hide(rule);
    return Selector(std::move(rules));
  }

  void operator()(ResourceGroup& group) {
    if (group.name != kDefaultGroup) group.name = aliases_.Name(group.name);
    group.nodes = Hidden(group.nodes);
    for (std::string& tag : group.tags) tag = aliases_.Name(tag);
    for (std::string& name : group.namespaces) name = aliases_.Namespace(name);
  }

 private:
  using Entry = std::pair<std::string, std::string>;

  template <typename Convert>
  static StringMap Mapped(const StringMap& map, const Convert& convert) {
    std::deque<Entry> texts;
    std::vector<StringMap::Entry> entries;
    for (const auto& [key, value] : map.Entries()) {
      const Entry& entry = texts.emplace_back(convert(key, value));
      entries.emplace_back(entry.first, entry.second);
    }
    return StringMap(std::move(entries));
  }

  StringMap Annotations(const StringMap& annotations) {
    return Mapped(annotations, [&](std::string_view key, std::string_view value) {
      if (key.ends_with("/vgpu-node")) return Entry(key, aliases_.Node(value));
      if (scheme::BearsOnPlacing(key)) return Entry(key, scheduling_.Annotation(key, value));
      if (key == kStandbyMark) return labels_.Of(key, value, /*of_node=*/false);
      if (IsQueueAnnotation(key) || machine_mark::IsOne(key) || key == kPoolAnnotation ||
          key.ends_with("container-name")) {
        return Entry(key, aliases_.Name(value));
      }
      return Entry(key, HiddenRecord(key, value, aliases_));
    });
  }

  StringMap Labels(const StringMap& labels, bool of_node) {
    return Mapped(labels, [&](std::string_view key, std::string_view value) {
      return labels_.Of(key, value, of_node);
    });
  }

  void Hide(PodSet& set) {
    set.annotations = Annotations(set.annotations);
    set.labels = Labels(set.labels, /*of_node=*/false);
    set.role = aliases_.Name(set.role);
    set.priority_class = aliases_.Name(set.priority_class);
    set.node_name = aliases_.Node(set.node_name);
    set.scheduling.Edit([this](Scheduling& scheduling) { scheduling_.Hide(scheduling); });
    labels_.Hide(set.nodes);
    Hide(set.containers, set.claims);
    Hide(set.requests);
    Hide(set.limits);
  }

  void Hide(std::vector<Container>& containers, std::vector<PodClaim>& claims) {
    for (Container& container : containers) {
      container.name = aliases_.Name(container.name);
      Hide(container.extended);
    }
    for (PodClaim& claim : claims) {
      claim.name = aliases_.Name(claim.name);
      claim.template_name = aliases_.Name(claim.template_name);
      claim.container = aliases_.Name(claim.container);
      for (std::string& resource : claim.resources) resource = Resource(resource);
    }
  }

  void Hide(Meta& meta, std::string name, bool of_node = false) {
    meta.name = std::move(name);
    meta.namespace_name = aliases_.Namespace(meta.namespace_name);
    meta.uid = aliases_.Id(meta.uid);
    meta.labels = Labels(meta.labels, of_node);
    meta.annotations = Annotations(meta.annotations);
    if (!meta.flaw.empty()) meta.flaw = "a value could not be read";
  }

  void HideType(std::string& api_version, std::string& kind) {
    const std::string_view group = GroupOf(api_version);
    if (IsCommonGroup(group)) return;
    api_version = aliases_.Name(group) + ".example/v1";
    kind = aliases_.Name(kind) + (kind.ends_with("CronJob") ? "CronJob" : "");
  }

  void Hide(Owner& owner) {
    owner.name = owner.Is("", "Pod")    ? aliases_.Pod(owner.name)
                 : owner.Is("", "Node") ? aliases_.Node(owner.name)
                                        : aliases_.Name(owner.name);
    owner.uid = aliases_.Id(owner.uid);
    HideType(owner.api_version, owner.kind);
  }

  // A driver or a class. That a name has a domain says that it is not an accelerator's.
  std::string Driver(const std::string& name) {
    if (name == "mig.nvidia.com" || name == "vfio.gpu.nvidia.com" ||
        !scheme::VendorOfDriver(name, catalog_).empty()) {
      return name;
    }
    return aliases_.Name(name) + (Contains(name, ".") ? ".example" : "");
  }

  // Unless its record names a driver, a class is taken to be named after one.
  std::string Class(const std::string& name) {
    const bool is_own = renamed_classes_.contains(name) && name != "mig.nvidia.com" &&
                        name != "vfio.gpu.nvidia.com";
    return is_own ? aliases_.Name(name) : Driver(name);
  }

  // A limit may be named after a class.
  std::string Resource(std::string_view name) {
    constexpr std::string_view kOfClass = "deviceclass.resource.kubernetes.io/";
    return ConsumePrefix(name, kOfClass) ? std::string(kOfClass) + Class(std::string(name))
                                         : std::string(name);
  }

  void Hide(Resources& resources) {
    Resources hidden;
    for (const auto& [name, amount] : resources) hidden.Set(Resource(name), amount);
    resources = std::move(hidden);
  }

  std::string PoolName(std::string_view name) {
    return aliases_.IsNode(name) ? aliases_.Node(name) : aliases_.Name(name);
  }

  const Catalog& catalog_;
  Aliases aliases_;
  HiddenLabels labels_;
  HiddenScheduling scheduling_;
  std::set<std::string> renamed_classes_;  // Those not named after their driver.
};

}  // namespace

Snapshot Anonymized(const Snapshot& snapshot) {
  Anonymizer anonymizer(snapshot);
  Snapshot hidden{snapshot.header, snapshot.catalog};
  hidden.header.anonymized = true;
  std::erase_if(hidden.header.warnings,
                [](const Warning& warning) { return warning.code == "anonymized"; });
  for (Warning& warning : hidden.header.warnings) {
    if (warning.code != "demo") HideWarning(warning);
  }
  for (const SharedRecord& record : snapshot.records) {
    Record copy = *record;
    std::visit(anonymizer, copy);
    hidden.records.push_back(std::make_shared<const Record>(std::move(copy)));
  }
  for (DeclaredResource& declared : hidden.catalog.resources) {
    declared.nodes = anonymizer.Hidden(declared.nodes);
  }
  for (ResourceGroup& group : hidden.catalog.groups.defined) anonymizer(group);
  hidden.usage = snapshot.usage;
  anonymizer(hidden.usage);
  for (const auto& host : snapshot.hosts) hidden.hosts.push_back(anonymizer.Hidden(*host));
  return hidden;
}

}  // namespace xpuview::state
