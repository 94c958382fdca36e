#include "view/group_facts.h"

#include "view/facts.h"

namespace xpuview::view {

GroupTeller::GroupTeller(const ledger::OpenItems& open) : sighted_(open.observed_until) {
  for (const std::string& node : open.members) told_[node] = {};
}

std::size_t GroupTeller::Tell(const state::Cluster& cluster, bool is_timely, ledger::Batch& batch) {
  const bool is_known = cluster.groups().known();
  const bool was_known = std::exchange(was_known_, is_known);
  if (!is_known) return 0;
  const std::optional<Time> sighted = is_timely && was_known ? std::nullopt : sighted_;
  if (is_timely) sighted_ = batch.at;
  const bool is_same = was_known && cluster.groups().NodesMovedSince(last_->groups()).empty() &&
                       last_->groups().NodesMovedSince(cluster.groups()).empty();
  last_.emplace(state::Cluster({}, {})).TakeGroupsOf(cluster);
  if (is_same) return 0;

  for (const state::SharedNode& index : cluster.nodes()) {
    const ResourceGroup* group = cluster.GroupOfNode(index->name);
    if (group == nullptr || index->node == nullptr) continue;
    const Meta& meta = index->node->meta;
    const Told told{UidOf(meta), group->name};
    if (std::exchange(told_[meta.name], told) == told) continue;
    batch.groups.push_back({meta.name, told.uid, meta.created, told.group, sighted});
  }
  if (cluster.provenance().Of(Kind::kNode) == Coverage::kAll) {
    std::erase_if(told_, [&](const auto& entry) {
      if (cluster.GroupOfNode(entry.first) != nullptr) return false;
      batch.gone_members.push_back(entry.first);
      return true;
    });
  }
  return batch.groups.size() + batch.gone_members.size();
}

}  // namespace xpuview::view
