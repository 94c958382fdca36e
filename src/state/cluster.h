#pragma once

#include <list>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "model/account.h"
#include "model/provenance.h"
#include "model/usage.h"
#include "scheme/records.h"
#include "state/needs.h"
#include "state/node_groups.h"
#include "state/record_set.h"

namespace xpuview {
struct Fault;
struct Host;
}  // namespace xpuview

namespace xpuview::state {

struct NodeIndex : scheme::NodeRecords {
  std::vector<const Event*> events;
  std::shared_ptr<const std::string> own_name;  // Behind `name`, since records come and go.
  std::shared_ptr<const Account> account;       // If the cluster keeps them. Reset it in a copy.
};
using SharedNode = std::shared_ptr<const NodeIndex>;

// What has become of one object.
struct Change {
  SharedRecord record;  // As it is now, or was last seen.
  bool deleted = false;
  bool missed = false;  // It happened while the watch was away.
  SharedRecord before;  // Null for one that is new.
  Time at = 0;          // When we learnt of it.

  const Pod& pod() const { return std::get<Pod>(*record); }
};

// Cards that a node used to have, and that nobody has retired.
struct MissingCards {
  std::string vendor;
  std::string model;
  std::string uuid;  // Of one that a source had named.
  std::optional<std::int64_t> index;
  std::int64_t count = 1;
  Time since = 0;
  bool operator==(const MissingCards&) const = default;
};
using MissingByNode = std::map<std::string, std::vector<MissingCards>, std::less<>>;

using Hosts = std::vector<std::shared_ptr<const Host>>;  // By node.

// The faults of one node that are open, oldest first. There is at least one.
using NodeFaults = std::shared_ptr<const std::vector<Fault>>;
using OpenFaults = std::vector<NodeFaults>;  // By node.

// Usage with other histories than a cluster's own, by their windows.
using Pasts = std::map<Time, std::shared_ptr<const Usage>>;

// An immutable, indexed snapshot, which is cheap to copy. Pointers into it last as long as any
// copy.
class Cluster {
 public:
  // `records` are in the order of their keys within each kind, without repeats.
  Cluster(std::vector<SharedRecord> records, Provenance provenance, Catalog catalog = {});

  // The same cluster with each node's account worked out once and kept. Those of `earlier`, which
  // may be null, serve for the nodes whose records are the same.
  Cluster WithAccounts(const Cluster* earlier) const;
  // With accounts kept, what the changes make of it. The nodes that they do not touch are shared.
  Cluster After(const std::vector<Change>& changes, Provenance provenance) const;
  // The nodes, in either cluster, whose accounts are not the very same. Both must keep accounts.
  // An empty name stands for the unattached devices.
  std::vector<std::string> NodesChangedSince(const Cluster& earlier) const;
  // Those whose missing cards differ.
  std::vector<std::string> NodesMissingOtherwiseThan(const Cluster& earlier) const;
  // Those whose open faults do.
  std::vector<std::string> NodesFaultyOtherwiseThan(const Cluster& earlier) const;
  // Those whose agents give another layout.
  std::vector<std::string> NodesHostedOtherwiseThan(const Cluster& earlier) const;

  std::vector<SharedRecord> records() const { return index_->records.All(); }
  const Provenance& provenance() const { return provenance_; }
  const scheme::ClusterFacts& facts() const { return index_->devices->facts; }
  const std::vector<const Pod*>& pods() const { return index_->pods; }
  const std::vector<const Workload*>& workloads() const { return index_->workloads; }
  // By name.
  const std::vector<SharedNode>& nodes() const { return index_->nodes; }
  // DRA devices that belong to no one node, and their claims.
  const NodeIndex& unattached() const { return *index_->unattached; }
  Account AccountOf(const NodeIndex& index) const;

  // There are none unless the needs had them.
  const NodeGroups& groups() const;
  // Null for a node that is gone, and while the definitions are unknown.
  const ResourceGroup* GroupOfNode(std::string_view node) const {
    return groups().known() ? groups().Of(node) : nullptr;
  }
  // By its name, its labels and its group. With nodes as the subject.
  bool Selects(const Needs& needs, const NodeIndex& index) const;

