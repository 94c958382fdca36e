#include "view/pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/conceal.h"
#include "view/group_filter.h"

namespace xpuview::view {
namespace {

bool Selects(const state::Needs& needs, const Pod& pod, const state::Cluster& cluster) {
  return needs.AdmitsPod(pod.meta) &&
         (needs.every_pod || pod.meta.unreadable || scheme::IsAcceleratorPod(pod, cluster.facts()));
}

PodRow StartRow(const Pod& pod, const state::Cluster& cluster, std::vector<Warning>& warnings) {
  WarnOfFlaw("pod", pod.meta, warnings);
  PodRow row{.pod = &pod,
             .node = std::string(cluster.NodeOf(pod)),
             .wants_accelerator = scheme::IsAcceleratorPod(pod, cluster.facts()),
             .requests = AcceleratorRequests(pod, cluster.facts()),
             .job = JobOf(cluster, pod)};
  if (!pod.meta.unreadable) row.share = 0;
  return row;
}

// A watch has its own copy of a pod, so they are compared by name.
bool IsSame(const Pod* known, const Pod& pod) {
  return known != nullptr && known->meta.name == pod.meta.name &&
         known->meta.namespace_name == pod.meta.namespace_name;
}

void AddFromNode(PodRow& row, const NodeRow& node) {
  const Pod& pod = *row.pod;
  for (const Pool& pool : node.pools) {
    bool holds = false;
    for (const Holding& holding : pool.holdings) {
      if (!IsSame(holding.pod, pod)) continue;
      holds = true;
      for (const std::string& model : ModelsUnder(holding, pool)) AddUnique(row.models, model);
    }
    // One that has ended drew on the pool that offers what it requested.
    if (!holds && std::any_of(pool.resources.begin(), pool.resources.end(),
                              [&](const std::string& name) { return pod.requests.Has(name); })) {
      for (const std::string& model : ModelsUnder({}, pool)) AddUnique(row.models, model);
    }
  }
  for (const Holder& holder : node.holders) {
    if (!IsSame(holder.pod, pod) || pod.Finished()) continue;
    Accumulate(row.share, holder.share);
    for (const std::string& card : holder.Cards()) AddUnique(row.cards, card);
  }
}

// Each node is counted once, however many pods it has.
class Accounts {
 public:
  Accounts(const state::Cluster& cluster, std::vector<Warning>& warnings, bool with_usage = false)
      : cluster_(cluster), warnings_(warnings), with_usage_(with_usage) {}

  void AddTo(PodRow& row, const state::NodeIndex* index) {
    if (index == nullptr || !row.wants_accelerator) return;
    const auto [account, is_new] = rows_.try_emplace(index);
    if (is_new) account->second = SharesOn(*index, cluster_, warnings_, with_usage_);
    if (index->node == nullptr && !index->name.empty() && !row.pod->Finished() &&
        cluster_.provenance().Of(Kind::kNode) == Coverage::kAll && lost_.insert(index).second) {
      warnings_.push_back(
          {"not-found", "nodes", std::string(index->name),
           fmt::format(
               "node {} is not among the nodes read, so the shares of its pods may be unknown",
               index->name)});
    }
    AddFromNode(row, account->second);
    if (!with_usage_ || row.pod->Finished()) return;
    for (const Holder& holder : account->second.holders) {
      if (!IsSame(holder.pod, *row.pod)) continue;
      Use use = UseOf(holder, account->second, cluster_);
      // It has devices beyond its node too, which nothing measures.
      if (row.use) use = {{}, row.use->cards, false, "not all of its cards are measured"};
      row.use = std::make_shared<const Use>(std::move(use));
    }
  }
  void AddUnattachedTo(PodRow& row) {
    if (!row.pod->claims.empty() && !cluster_.unattached().claimed.empty()) {
      AddTo(row, &cluster_.unattached());
    }
  }

