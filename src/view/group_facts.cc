#include "view/group_facts.h"

#include "view/facts.h"

namespace xpuview::view {

GroupTeller::GroupTeller(const ledger::OpenItems& open) : sighted_(open.observed_until) {
  for (const std::string& node : open.members) told_[node] = {};
}

std::size_t GroupTeller::Tell(const state::Cluster& cluster, bool is_timely, ledger::Batch& batch) {
  const state::NodeGroups& groups = cluster.groups();
  const std::optional<Time> sighted = is_timely && last_ ? std::nullopt : sighted_;
  if (is_timely) sighted_ = batch.at;
  const bool is_same = last_ && groups.NodesMovedSince(last_->groups()).empty() &&
                       last_->groups().NodesMovedSince(groups).empty();
  last_.emplace(state::Cluster({}, {})).TakeGroupsOf(cluster);
  if (is_same) return 0;

  for (const state::SharedNode& index : cluster.nodes()) {
    const ResourceGroup* group = groups.Of(index->name);
    if (group == nullptr || index->node == nullptr) continue;
    const Meta& meta = index->node->meta;
    const Told told{UidOf(meta), groups.known() ? group->name : ""};
    if (std::exchange(told_[meta.name], told) == told) continue;
    batch.groups.push_back({meta.name, told.uid, meta.created, told.group, sighted});
  }
  if (cluster.provenance().Of(Kind::kNode) == Coverage::kAll) {
    std::erase_if(told_, [&](const auto& entry) {
      if (groups.Of(entry.first) != nullptr) return false;
      batch.gone_members.push_back(entry.first);
      return true;
    });
  }
  return batch.groups.size() + batch.gone_members.size();
}

}  // namespace xpuview::view
