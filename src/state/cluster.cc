#include "state/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/fault.h"
#include "model/host.h"
#include "scheme/scheme.h"
#include "state/indexer.h"

namespace xpuview::state {

bool JoinedIsLess(std::initializer_list<std::string_view> pieces, std::string_view key) {
  for (const std::string_view& piece : pieces) {
    for (const std::string_view part :
         {std::string_view(&piece == pieces.begin() ? "" : "/"), piece}) {
      if (const int order = part.compare(key.substr(0, part.size())); order != 0) return order < 0;
      key.remove_prefix(part.size());
    }
  }
  return !key.empty();
}

std::shared_ptr<NodeIndex> NewNodeIndex(std::string_view name) {
  auto index = std::make_shared<NodeIndex>();
  index->own_name = std::make_shared<const std::string>(name);
  index->name = *index->own_name;
  return index;
}

NodeIndex& Cluster::Indexer::IndexOf(std::string_view node) {
  if (node.empty()) return *unattached_;
  std::shared_ptr<NodeIndex>& index = nodes_[node];
  if (!index) index = NewNodeIndex(node);
  return *index;
}

void Cluster::Indexer::Run(std::vector<SharedRecord> records, const Provenance& provenance,
                           Catalog catalog) {
  const auto index = std::make_shared<Index>();
  cluster_.index_ = index;
  index->coverage = provenance.coverage;
  index->devices = devices_;
  index->unattached = unattached_;
  scheme::ClusterFacts& facts = devices_->facts;
  facts = {.catalog = std::move(catalog),
           .slices_listed = provenance.Of(Kind::kResourceSlice) == Coverage::kAll,
           .claims_listed = provenance.Of(Kind::kResourceClaim) == Coverage::kAll};
  std::vector<const ResourceSlice*> slices;
  for (const SharedRecord& shared : records) {
    const Record* record = shared.get();
    if (const auto* node = std::get_if<Node>(record)) {
      IndexOf(node->meta.name).node = node;
    } else if (const auto* pod = std::get_if<Pod>(record)) {
      index->pods.push_back(pod);
      if (const auto name = scheme::NodeOf(*pod); !name.empty()) IndexOf(name).pods.push_back(pod);
    } else if (const auto* map = std::get_if<ConfigMap>(record)) {
      if (const auto name = scheme::TopologyNodeOf(*map); !name.empty()) {
        IndexOf(name).topology = map;
      }
      if (const auto name = scheme::DeviceInfoNodeOf(*map); !name.empty()) {
        IndexOf(name).device_info = map;
      }
    } else if (const auto* event = std::get_if<Event>(record)) {
      if (const auto name = NodeOfEvent(*event); !name.empty()) {
        IndexOf(name).events.push_back(event);
      }
    } else if (const auto* slice = std::get_if<ResourceSlice>(record)) {
      slices.push_back(slice);
    } else if (const auto* claim = std::get_if<ResourceClaim>(record)) {
      facts.claims[claim->meta.Key()] = claim;
    } else if (const auto* device_class = std::get_if<DeviceClass>(record)) {
      facts.classes[device_class->meta.name] = device_class;
    } else if (const auto* rule = std::get_if<DeviceTaintRule>(record)) {
      facts.taint_rules.push_back(rule);
    } else if (const auto* inventory = std::get_if<Inventory>(record)) {
      IndexOf(inventory->meta.name).inventory = inventory;
    } else if (const auto* workload = std::get_if<Workload>(record)) {
      index->workloads.push_back(workload);
    }
  }
  IndexSlices(slices);
  IndexClaims();
  index->nodes.reserve(nodes_.size());
  for (auto& entry : nodes_) index->nodes.push_back(std::move(entry.second));
  index->records = RecordSet(std::move(records));
}

Cluster::Cluster(std::vector<SharedRecord> records, Provenance provenance, Catalog catalog)
    : provenance_(provenance) {
  Indexer(*this).Run(std::move(records), provenance, std::move(catalog));
  SetProvenance(std::move(provenance));
}

void Cluster::SetProvenance(Provenance provenance) {
  provenance_ = std::move(provenance);
  for (const Warning& warning : index_->devices->warnings) {
    Coverage& claims = provenance_.Of(Kind::kResourceClaim);
    claims = std::min(claims, Coverage::kPartial);
    provenance_.warnings.push_back(warning);
  }
}

Account Cluster::AccountOf(const NodeIndex& index) const {
  return index.account ? *index.account : scheme::AccountFor(index, facts());
}

const NodeGroups& Cluster::groups() const {
  static const NodeGroups kNone;
  return groups_ ? *groups_ : kNone;
}

bool Cluster::Selects(const Needs& needs, const NodeIndex& index) const {
  return needs.AdmitsName(index.name) &&
         (index.node != nullptr ? needs.selector.Matches(index.node->meta.labels)
                                : needs.selector.empty()) &&
         (needs.groups.empty() || needs.AdmitsGroup(groups().Of(index.name)));
}

void Cluster::TakeGroupsOf(const Cluster& other) {
  const auto is_of_groups = [](const Warning& warning) { return warning.source == kGroupsSource; };
  groups_ = other.groups_;
  std::erase_if(provenance_.warnings, is_of_groups);
  std::copy_if(other.provenance_.warnings.begin(), other.provenance_.warnings.end(),
               std::back_inserter(provenance_.warnings), is_of_groups);
}

std::span<const CardReading> Cluster::ReadingsOn(std::string_view node) const {
  if (!usage_) return {};
  const std::vector<CardReading>& cards = usage_->cards;
  const auto first = std::partition_point(
      cards.begin(), cards.end(), [&](const CardReading& card) { return card.node < node; });
  return {first, std::partition_point(first, cards.end(),
                                      [&](const CardReading& card) { return card.node == node; })};
}

std::span<const MissingCards> Cluster::MissingOn(std::string_view node) const {
  if (!missing_) return {};
  const auto found = missing_->find(node);
  return found != missing_->end() ? found->second : std::span<const MissingCards>();
}

const Host* Cluster::HostOf(std::string_view node) const {
  if (!hosts_) return nullptr;
  const auto found = std::partition_point(hosts_->begin(), hosts_->end(),
                                          [&](const auto& host) { return host->node < node; });
  return found != hosts_->end() && (*found)->node == node ? found->get() : nullptr;
}

const std::vector<Fault>* Cluster::FaultsOn(std::string_view node) const {
  if (!faults_) return nullptr;
  const auto found =
      std::partition_point(faults_->begin(), faults_->end(),
                           [&](const NodeFaults& open) { return open->front().node < node; });
  return found != faults_->end() && (*found)->front().node == node ? found->get() : nullptr;
}

std::vector<std::string> Cluster::NodesFaultyOtherwiseThan(const Cluster& earlier) const {
  std::set<std::string> names;
  for (const OpenFaults* all : {faults_.get(), earlier.faults_.get()}) {
    if (all == nullptr || faults_ == earlier.faults_) continue;
    for (const NodeFaults& open : *all) {
      const std::string& node = open->front().node;
      if (FaultsOn(node) != earlier.FaultsOn(node)) names.insert(node);
    }
  }
  return {names.begin(), names.end()};
}

std::span<const std::shared_ptr<const Host>> Cluster::hosts() const {
  return hosts_ ? *hosts_ : std::span<const std::shared_ptr<const Host>>();
}

void Cluster::AddHosts(std::shared_ptr<const Hosts> more) {
  if (hosts().empty()) return SetHosts(std::move(more));
  if (more->empty()) return;
  Hosts all;
  std::set_union(more->begin(), more->end(), hosts_->begin(), hosts_->end(),
                 std::back_inserter(all),
                 [](const auto& a, const auto& b) { return a->node < b->node; });
  SetHosts(std::make_shared<const Hosts>(std::move(all)));
}

std::vector<std::string> Cluster::NodesHostedOtherwiseThan(const Cluster& earlier) const {
  std::vector<std::string> names;
  if (hosts_ == earlier.hosts_) return names;
  const auto before = earlier.hosts();
  auto next = before.begin();
  for (const std::shared_ptr<const Host>& host : hosts()) {
    while (next != before.end() && *next != host && (*next)->node < host->node) ++next;
    if (next == before.end() || (*next != host && (*next)->layout != host->layout)) {
      names.push_back(host->node);
    }
  }
  return names;
}

void Cluster::SetUsage(Usage usage) {
  const auto by_node = [](const CardReading& a, const CardReading& b) { return a.node < b.node; };
  if (!std::is_sorted(usage.cards.begin(), usage.cards.end(), by_node)) {
    std::stable_sort(usage.cards.begin(), usage.cards.end(), by_node);
  }
  SetUsage(std::make_shared<const Usage>(std::move(usage)));
}

void Cluster::TakeUsageOf(const Cluster& other) {
  pasts_ = other.pasts_;
  SetUsage(other.usage_);
}

Cluster Cluster::Over(Time window) const {
  Cluster over = *this;
  if (const auto past = pasts_.lower_bound(window); past != pasts_.end()) {
    over.SetUsage(past->second);
  }
  return over;
}

void Cluster::SetUsage(std::shared_ptr<const Usage> usage) {
  usage_ = std::move(usage);
  std::vector<Warning>& warnings = provenance_.warnings;
  std::erase_if(warnings, [](const Warning& warning) { return warning.source == kMetricsSource; });
  if (!usage_) return;
  warnings.insert(warnings.end(), usage_->survey.warnings.begin(), usage_->survey.warnings.end());
}

const NodeIndex* Cluster::FindNode(std::string_view name) const {
  const auto found = PlaceOfNode(nodes(), name);
  return found != nodes().end() && (*found)->name == name ? found->get() : nullptr;
}

const Pod* Cluster::FindPod(std::string_view namespace_name, std::string_view name) const {
  const std::string key = fmt::format("{}/{}", namespace_name, name);
  const auto found = PlaceOfKey(pods(), key);
  return found != pods().end() && (*found)->meta.Key() == key ? *found : nullptr;
}

std::span<const Pod* const> Cluster::PodsIn(std::string_view namespace_name) const {
  if (namespace_name.empty()) return pods();
  // A `0` comes just after a slash.
  return {PlaceOfKey(pods(), fmt::format("{}/", namespace_name)),
          PlaceOfKey(pods(), fmt::format("{}0", namespace_name))};
}

const Workload* Cluster::FindOwner(std::string_view namespace_name, const Owner& owner) const {
  for (const std::string_view scope : {namespace_name, std::string_view()}) {
    const auto found =
        PlaceOfKey(workloads(), WorkloadKey(owner.api_version, owner.kind, scope, owner.name));
    if (found == workloads().end()) continue;
    const Meta& meta = (*found)->meta;
    if (meta.name != owner.name || meta.namespace_name != scope ||
        !(*found)->Is(GroupOf(owner.api_version), owner.kind)) {
      continue;
    }
    return owner.uid.empty() || meta.uid.empty() || meta.uid == owner.uid ? *found : nullptr;
  }
  return nullptr;
}

SharedRecord Cluster::FindConfigMap(std::string namespace_name, std::string name) const {
  return index_->records.Find(
      RecordKey(ConfigMap{{.name = std::move(name), .namespace_name = std::move(namespace_name)}}));
}

std::string_view Cluster::NodeOf(const Pod& pod) const {
  const auto& reserved = index_->devices->reserved_nodes;
  const auto found = reserved.find(&pod);
  return found != reserved.end() ? found->second : scheme::NodeOf(pod);
}

}  // namespace xpuview::state
