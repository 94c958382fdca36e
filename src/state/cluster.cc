#include "state/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "scheme/scheme.h"

namespace xpuview::state {

Cluster::Cluster(std::vector<SharedRecord> records, Provenance provenance, Catalog catalog)
    : records_(std::move(records)),
      provenance_(std::move(provenance)),
      facts_{.catalog = std::move(catalog),
             .slices_listed = provenance_.Of(Kind::kResourceSlice) == Coverage::kAll,
             .claims_listed = provenance_.Of(Kind::kResourceClaim) == Coverage::kAll} {
  std::vector<const ResourceSlice*> slices;
  for (const SharedRecord& shared : records_) {
    const Record* record = shared.get();
    if (const auto* node = std::get_if<Node>(record)) {
      IndexOf(node->meta.name).node = node;
    } else if (const auto* pod = std::get_if<Pod>(record)) {
      pods_.push_back(pod);
      if (const auto name = scheme::NodeOf(*pod); !name.empty()) IndexOf(name).pods.push_back(pod);
    } else if (const auto* map = std::get_if<ConfigMap>(record)) {
      if (const auto name = scheme::TopologyNodeOf(*map); !name.empty()) {
        IndexOf(name).topology = map;
      }
      if (const auto name = scheme::DeviceInfoNodeOf(*map); !name.empty()) {
        IndexOf(name).device_info = map;
      }
    } else if (const auto* event = std::get_if<Event>(record)) {
      IndexOf(event->subject_name).events.push_back(event);
    } else if (const auto* slice = std::get_if<ResourceSlice>(record)) {
      slices.push_back(slice);
    } else if (const auto* claim = std::get_if<ResourceClaim>(record)) {
      facts_.claims[claim->meta.Key()] = claim;
    } else if (const auto* device_class = std::get_if<DeviceClass>(record)) {
      facts_.classes[device_class->meta.name] = device_class;
    } else if (const auto* rule = std::get_if<DeviceTaintRule>(record)) {
      facts_.taint_rules.push_back(rule);
    } else if (const auto* inventory = std::get_if<Inventory>(record)) {
      IndexOf(inventory->meta.name).inventory = inventory;
    } else if (const auto* workload = std::get_if<Workload>(record)) {
      workloads_.push_back(workload);
      workloads_by_key_[WorkloadKey(workload->api_version, workload->kind,
                                    workload->meta.namespace_name, workload->meta.name)] = workload;
    }
  }
  IndexSlices(slices);
  IndexClaims();
}

NodeIndex& Cluster::IndexOf(std::string_view node) {
  NodeIndex& index = node.empty() ? unattached_ : nodes_[node];
  index.name = node;
  return index;
}

std::span<const CardReading> Cluster::ReadingsOn(std::string_view node) const {
  if (!usage_) return {};
  const std::vector<CardReading>& cards = usage_->cards;
  const auto first = std::partition_point(
      cards.begin(), cards.end(), [&](const CardReading& card) { return card.node < node; });
  return {first, std::partition_point(first, cards.end(),
                                      [&](const CardReading& card) { return card.node == node; })};
}

void Cluster::SetUsage(Usage usage) {
  std::vector<Warning>& warnings = provenance_.warnings;
  std::erase_if(warnings, [](const Warning& warning) { return warning.source == kMetricsSource; });
  warnings.insert(warnings.end(), usage.survey.warnings.begin(), usage.survey.warnings.end());
  const auto by_node = [](const CardReading& a, const CardReading& b) { return a.node < b.node; };
  if (!std::is_sorted(usage.cards.begin(), usage.cards.end(), by_node)) {
    std::stable_sort(usage.cards.begin(), usage.cards.end(), by_node);
  }
  usage_ = std::make_unique<const Usage>(std::move(usage));
}

const NodeIndex* Cluster::FindNode(std::string_view name) const {
  const auto found = nodes_.find(name);
  return found != nodes_.end() ? &found->second : nullptr;
}

const Pod* Cluster::FindPod(std::string_view namespace_name, std::string_view name) const {
  const std::string key = fmt::format("{}/{}", namespace_name, name);
  const auto found = std::partition_point(pods_.begin(), pods_.end(),
                                          [&](const Pod* pod) { return pod->meta.Key() < key; });
  return found != pods_.end() && (*found)->meta.Key() == key ? *found : nullptr;
}

const Workload* Cluster::FindOwner(std::string_view namespace_name, const Owner& owner) const {
  for (const std::string_view scope : {namespace_name, std::string_view()}) {
    const auto found =
        workloads_by_key_.find(WorkloadKey(owner.api_version, owner.kind, scope, owner.name));
    if (found == workloads_by_key_.end()) continue;
    const std::string& uid = found->second->meta.uid;
    return owner.uid.empty() || uid.empty() || uid == owner.uid ? found->second : nullptr;
  }
  return nullptr;
}

std::string_view Cluster::NodeOf(const Pod& pod) const {
  const auto reserved = reserved_nodes_.find(&pod);
  return reserved != reserved_nodes_.end() ? reserved->second : scheme::NodeOf(pod);
}

std::string WorkloadKey(std::string_view api_version, std::string_view kind,
                        std::string_view namespace_name, std::string_view name) {
  return fmt::format("{}/{}/{}/{}", GroupOf(api_version), kind, namespace_name, name);
}

}  // namespace xpuview::state
