#include "view/pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/nodes.h"

namespace xpuview::view {
namespace {

bool Selects(const state::Needs& needs, const Pod& pod) {
  const Meta& meta = pod.meta;
  return (needs.namespace_name.empty() || needs.namespace_name == meta.namespace_name) &&
         needs.AdmitsName(meta.name) && needs.selector.Matches(meta.labels) &&
         (needs.every_pod || meta.unreadable || scheme::IsAcceleratorPod(pod));
}

bool DrawsOn(const Pod& pod, const Pool& pool) {
  return std::any_of(pool.resources.begin(), pool.resources.end(),
                     [&](const std::string& resource) { return pod.requests.Has(resource); }) ||
         std::any_of(pool.holdings.begin(), pool.holdings.end(),
                     [&](const Holding& holding) { return holding.pod == &pod; });
}

PodRow StartRow(const Pod& pod, std::vector<Warning>& warnings) {
  WarnOfFlaw("pod", pod.meta, warnings);
  PodRow row{.pod = &pod,
             .node = std::string(scheme::NodeOf(pod)),
             .wants_accelerator = scheme::IsAcceleratorPod(pod)};
  if (!pod.meta.unreadable) row.share = 0;
  return row;
}

void FillFromNode(PodRow& row, const NodeRow& node) {
  for (const Pool& pool : node.pools) {
    if (!DrawsOn(*row.pod, pool)) continue;
    for (const std::string& model : pool.models) AddUnique(row.models, model);
  }
  for (const Holder& holder : node.holders) {
    if (holder.pod != row.pod) continue;
    row.share = holder.share;
    row.cards = holder.Cards();
  }
}

// The node's row, with only those of its warnings that bear on a pod's share.
NodeRow AccountOf(std::string_view name, const state::NodeIndex& index,
                  const state::Provenance& provenance, std::vector<Warning>& warnings) {
  std::vector<Warning> all;
  NodeRow row = RowOfNode(name, index, provenance, all);
  std::copy_if(all.begin(), all.end(), std::back_inserter(warnings), [](const Warning& warning) {
    return warning.source != "pods" && warning.code != "not-listed";
  });
  return row;
}

}  // namespace

Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs) {
  const state::Provenance& provenance = cluster.provenance();
  Answer<PodRow> answer{.warnings = provenance.warnings, .as_of = provenance.as_of};
  std::map<std::string_view, NodeRow> accounts;
  for (const Pod* pod : cluster.pods()) {
    if (!Selects(needs, *pod)) continue;
    PodRow& row = answer.rows.emplace_back(StartRow(*pod, answer.warnings));
    const state::NodeIndex* index = cluster.FindNode(row.node);
    if (!row.wants_accelerator || index == nullptr) continue;
    const auto [account, is_new] = accounts.try_emplace(scheme::NodeOf(*pod));
    if (is_new) account->second = AccountOf(row.node, *index, provenance, answer.warnings);
    FillFromNode(row, account->second);
  }
  for (const std::string& name : needs.names) {
    if (std::none_of(answer.rows.begin(), answer.rows.end(),
                     [&](const PodRow& row) { return row.pod->meta.name == name; })) {
      answer.warnings.push_back(
          {"not-found", "pods", name, fmt::format("found no pod named {}", name)});
    }
  }
  return answer;
}

Answer<PodRow> ChangedPods(const state::Cluster& cluster, const state::Needs& needs,
                           const std::vector<state::PodChange>& changes) {
  const state::Provenance& provenance = cluster.provenance();
  Answer<PodRow> answer{.warnings = provenance.warnings, .as_of = provenance.as_of};
  for (const state::PodChange& change : changes) {
    const Pod& pod = change.pod();
    if (!Selects(needs, pod)) continue;
    PodRow& row = answer.rows.emplace_back(StartRow(pod, answer.warnings));
    // A pod that loses its label arrives as deleted too, but was never marked for deletion.
    row.unselected = change.deleted && !needs.selector.empty() && !pod.meta.deleting;
    row.deleted = change.deleted && !row.unselected;
    if (row.wants_accelerator && !row.node.empty()) {
      // The cluster has a later state of this pod, or none.
      const state::NodeIndex* current = cluster.FindNode(row.node);
      state::NodeIndex index = current != nullptr ? *current : state::NodeIndex();
      std::erase_if(index.pods,
                    [&](const Pod* other) { return other->meta.Key() == pod.meta.Key(); });
      index.pods.push_back(&pod);
      FillFromNode(row, AccountOf(row.node, index, provenance, answer.warnings));
    }
    if (row.deleted) row.share = 0;
    if (row.unselected) row.share.reset();
  }
  return answer;
}

Resources AcceleratorRequests(const Pod& pod) {
  Resources requests;
  for (const auto& [name, amount] : pod.requests) {
    if (!amount.IsZero() && scheme::IsAcceleratorResource(name)) requests.Set(name, amount);
  }
  return requests;
}

}  // namespace xpuview::view
