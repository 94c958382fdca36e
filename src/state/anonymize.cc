// Replaces whatever in a record could say whose cluster it is, and keeps what the figures rest on.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "scheme/scheme.h"
#include "state/aliases.h"
#include "state/owners.h"
#include "state/snapshot.h"

namespace xpuview::state {
namespace {

constexpr std::string_view kHidden = "(text left out)";
constexpr std::string_view kKaiGroup = "runai-gpu-group";

bool IsUnder(std::string_view name, std::string_view domain) {
  name = name.substr(0, name.find('/'));
  return ConsumeSuffix(name, domain) && (name.empty() || name.ends_with('.'));
}

// Whether the name or key is of a domain that many clusters have.
bool IsCommon(std::string_view name) {
  const auto domains = {"kubernetes.io",  "k8s.io",     "x-k8s.io",     "nvidia.com",
                        "amd.com",        "intel.com",  "huawei.com",   "google.com",
                        "aws.com",        "volcano.sh", "kubeflow.org", "ray.io",
                        "knative.dev",    "kserve.io",  "argoproj.io",  "mindxdl.gitee.com",
                        "project-hami.io"};
  return std::any_of(domains.begin(), domains.end(),
                     [&](std::string_view domain) { return IsUnder(name, domain); });
}

class Anonymizer {
 public:
  explicit Anonymizer(const Snapshot& snapshot) : catalog_(snapshot.catalog) {
    // Every node first, since other records are searched for their names.
    for (const SharedRecord& record : snapshot.records) {
      if (KindOf(*record) == Kind::kNode) aliases_.Node(MetaOf(*record).name);
    }
    for (const SharedRecord& record : snapshot.records) {
      if (const auto* slice = std::get_if<ResourceSlice>(record.get()))
        aliases_.Node(slice->node_name);
      const auto* pod = std::get_if<Pod>(record.get());
      if (pod == nullptr) continue;
      aliases_.Node(scheme::NodeOf(*pod));
      aliases_.Pod(pod->meta.name);
      if (pod->owner.kind == "ReplicaSet") {
        aliases_.NoteReplicaSet(pod->owner.name, pod->meta.labels.Get(kTemplateHashLabel));
      }
    }
  }

  void operator()(Node& node) {
    Hide(node.meta, aliases_.Node(node.meta.name));
    for (Taint& taint : node.taints) Hide(taint);
    node.first_address = aliases_.Address(node.first_address);
    node.internal_ip = aliases_.Address(node.internal_ip);
    // A vendor's build may be named after its customer.
    node.kubelet_version.resize(
        std::min(node.kubelet_version.find_first_of("-+"), node.kubelet_version.size()));
  }

  void operator()(Pod& pod) {
    Hide(pod.meta, aliases_.Pod(pod.meta.name));
    Hide(pod.owner);
    Hide(pod.nodes);
    pod.node_name = aliases_.Node(pod.node_name);
    pod.ip = aliases_.Address(pod.ip);
    for (Container& container : pod.containers) container.name = aliases_.Name(container.name);
    for (PodClaim& claim : pod.claims) {
      claim.name = aliases_.Name(claim.name);
      claim.container = aliases_.Name(claim.container);
    }
    if (pod.meta.unreadable)
      pod.summary.status = pod.phase = pod.Finished() ? pod.phase : "Unknown";
  }

  void operator()(ConfigMap& map) {
    const std::string_view node = scheme::DeviceInfoNodeOf(map);
    Hide(map.meta, node.empty() ? aliases_.Name(map.meta.name)
                                : std::string(scheme::kDeviceInfoPrefix) + aliases_.Node(node));
    map.data = Mapped(map.data, [&](std::string_view key, std::string_view value) {
      return Entry(key, aliases_.Record(value));
    });
  }

  void operator()(Event& event) {
    Hide(event.meta, aliases_.Name(event.meta.name));
    event.subject_name = aliases_.Node(event.subject_name);
    event.subject_uid = aliases_.Id(event.subject_uid);
    event.message = kHidden;
    if (event.source != "kubelet" && event.source != "node-controller")
      event.source = aliases_.Name(event.source);
  }

