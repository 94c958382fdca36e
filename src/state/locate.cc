#include "state/locate.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "state/merge_readings.h"
#include "state/report_targets.h"

namespace xpuview::state {
namespace {

using metrics::Observation;
using metrics::Target;

// Nodes by something that should be one node's alone. What two have names neither.
class Directory {
 public:
  void Add(std::string_view key, std::string_view node) {
    if (key.empty() || node.empty()) return;
    const auto [entry, is_new] = nodes_.try_emplace(Lowercase(key), node);
    if (!is_new && entry->second != node) entry->second.clear();
  }
  std::string_view Find(std::string_view key) const {
    const auto found = nodes_.find(Lowercase(key));
    return found != nodes_.end() ? std::string_view(found->second) : "";
  }

 private:
  std::map<std::string, std::string> nodes_;
};

std::string_view ShortName(std::string_view host) { return host.substr(0, host.find('.')); }

std::string_view HostOf(std::string_view instance) {
  if (ConsumePrefix(instance, "[")) return instance.substr(0, instance.find(']'));
  return instance.substr(0, instance.rfind(':'));
}

// What one target says under one node name is of one node, unless two cards have one index.
std::string FellowsOf(const Observation& seen) {
  const Target& target = seen.target;
  return fmt::format("{}\n{}\n{}", seen.reading.exporter, target.name,
                     target.node_names.empty() ? "" : target.node_names.front());
}

class Locator {
 public:
  Locator(const Cluster& cluster, std::vector<Observation>& all) : cluster_(cluster), all_(all) {
    for (const SharedNode& shared : cluster.nodes()) {
      const NodeIndex& index = *shared;
      const std::string_view name = index.name;
      names_.Add(name, name);
      short_names_.Add(ShortName(name), name);
      if (index.node == nullptr) continue;
      names_.Add(index.node->meta.labels.Get("kubernetes.io/hostname"), name);
      hosts_.Add(index.node->internal_ip, name);
      hosts_.Add(index.node->first_address, name);
    }
    for (const Pod* pod : cluster.pods()) {
      if (metrics::FindPodMark(pod->meta.labels)) AddPod(pod->meta.name, pod->ip, pod->node_name);
    }
  }

  void AddPod(std::string_view name, std::string_view ip, std::string_view node) {
    if (cluster_.FindNode(node) == nullptr) return;
    pods_.Add(name, node);
    hosts_.Add(ip, node);
  }

  std::string_view ByName(const Target& target) const {
    for (const std::string& name : target.node_names) {
      if (cluster_.FindNode(name) != nullptr) return name;
      // One of the two may be the other without its domain.
      for (const std::string_view node :
           {names_.Find(name), names_.Find(ShortName(name)), short_names_.Find(name)}) {
        if (!node.empty()) return node;
      }
    }
    return {};
  }

  // A container's host name is its pod's name.
  std::string_view ByExporter(const Target& target) const {
    for (const std::string& name : target.node_names) {
      if (const std::string_view node = pods_.Find(name); !node.empty()) return node;
    }
    if (!target.node_names.empty()) return {};
    const std::string_view host = HostOf(target.instance);
    for (const std::string_view node :
         {pods_.Find(target.pod), hosts_.Find(host), names_.Find(host)}) {
      if (!node.empty()) return node;
    }
    return {};
  }

  // Gives each observation that has no node the one that `find` returns, and then its fellows.
  template <typename Find>
  void Assign(const Find& find) {
    if (IsDone()) return;
    for (Observation& seen : all_) {
      if (seen.reading.node.empty()) seen.reading.node = find(seen);
    }
    if (!IsDone()) Spread();
  }

  bool IsDone() const {
    return std::none_of(all_.begin(), all_.end(),
                        [](const Observation& seen) { return seen.reading.node.empty(); });
  }

  bool IsOfOneNode(const Observation& seen) {
    if (!mixed_) {
      mixed_.emplace();
      std::map<std::pair<std::string, std::int64_t>, std::string_view> cards;
      for (const Observation& other : all_) {
        const CardReading& reading = other.reading;
        if (!reading.index || reading.uuid.empty() || !other.is_present) continue;
        const auto entry =
            cards.try_emplace({FellowsOf(other), *reading.index}, reading.uuid).first;
        if (entry->second != reading.uuid) mixed_->insert(entry->first.first);
      }
    }
    return !mixed_->contains(FellowsOf(seen));
  }

 private:
  void Spread() {
    Directory cards;
    Directory groups;
    for (const Observation& seen : all_) cards.Add(seen.reading.uuid, seen.reading.node);
    for (Observation& seen : all_) {
      if (seen.reading.node.empty()) seen.reading.node = cards.Find(seen.reading.uuid);
      groups.Add(FellowsOf(seen), seen.reading.node);
    }
    for (Observation& seen : all_) {
      if (seen.reading.node.empty() && IsOfOneNode(seen)) {
        seen.reading.node = groups.Find(FellowsOf(seen));
      }
    }
  }