 private:
  const state::Cluster& cluster_;
  std::vector<Warning>& warnings_;
  bool with_usage_;
  std::map<const state::NodeIndex*, NodeRow> rows_;
  std::set<const state::NodeIndex*> lost_;
};

}  // namespace

NodeRow SharesOn(const state::NodeIndex& index, const state::Cluster& cluster,
                 std::vector<Warning>& warnings, bool with_usage) {
  std::vector<Warning> all;
  NodeRow row = RowOfNode(index, cluster, all, with_usage);
  std::copy_if(all.begin(), all.end(), std::back_inserter(warnings), [](const Warning& warning) {
    return warning.source != "pods" &&
           (warning.code != "not-listed" || warning.source == scheme::kDra);
  });
  return row;
}

state::NodeIndex IndexWith(const Pod& pod, std::string_view node, const state::Cluster& cluster) {
  const state::NodeIndex* current = cluster.FindNode(node);
  state::NodeIndex index = current != nullptr ? *current : state::NodeIndex();
  index.name = node;
  index.account.reset();
  std::erase_if(index.pods, [&](const Pod* other) { return IsSame(other, pod); });
  index.pods.push_back(&pod);
  for (scheme::ClaimedDevice& claimed : index.claimed) {
    for (scheme::ClaimUser& user : claimed.users) {
      if (IsSame(user.pod, pod)) user.pod = &pod;
    }
  }
  return index;
}

std::vector<std::string> ModelsUnder(const Holding& holding, const Pool& pool) {
  std::vector<std::string> models;
  const Card* card = pool.FindCard(holding.card);
  if (pool.described && (card == nullptr || card->model.empty())) return models;
  if (card == nullptr) return pool.Models();
  AddUnique(models, pool.ModelOf(*card));
  return models;
}

Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs) {
  return Pods(cluster, needs, [](const Pod&) { return true; });
}

Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs,
                    FunctionRef<bool(const Pod&)> test) {
  const Provenance& provenance = cluster.provenance();
  Answer<PodRow> answer{.warnings = provenance.warnings, .as_of = provenance.as_of};
  Accounts accounts(cluster, answer.warnings, needs.usage);
  GroupFilter groups(cluster, needs);
  for (const Pod* pod : cluster.pods()) {
    if (!Selects(needs, *pod, cluster) || !groups.Admits(*pod) || !test(*pod)) continue;
    PodRow& row = answer.rows.emplace_back(StartRow(*pod, cluster, answer.warnings));
    accounts.AddTo(row, cluster.FindNode(row.node));
    accounts.AddUnattachedTo(row);
  }
  for (const std::string& name : needs.names) {
    if (std::none_of(answer.rows.begin(), answer.rows.end(),
                     [&](const PodRow& row) { return row.pod->meta.name == name; })) {
      answer.warnings.push_back(
          {"not-found", "pods", name, fmt::format("found no pod named {}", name)});
    }
  }
  ConcealWarnings(answer.warnings, needs);
  return answer;
}

Answer<PodRow> ChangedPods(const state::Cluster& cluster, const state::Needs& needs,
                           const std::vector<state::Change>& changes) {
  return PodWatch(needs).Next(cluster, changes);
}

PodWatch::PodWatch(const state::Needs& needs, const std::vector<PodRow>& first) : needs_(needs) {
  if (needs.groups.empty()) return;
  for (const PodRow& row : first) members_.insert(row.pod->meta.Key());
}

bool PodWatch::Note(const Pod& pod, bool is_member) {
  if (needs_.groups.empty()) return true;
  return is_member ? !members_.insert(pod.meta.Key()).second : members_.erase(pod.meta.Key()) > 0;
}

bool PodWatch::MayHaveRegrouped(const state::Cluster& cluster,
                                const std::vector<state::Change>& changes) {
  if (needs_.groups.empty()) return false;
  const bool are_same = &cluster.groups() == &groups_.groups();
  groups_.TakeGroupsOf(cluster);
  // Where a pod that waits belongs also depends on what the nodes offer.
  return !are_same || std::ranges::any_of(changes, [](const state::Change& change) {
    const auto* node = std::get_if<Node>(change.record.get());
    return node != nullptr && change.before &&
           node->capacity != std::get<Node>(*change.before).capacity;
  });
}

Answer<PodRow> PodWatch::Next(const state::Cluster& cluster,
                              const std::vector<state::Change>& changes) {
  const Provenance& provenance = cluster.provenance();
  Answer<PodRow> answer{.warnings = provenance.warnings, .as_of = provenance.as_of};
  Accounts accounts(cluster, answer.warnings);
  GroupFilter groups(cluster, needs_);
  const auto add = [&](const Pod& pod, bool unselected, bool deleted) {
    PodRow& row = answer.rows.emplace_back(StartRow(pod, cluster, answer.warnings));
    row.unselected = unselected;
    row.deleted = deleted && !unselected;
    if (row.wants_accelerator && !row.node.empty()) {
      AddFromNode(row, SharesOn(IndexWith(pod, row.node, cluster), cluster, answer.warnings));
    }
    accounts.AddUnattachedTo(row);
    if (row.deleted) row.share = 0;
    if (row.unselected) row.share.reset();
  };
  for (const state::Change& change : changes) {
    if (KindOf(*change.record) != Kind::kPod) continue;
    const bool is_in_group = groups.Admits(change.pod());
    // A server's watch is of all pods, so it is for us to see that one has lost its label.
    // One that waited leaves a group by being bound in another.
    const bool has_left = (change.before && !needs_.selector.Matches(change.pod().meta.labels)) ||
                          (!is_in_group && !change.deleted);
    const Pod& pod = has_left && change.before ? std::get<Pod>(*change.before) : change.pod();
    const bool is_selected = Selects(needs_, pod, cluster);
    const bool was_member = Note(pod, is_selected && !has_left && !change.deleted);
    if (!is_selected || (!was_member && (has_left || !is_in_group))) continue;
    // A pod that loses its label arrives as deleted too, but was never marked for deletion.
    add(pod, has_left || (change.deleted && !needs_.selector.empty() && !pod.meta.deleting),
        change.deleted);
  }
  if (MayHaveRegrouped(cluster, changes)) {
    for (const Pod* pod : cluster.pods()) {
      if (!Selects(needs_, *pod, cluster)) continue;
      const bool is_member = groups.Admits(*pod);
      if (Note(*pod, is_member) != is_member) add(*pod, /*unselected=*/!is_member, false);
    }
  }
  ConcealWarnings(answer.warnings, needs_);
  return answer;
}

}  // namespace xpuview::view
