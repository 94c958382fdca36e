#include "view/node_teller.h"

#include "model/host.h"
#include "view/facts.h"

namespace xpuview::view {

NodeTeller::NodeTeller(const ledger::OpenItems& open) {
  for (const std::string& name : open.nodes) told_[name] = 0;
}

bool NodeTeller::TimeAgents(const Bulletin& bulletin) {
  constexpr Time kAgentsReturn = 120;
  if (bulletin.last == nullptr && !told_.empty()) agents_due_ = bulletin.at + kAgentsReturn;
  if (!agents_due_ || agents_due_ > bulletin.at) return false;
  agents_due_.reset();
  return true;
}

void NodeTeller::Tell(const NodeRow& node, Bulletin& bulletin) {
  std::optional<ledger::NodeFact> fact = FactOfNode(node);
  if (!fact || (fact->stocks.empty() && !told_.contains(node.name))) return;
  fact->awaits_agent =
      node.host != nullptr ? node.host->IsCutOffFromCards() : agents_due_.has_value();
  const std::size_t digest = DigestOf(*fact);
  if (std::exchange(told_[node.name], digest) != digest) {
    bulletin.Add(&ledger::Batch::nodes, std::move(*fact));
  }
}

void NodeTeller::TellGoing(const state::Change& deletion, Bulletin& bulletin) {
  const std::string& name = MetaOf(*deletion.record).name;
  const bool is_fresh = bulletin.last != nullptr && told_.contains(name) &&
                        deletion.at >= bulletin.at - Vigil::kFlushInterval;
  if (!is_fresh) TellEarlierGoing(deletion, bulletin);
  const state::NodeIndex* index = bulletin.cluster.FindNode(name);
  // In a replay, the ledger may have its successor already.
  if (bulletin.last == nullptr && index != nullptr && index->node != nullptr) return;
  if (told_.erase(name) == 0) return;
  bulletin.Add(
      bulletin.vigil.IsLate(deletion) ? &ledger::Batch::vanished_nodes : &ledger::Batch::gone_nodes,
      name);
  // A batch has no order among its nodes, and this one is back already.
  if (index != nullptr) bulletin.Send();
}

// Of a node that went while nothing could be recorded, and may have come meanwhile too.
void NodeTeller::TellEarlierGoing(const state::Change& deletion, Bulletin& bulletin) const {
  const Meta& node = MetaOf(*deletion.record);
  const bool is_known = told_.contains(node.name);
  if (bulletin.vigil.IsLate(deletion)) {
    if (is_known) bulletin.SendApart({.at = deletion.at, .vanished_nodes = {node.name}});
    return;
  }
  ledger::Batch earlier{.at = deletion.at, .gone_nodes = {node.name}};
  const std::optional<Time> recorded_until = bulletin.vigil.RecordedUntil();
  if (!is_known || node.created > recorded_until) {
    if (deletion.at <= recorded_until) return;
    const state::Cluster former = bulletin.departed.ClusterOf(deletion);
    std::vector<Warning> told_by_views;
    auto fact = FactOfNode(RowOfNode(*former.FindNode(node.name), former, told_by_views));
    if (fact && !fact->stocks.empty()) earlier.nodes = {std::move(*fact)};
    if (earlier.nodes.empty() && !is_known) return;
  }
  bulletin.SendApart(std::move(earlier));
}

void NodeTeller::TellVanished(Bulletin& bulletin) {
  if (bulletin.cluster.provenance().Of(Kind::kNode) != Coverage::kAll) return;
  std::erase_if(told_, [&](const auto& entry) {
    const state::NodeIndex* index = bulletin.cluster.FindNode(entry.first);
    if (index != nullptr && index->node != nullptr) return false;
    bulletin.Add(&ledger::Batch::vanished_nodes, entry.first);
    return true;
  });
}

}  // namespace xpuview::view