  const Cluster& cluster_;
  std::vector<Observation>& all_;
  Directory names_;
  Directory short_names_;
  Directory hosts_;
  Directory pods_;
  std::optional<std::set<std::string>> mixed_;  // The groups that are of several nodes.
};

// What the schemes know of the nodes' cards.
struct Hardware {
  Directory uuids;
  Directory sole_nodes;                                      // By vendor.
  std::set<std::pair<std::string, std::string>> unmeasured;  // Nodes, each with a vendor.
};

Hardware HardwareOf(const Cluster& cluster) {
  Hardware hardware;
  for (const SharedNode& shared : cluster.nodes()) {
    const NodeIndex& index = *shared;
    const std::string_view name = index.name;
    for (const Pool& pool : cluster.AccountOf(index).pools) {
      for (const Card& card : pool.cards) hardware.uuids.Add(card.uuid, name);
      hardware.sole_nodes.Add(pool.vendor, name);
      hardware.unmeasured.emplace(name, pool.vendor);
    }
  }
  return hardware;
}

// Null unless it is a pod of ours that could be on the card.
const Pod* PodOf(const Sighting& sighting, const Cluster& cluster) {
  const Pod* pod = cluster.FindPod(sighting.namespace_name, sighting.pod);
  return pod != nullptr && !pod->Finished() && scheme::IsAcceleratorPod(*pod, cluster.facts()) &&
                 (sighting.pod_uid.empty() || pod->meta.uid.empty() ||
                  sighting.pod_uid == pod->meta.uid)
             ? pod
             : nullptr;
}

bool HasEveryNode(const Cluster& cluster, const Needs& needs) {
  return cluster.provenance().Of(Kind::kNode) == Coverage::kAll &&
         (needs.subject == Needs::Subject::kNodes
              ? needs.names.empty() && needs.selector.empty()
              : needs.namespace_name.empty() || needs.lone_claims || needs.follow);
}

// From the surest sign to the least sure. A guess never adds to a node that has readings already,
// as another cluster may have pods of the same names.
void FindNodes(Locator& locator, std::vector<Observation>& all, const Cluster& cluster,
               const Needs& needs, FunctionRef<std::vector<metrics::ExporterPod>()> exporter_pods) {
  locator.Assign([&](const Observation& seen) { return locator.ByName(seen.target); });
  if (locator.IsDone()) return;
  Hardware hardware = HardwareOf(cluster);
  const auto by_exporter = [&](const Observation& seen) {
    return locator.IsOfOneNode(seen) ? locator.ByExporter(seen.target) : "";
  };
  locator.Assign([&](const Observation& seen) { return hardware.uuids.Find(seen.reading.uuid); });
  locator.Assign(by_exporter);
  std::set<std::pair<std::string, std::string>> measured;
  const auto note_measured = [&] {
    for (const Observation& seen : all) {
      if (seen.reading.node.empty() || seen.reading.uuid.empty()) continue;
      hardware.unmeasured.erase({seen.reading.node, seen.reading.vendor});
      measured.emplace(seen.reading.node, seen.reading.exporter);
    }
  };
  note_measured();
  if (!locator.IsDone() && !hardware.unmeasured.empty()) {
    for (const metrics::ExporterPod& pod : exporter_pods()) {
      locator.AddPod(pod.name, pod.ip, pod.node);
    }
    locator.Assign(by_exporter);
    note_measured();
  }
  const auto unless_measured = [&](std::string_view node, const Observation& seen) {
    const bool is_taken =
        !seen.reading.uuid.empty() && measured.contains({std::string(node), seen.reading.exporter});
    return is_taken ? "" : node;
  };
  locator.Assign([&](const Observation& seen) -> std::string_view {
    for (const Sighting& sighting : seen.reading.sightings) {
      const Pod* pod = sighting.current ? PodOf(sighting, cluster) : nullptr;
      if (pod != nullptr) return unless_measured(pod->node_name, seen);
    }
    return {};
  });
  if (!HasEveryNode(cluster, needs)) return;
  note_measured();
  locator.Assign([&](const Observation& seen) -> std::string_view {
    if (!seen.target.node_names.empty() || !locator.IsOfOneNode(seen)) return {};
    return unless_measured(hardware.sole_nodes.Find(seen.reading.vendor), seen);
  });
}

}  // namespace

Usage Locate(metrics::Harvest harvest, const Cluster& cluster, const Needs& needs,
             FunctionRef<std::vector<metrics::ExporterPod>()> exporter_pods) {
  std::vector<Observation>& all = harvest.observations;
  if (all.empty() && harvest.silent.empty()) return {std::move(harvest.survey)};
  Locator locator(cluster, all);
  FindNodes(locator, all, cluster, needs, exporter_pods);
  if (HasEveryNode(cluster, needs)) WarnOfStrays(harvest);
  ReportTargets(harvest);
  for (auto& [target, report] : harvest.silent) {
    report.node = locator.ByName(target);
    if (report.node.empty()) report.node = locator.ByExporter(target);
    harvest.survey.sources.push_back(std::move(report));
  }
  std::erase_if(all, [](const Observation& seen) { return seen.reading.node.empty(); });
  for (Observation& seen : all) {
    std::erase_if(seen.reading.sightings, [&](const Sighting& sighting) {
      const Pod* pod = PodOf(sighting, cluster);
      return pod == nullptr || pod->node_name != seen.reading.node;
    });
  }
  return {std::move(harvest.survey), MergeReadings(std::move(all))};
}

}  // namespace xpuview::state