  // Null unless it was looked for.
  const Usage* usage() const { return usage_.get(); }
  const std::shared_ptr<const Usage>& shared_usage() const { return usage_; }
  // Those of the groups' idle timeouts, if the needs had them.
  const Pasts& pasts() const { return pasts_; }
  // With the shortest of those that covers the window for its usage, if there is one.
  Cluster Over(Time window) const;
  bool HasReadings() const { return usage_ && !usage_->cards.empty(); }
  std::span<const CardReading> ReadingsOn(std::string_view node) const;
  // Only a server remembers any.
  std::span<const MissingCards> MissingOn(std::string_view node) const;
  // Null unless the node's agent has reported to this server.
  const Host* HostOf(std::string_view node) const;
  std::span<const std::shared_ptr<const Host>> hosts() const;

  // Null except in a server, which alone keeps faults and holds their cards.
  const OpenFaults* faults() const { return faults_.get(); }
  // Null if none is open.
  const std::vector<Fault>* FaultsOn(std::string_view node) const;

  // These are for the source, before it hands the cluster out.
  // The warnings of the usage join the provenance's.
  void SetUsage(Usage usage);
  void SetUsage(std::shared_ptr<const Usage> usage);
  void SetPasts(Pasts pasts) { pasts_ = std::move(pasts); }
  void TakeUsageOf(const Cluster& other);
  void SetMissing(std::shared_ptr<const MissingByNode> missing) { missing_ = std::move(missing); }
  void SetHosts(std::shared_ptr<const Hosts> hosts) { hosts_ = std::move(hosts); }
  // Those that it has stay for the other nodes.
  void AddHosts(std::shared_ptr<const Hosts> more);
  void SetFaults(std::shared_ptr<const OpenFaults> faults) { faults_ = std::move(faults); }
  void SetGroups(std::shared_ptr<const NodeGroups> groups) { groups_ = std::move(groups); }
  void TakeGroupsOf(const Cluster& other);
  Provenance& mutable_provenance() { return provenance_; }

  // Each is null when there is no such record. An owner's UID must match, if it has one.
  const NodeIndex* FindNode(std::string_view name) const;
  const Pod* FindPod(std::string_view namespace_name, std::string_view name) const;
  // Of all namespaces, for an empty one.
  std::span<const Pod* const> PodsIn(std::string_view namespace_name) const;
  const Workload* FindOwner(std::string_view namespace_name, const Owner& owner) const;
  SharedRecord FindConfigMap(std::string namespace_name, std::string name) const;
  // For the kinds that have no index of their own. The namespace is empty for a kind without one.
  template <typename Object>
  const Object* Find(const std::string& namespace_name, const std::string& name) const {
    const Object wanted{{.name = name, .namespace_name = namespace_name}};
    return std::get_if<Object>(index_->records.Find(RecordKey(wanted)).get());
  }
  // Of all namespaces, for an empty one.
  template <typename Object>
  std::vector<const Object*> AllIn(const std::string& namespace_name) const {
    const Object first{{.namespace_name = namespace_name}};
    std::vector<const Object*> all;
    for (const Record* record : index_->records.WithPrefix(RecordKey(first))) {
      all.push_back(&std::get<Object>(*record));
    }
    return all;
  }

  // As scheme::NodeOf, and for an unbound pod also the node of a claim that is reserved for it.
  std::string_view NodeOf(const Pod& pod) const;

 private:
  // What follows from DRA's records, which can bear on any node.
  struct Devices {
    scheme::ClusterFacts facts;
    std::list<scheme::DevicePool> pools;
    std::map<const Pod*, std::string_view> reserved_nodes;
    std::set<std::string> users;    // The keys of the pods that claims are reserved for.
    std::vector<Warning> warnings;  // Of claims that may hold any device.
  };
  struct Index {
    RecordSet records{{}};
    std::array<Coverage, kKindCount> coverage{};  // As it was listed.
    std::shared_ptr<const Devices> devices;
    std::vector<const Pod*> pods;
    std::vector<const Workload*> workloads;
    std::vector<SharedNode> nodes;
    SharedNode unattached;
  };
  class Indexer;
  class Patcher;

  void SetProvenance(Provenance provenance);

  std::shared_ptr<const Index> index_;
  Provenance provenance_;
  std::shared_ptr<const Usage> usage_;
  Pasts pasts_;
  std::shared_ptr<const MissingByNode> missing_;
  std::shared_ptr<const Hosts> hosts_;
  std::shared_ptr<const OpenFaults> faults_;
  std::shared_ptr<const NodeGroups> groups_;
};

}  // namespace xpuview::state