  void operator()(ResourceSlice& slice) {
    Hide(slice.meta, aliases_.Name(slice.meta.name));
    slice.driver = Driver(slice.driver);
    slice.node_name = aliases_.Node(slice.node_name);
    slice.pool = PoolName(slice.pool);
    for (CounterSet& set : slice.counter_sets) set.name = DeviceName(set.name);
    for (Device& device : slice.devices) {
      device.name = DeviceName(device.name);
      device.node_name = aliases_.Node(device.node_name);
      for (CounterSet& set : device.consumes) set.name = DeviceName(set.name);
      for (Taint& taint : device.taints) Hide(taint);
      device.attributes =
          Mapped(device.attributes, [&](std::string_view key, std::string_view value) {
            const bool is_id = key == "uuid" || key == "parentUUID" || key == "serial";
            return Entry(key, is_id ? aliases_.Id(value) : value);
          });
    }
  }

  void operator()(ResourceClaim& claim) {
    Hide(claim.meta, aliases_.Name(claim.meta.name));
    claim.node_name = aliases_.Node(claim.node_name);
    for (DeviceRequest& request : claim.requests) request.class_name = Driver(request.class_name);
    for (Allocation& allocation : claim.allocations) {
      const bool is_accelerator = !scheme::VendorOfDriver(allocation.driver, catalog_).empty();
      allocation.device =
          is_accelerator ? DeviceName(allocation.device) : aliases_.Name(allocation.device);
      allocation.driver = Driver(allocation.driver);
      allocation.pool = PoolName(allocation.pool);
    }
    for (PodReference& user : claim.reserved_for)
      user = {aliases_.Pod(user.name), aliases_.Id(user.uid)};
  }

  void operator()(DeviceClass& device_class) {
    Hide(device_class.meta, Driver(device_class.meta.name));
    device_class.driver = Driver(device_class.driver);
  }

  void operator()(DeviceTaintRule& rule) {
    Hide(rule.meta, aliases_.Name(rule.meta.name));
    rule.driver = Driver(rule.driver);
    rule.pool = PoolName(rule.pool);
    rule.device = DeviceName(rule.device);
    Hide(rule.taint);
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
    for (PodSet& set : workload.queued) {
      set.annotations = Annotations(set.annotations);
      Hide(set.nodes);
    }
  }

