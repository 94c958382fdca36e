#include "state/cluster.h"

#include "scheme/scheme.h"

namespace xpuview::state {

Cluster::Cluster(std::vector<SharedRecord> records, Provenance provenance)
    : records_(std::move(records)), provenance_(std::move(provenance)) {
  for (const SharedRecord& record : records_) {
    if (const auto* node = std::get_if<Node>(record.get())) {
      nodes_[node->meta.name].node = node;
    } else if (const auto* pod = std::get_if<Pod>(record.get())) {
      pods_.push_back(pod);
      nodes_[scheme::NodeOf(*pod)].pods.push_back(pod);
    } else if (const auto* map = std::get_if<ConfigMap>(record.get())) {
      nodes_[scheme::NodeOf(*map)].topology = map;
    } else if (const auto* slice = std::get_if<ResourceSlice>(record.get())) {
      nodes_[slice->node_name].slices.push_back(slice);
    } else if (const auto* event = std::get_if<Event>(record.get())) {
      nodes_[event->subject_name].events.push_back(event);
    }
  }
  nodes_.erase("");  // What concerns no node.
}

const NodeIndex* Cluster::FindNode(std::string_view name) const {
  const auto found = nodes_.find(name);
  return found != nodes_.end() ? &found->second : nullptr;
}

}  // namespace xpuview::state
