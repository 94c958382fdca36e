#pragma once

#include <list>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/provenance.h"
#include "model/usage.h"
#include "scheme/records.h"

namespace xpuview::state {

using SharedRecord = std::shared_ptr<const Record>;

struct NodeIndex : scheme::NodeRecords {
  std::vector<const Event*> events;
};

// An immutable, indexed snapshot. Pointers into it last as long as it does, also if it is moved.
class Cluster {
 public:
  // `records` are in the order of their keys within each kind, without repeats.
  Cluster(std::vector<SharedRecord> records, Provenance provenance, Catalog catalog = {});
  Cluster(Cluster&&) = default;
  Cluster& operator=(Cluster&&) = default;

  const std::vector<SharedRecord>& records() const { return records_; }
  const Provenance& provenance() const { return provenance_; }
  const scheme::ClusterFacts& facts() const { return facts_; }
  const std::vector<const Pod*>& pods() const { return pods_; }
  const std::vector<const Workload*>& workloads() const { return workloads_; }
  const std::map<std::string_view, NodeIndex>& nodes() const { return nodes_; }
  // DRA devices that belong to no one node, and their claims.
  const NodeIndex& unattached() const { return unattached_; }

  // Null unless it was looked for.
  const Usage* usage() const { return usage_.get(); }
  std::span<const CardReading> ReadingsOn(std::string_view node) const;
  // For the source, before it hands the cluster out. The warnings join the provenance's.
  void SetUsage(Usage usage);

  // Each is null when there is no such record. An owner's UID must match, if it has one.
  const NodeIndex* FindNode(std::string_view name) const;
  const Pod* FindPod(std::string_view namespace_name, std::string_view name) const;
  const Workload* FindOwner(std::string_view namespace_name, const Owner& owner) const;

  // As scheme::NodeOf, and for an unbound pod also the node of a claim that is reserved for it.
  std::string_view NodeOf(const Pod& pod) const;

 private:
  NodeIndex& IndexOf(std::string_view node);
  // These two are in dra_index.cc.
  void IndexSlices(const std::vector<const ResourceSlice*>& slices);
  void IndexClaims();

  std::vector<SharedRecord> records_;
  Provenance provenance_;
  scheme::ClusterFacts facts_;
  std::vector<const Pod*> pods_;
  std::vector<const Workload*> workloads_;
  std::map<std::string, const Workload*> workloads_by_key_;
  std::list<scheme::DevicePool> device_pools_;
  std::map<const Pod*, std::string_view> reserved_nodes_;
  std::map<std::string_view, NodeIndex> nodes_;
  NodeIndex unattached_;
  std::unique_ptr<const Usage> usage_;
};

// Unique among workloads.
std::string WorkloadKey(std::string_view api_version, std::string_view kind,
                        std::string_view namespace_name, std::string_view name);

}  // namespace xpuview::state
