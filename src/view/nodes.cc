#include "view/nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::view {
namespace {

using state::Coverage;

std::string StatusOf(const Node& node) {
  const std::string status = !node.ready ? "Unknown" : *node.ready ? "Ready" : "NotReady";
  return node.cordoned ? status + ",SchedulingDisabled" : status;
}

std::vector<std::string> RolesOf(const Node& node) {
  std::vector<std::string> roles;
  for (auto [key, value] : node.meta.labels.Entries()) {
    if (key == "kubernetes.io/role") AddUnique(roles, value);
    if (ConsumePrefix(key, "node-role.kubernetes.io/")) AddUnique(roles, key);
  }
  std::sort(roles.begin(), roles.end());
  return roles;
}

bool HoldsSomething(const Pod* pod) { return !pod->Finished() && scheme::IsAcceleratorPod(*pod); }

std::vector<Holder> HoldersOf(const std::vector<const Pod*>& pods, const std::vector<Pool>& pools) {
  std::map<const Pod*, Holder> by_pod;
  for (const Pool& pool : pools) {
    for (const Holding& holding : pool.holdings) {
      Holder& holder = by_pod.try_emplace(holding.pod, Holder{holding.pod, 0.0}).first->second;
      Accumulate(holder.share, holding.share);
      holder.holdings.push_back(holding);
      if (holding.pod->meta.unreadable) holder.share.reset();
    }
  }
  std::vector<Holder> holders;
  holders.reserve(by_pod.size());
  for (const Pod* pod : pods) {
    if (const auto found = by_pod.find(pod); found != by_pod.end()) {
      holders.push_back(std::move(found->second));
    }
  }
  return holders;
}

CardCounts CountCards(const NodeRow& row, const Node& node, Coverage pod_coverage,
                      bool pods_readable) {
  CardCounts cards{.total = 0, .held = 0, .free = 0, .unhealthy = 0};
  if (row.pools.empty()) return node.meta.unreadable ? CardCounts() : cards;
  for (const Pool& pool : row.pools) {
    Accumulate(cards.total, pool.total);
    Accumulate(cards.free, pool.unheld);
    Accumulate(cards.unhealthy, pool.unhealthy);
    cards.total_is_estimate |= pool.total_is_estimate;
    cards.free_is_bound |= pool.unheld_is_bound;
    // A claim holds cards without any pod.
    if (pool.scheme == "dra") cards.held.reset();
  }
  for (const Holder& holder : row.holders) Accumulate(cards.held, holder.share);
  if (cards.total && (node.ready != true || node.cordoned)) {
    cards.free = 0;
    cards.free_is_bound = false;
  }

  cards.partial = pod_coverage == Coverage::kPartial;
  if (!row.holders_known) cards.free.reset();
  // In a partial answer, seeing no holder says nothing.
  if (pod_coverage == Coverage::kNone || !pods_readable || (cards.partial && row.holders.empty())) {
    cards.held.reset();
  }
  return cards;
}

bool Selects(const state::Needs& needs, std::string_view name, const Node* node) {
  return needs.AdmitsName(name) &&
         (node != nullptr ? needs.selector.Matches(node->meta.labels) : needs.selector.empty());
}

void WarnOfAbsentees(const state::Needs& needs, bool listed, const std::vector<std::string>& strays,
                     Answer<NodeRow>& answer) {
  for (const std::string& name : needs.names) {
    if (std::none_of(answer.rows.begin(), answer.rows.end(),
                     [&](const NodeRow& row) { return row.name == name; })) {
      answer.warnings.push_back(
          {"not-found", "nodes", name,
           fmt::format("{} node named {}", listed ? "found no" : "cannot tell whether there is a",
                       name)});
    }
  }
  if (strays.empty()) return;
  answer.warnings.push_back(
      {"not-found", "nodes", strays.size() == 1 ? strays[0] : "",
       fmt::format("left out the accelerator pods of {} not among the nodes read: {}",
                   Plural(strays.size(), "node"), Excerpt(Join(strays, ", ")))});
}

}  // namespace

std::vector<std::string> Holder::Cards() const {
  std::vector<std::string> cards;
  for (const Holding& holding : holdings) AddUnique(cards, holding.card);
  return cards;
}

void WarnOfFlaw(std::string_view kind, const Meta& meta, std::vector<Warning>& warnings) {
  if (meta.flaw.empty()) return;
  warnings.push_back(
      {"bad-object", fmt::format("{}s", kind), meta.Key(),
       fmt::format("{} {}: {}; figures that rest on it are unknown", kind, meta.Key(), meta.flaw)});
}

NodeRow RowOfNode(std::string_view name, const state::NodeIndex& index,
                  const state::Provenance& provenance, std::vector<Warning>& warnings) {
  NodeRow row{.name = std::string(name), .node = index.node};
  const Coverage pod_coverage = provenance.Of(Kind::kPod);
  bool pods_readable = true;
  for (const Pod* pod : index.pods) {
    if (pod->Finished()) continue;
    WarnOfFlaw("pod", pod->meta, warnings);
    pods_readable &= !pod->meta.unreadable;
  }
  row.holders_known = pod_coverage == Coverage::kAll && pods_readable;
  if (index.node == nullptr) {
    // Without the node, one unit of a resource could be a card or any part of one.
    for (const Pod* pod : index.pods) {
      if (HoldsSomething(pod)) row.holders.push_back({.pod = pod});
    }
    row.cards.partial = pod_coverage == Coverage::kPartial;
    return row;
  }

  const Node& node = *index.node;
  WarnOfFlaw("node", node.meta, warnings);
  Account account = scheme::AccountFor({node, index.pods, index.topology, index.slices,
                                        provenance.Of(Kind::kResourceSlice) == Coverage::kAll});
  warnings.insert(warnings.end(), account.warnings.begin(), account.warnings.end());
  row.pools = std::move(account.pools);
  row.status = StatusOf(node);
  row.roles = RolesOf(node);
  for (const Pool& pool : row.pools) {
    AddUnique(row.schemes, pool.scheme);
    for (const std::string& model : pool.models) AddUnique(row.models, model);
  }
  row.holders = HoldersOf(index.pods, row.pools);
  row.cards = CountCards(row, node, pod_coverage, pods_readable);
  return row;
}

Answer<NodeRow> Nodes(const state::Cluster& cluster, const state::Needs& needs) {
  const state::Provenance& provenance = cluster.provenance();
  Answer<NodeRow> answer{.warnings = provenance.warnings, .as_of = provenance.as_of};
  std::vector<std::string> strays;
  for (const auto& [name, index] : cluster.nodes()) {
    if (!Selects(needs, name, index.node)) continue;
    if (index.node == nullptr &&
        std::none_of(index.pods.begin(), index.pods.end(), HoldsSomething)) {
      continue;
    }
    if (index.node == nullptr && provenance.Of(Kind::kNode) == Coverage::kAll) {
      strays.emplace_back(name);
    } else {
      answer.rows.push_back(RowOfNode(name, index, provenance, answer.warnings));
    }
  }
  for (const Pod* pod : cluster.pods()) {
    if (pod->meta.unreadable && scheme::NodeOf(*pod).empty()) {
      answer.warnings.push_back({"bad-object", "pods", pod->meta.Key(),
                                 fmt::format("pod {}: {}; it names no node, so it is not counted",
                                             pod->meta.Key(), pod->meta.flaw)});
    }
  }
  WarnOfAbsentees(needs, provenance.Of(Kind::kNode) != Coverage::kNone, strays, answer);
  return answer;
}

}  // namespace xpuview::view
