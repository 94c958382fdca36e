// The making of a Cluster's index, for this layer alone.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "state/cluster.h"

namespace xpuview::state {

// Indexes all records of a cluster that has none yet.
class Cluster::Indexer {
 public:
  explicit Indexer(Cluster& cluster) : cluster_(cluster) {}
  void Run(std::vector<SharedRecord> records, const Provenance& provenance, Catalog catalog);

 private:
  NodeIndex& IndexOf(std::string_view node);
  // These two are in dra_index.cc.
  void IndexSlices(const std::vector<const ResourceSlice*>& slices);
  void IndexClaims();

  Cluster& cluster_;
  std::shared_ptr<Devices> devices_ = std::make_shared<Devices>();
  std::map<std::string_view, std::shared_ptr<NodeIndex>> nodes_;
  std::shared_ptr<NodeIndex> unattached_ = std::make_shared<NodeIndex>();
};

std::shared_ptr<NodeIndex> NewNodeIndex(std::string_view name);

// Empty for one that is of another kind of object.
inline std::string_view NodeOfEvent(const Event& event) {
  return event.subject_kind == "Node" ? event.subject_name : std::string_view();
}

// Whether those pieces, with slashes between them, come before `key`.
bool JoinedIsLess(std::initializer_list<std::string_view> pieces, std::string_view key);

// Each gives the first of a sorted list that does not come before the key.
template <typename Objects>
auto PlaceOfKey(Objects& objects, std::string_view key) {
  return std::partition_point(objects.begin(), objects.end(), [&](const auto* object) {
    const Meta& meta = object->meta;
    if constexpr (std::is_same_v<decltype(object), const Workload*>) {
      return JoinedIsLess(
          {GroupOf(object->api_version), object->kind, meta.namespace_name, meta.name}, key);
    } else {
      return meta.namespace_name.empty() ? meta.name.compare(key) < 0
                                         : JoinedIsLess({meta.namespace_name, meta.name}, key);
    }
  });
}
template <typename Nodes>
auto PlaceOfNode(Nodes& nodes, std::string_view name) {
  return std::partition_point(nodes.begin(), nodes.end(),
                              [&](const SharedNode& node) { return node->name < name; });
}

}  // namespace xpuview::state