  Selector Hidden(const Selector& selector) {
    std::vector<LabelRule> rules = selector.rules();
    for (LabelRule& rule : rules) Hide(rule);
    return Selector(std::move(rules));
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

  bool DescribesHardware(std::string_view key) const {
    return scheme::ReadsLabel(key) ||
           std::any_of(
               catalog_.resources.begin(), catalog_.resources.end(),
               [&](const DeclaredResource& declared) { return declared.model_label == key; });
  }

  Entry Label(std::string_view key, std::string_view value) {
    // `type` is also a label of users' own.
    if (key == "type") return Entry(key, value == "virtual-kubelet" ? value : aliases_.Name(value));
    if (DescribesHardware(key) || IsOwnerKindLabel(key) ||
        (key == "app" && value == "scaling-pod")) {
      return Entry(key, value);
    }
    if (key == "kubernetes.io/hostname" || key == "nodename" || key == kNameField) {
      return Entry(key, aliases_.Node(value));
    }
    if (key.starts_with(kKaiGroup)) {
      const std::string_view group = key.substr(std::min(key.size(), kKaiGroup.size() + 1));
      return {fmt::format("{}{}{}", kKaiGroup, group.empty() ? "" : "/", aliases_.Id(group)),
              aliases_.Id(value)};
    }
    if (IsOwnerLabel(key))
      return Entry(key, key.ends_with("-uid") ? aliases_.Id(value) : aliases_.Name(value));
    if (std::string_view role = key; ConsumePrefix(role, "node-role.kubernetes.io/")) {
      const bool is_usual = role == "control-plane" || role == "master" || role == "worker";
      return Entry(is_usual ? std::string(key) : "node-role.kubernetes.io/" + aliases_.Name(role),
                   "");
    }
    // Rules may compare small numbers.
    const bool is_plain =
        value == "true" || value == "false" || (value.size() < 4 && ParseInt(value));
    return Entry(key == "kubernetes.io/role" ? std::string(key) : aliases_.Key(key),
                 is_plain ? value : aliases_.Name(value));
  }

  StringMap Annotations(const StringMap& annotations) {
    return Mapped(annotations, [&](std::string_view key, std::string_view value) {
      if (key.ends_with("/vgpu-node")) return Entry(key, aliases_.Node(value));
      if (IsQueueAnnotation(key) || key.ends_with("container-name"))
        return Entry(key, aliases_.Name(value));
      if (key != "hami.io/device-cordon") return Entry(key, aliases_.Record(value));
      std::vector<std::string> ids;
      for (const std::string_view id : Split(value, ',')) ids.push_back(aliases_.Id(Trim(id)));
      return Entry(key, Join(ids, ","));
    });
  }

  void Hide(Meta& meta, std::string name) {
    meta.name = std::move(name);
    meta.namespace_name = aliases_.Namespace(meta.namespace_name);
    meta.uid = aliases_.Id(meta.uid);
    meta.labels = Mapped(meta.labels, [&](std::string_view key, std::string_view value) {
      return Label(key, value);
    });
    meta.annotations = Annotations(meta.annotations);
    if (!meta.flaw.empty()) meta.flaw = "a value could not be read";
  }

  void HideType(std::string& api_version, std::string& kind) {
    const std::string_view group = GroupOf(api_version);
    if (!Contains(group, ".") || IsCommon(group)) return;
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

  void Hide(Taint& taint) {
    if (!IsCommon(taint.key)) taint.key = aliases_.Key(taint.key);
    if (!ParseInt(taint.value) || taint.value.size() > 3) taint.value = aliases_.Name(taint.value);
  }

  void Hide(LabelRule& rule) {
    const std::string key = std::exchange(rule.key, Label(rule.key, "").first);
    for (std::string& value : rule.values) value = Label(key, value).second;
  }

  void Hide(NodeChoice& choice) {
    for (LabelRule& rule : choice.required) Hide(rule);
    for (std::vector<LabelRule>& term : choice.terms) {
      for (LabelRule& rule : term) Hide(rule);
    }
  }

  // A driver or a class. That a name has a domain says that it is not an accelerator's.
  std::string Driver(const std::string& name) {
    if (IsCommon(name) || !scheme::VendorOfDriver(name, catalog_).empty()) return name;
    return aliases_.Name(name) + (Contains(name, ".") ? ".example" : "");
  }

  std::string PoolName(std::string_view name) {
    return aliases_.IsNode(name) ? aliases_.Node(name) : aliases_.Name(name);
  }

  // A short one such as gpu-3 has the card's index in it.
  std::string DeviceName(std::string_view name) {
    const auto prefixes = {"gpu-", "hami-gpu-", "npu-", "tpu-", "neuron-", "ascend", "Ascend"};
    const std::vector<std::string_view> words = Split(name, '-');
    const bool is_usual =
        std::any_of(prefixes.begin(), prefixes.end(),
                    [&](std::string_view prefix) { return name.starts_with(prefix); }) &&
        aliases_.Record("_," + std::string(name)).ends_with(name);
    if (is_usual || name.empty() || ParseInt(name)) return std::string(name);
    const bool is_numbered = words.size() == 2 && ParseInt(words[1]);
    return is_numbered ? fmt::format("device{}-{}", WithoutDomain(aliases_.Key(words[0])).substr(4),
                                     words[1])
                       : "device-of-" + aliases_.Name(name);
  }

  const Catalog& catalog_;
  Aliases aliases_;
};

}  // namespace

Snapshot Anonymized(const Snapshot& snapshot) {
  Anonymizer anonymizer(snapshot);
  Snapshot hidden{snapshot.header, snapshot.catalog};
  hidden.header.anonymized = true;
  std::erase_if(hidden.header.warnings,
                [](const Warning& warning) { return warning.code == "anonymized"; });
  for (Warning& warning : hidden.header.warnings) {
    if (warning.code == "demo") continue;
    warning.object.clear();
    warning.message = fmt::format("when the snapshot was made, {} had a warning of the kind '{}'",
                                  warning.source, warning.code);
  }
  for (const SharedRecord& record : snapshot.records) {
    Record copy = *record;
    std::visit(anonymizer, copy);
    hidden.records.push_back(std::make_shared<const Record>(std::move(copy)));
  }
  for (DeclaredResource& declared : hidden.catalog.resources)
    declared.nodes = anonymizer.Hidden(declared.nodes);
  return hidden;
}

}  // namespace xpuview::state
