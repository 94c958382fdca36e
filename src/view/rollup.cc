#include "view/rollup.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace xpuview::view {
namespace {

class RollupRows {
 public:
  explicit RollupRows(Grouping grouping) : grouping_(grouping) {}

  RollupRow& Of(const std::string& namespace_name, const Job& job) {
    RollupRow head;
    if (grouping_ != Grouping::kQueue || job.queue.system == "kueue") {
      head.namespace_name = namespace_name;
    }
    if (grouping_ == Grouping::kJob) head.job = job;
    if (grouping_ == Grouping::kQueue) head.job.queue = job.queue;
    const Owner& owner = head.job.owner;
    const state::Queue queue = grouping_ == Grouping::kQueue ? job.queue : state::Queue();
    const std::vector<std::string> key = {
        head.namespace_name, owner.name, owner.kind,  std::string(GroupOf(owner.api_version)),
        owner.uid,           queue.name, queue.system};
    RollupRow& row = rows_.try_emplace(key, head).first->second;
    // Not every pod of a job has the queue's label.
    if (row.job.queue.name.empty()) row.job.queue = head.job.queue;
    row.job.queue_known = !row.job.queue.name.empty() || (row.job.queue_known && job.queue_known);
    return row;
  }

  std::vector<RollupRow> Take() && {
    std::vector<RollupRow> rows;
    rows.reserve(rows_.size());
    for (auto& entry : rows_) {
      std::sort(entry.second.models.begin(), entry.second.models.end());
      std::vector<std::string>& nodes = entry.second.nodes;
      std::sort(nodes.begin(), nodes.end());
      nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
      rows.push_back(std::move(entry.second));
    }
    return rows;
  }

 private:
  Grouping grouping_;
  std::map<std::vector<std::string>, RollupRow> rows_;
};

void NoteCreation(RollupRow& row, std::optional<Time> created) {
  if (created && (!row.created || created < row.created)) row.created = created;
}

// A job that only labels name has no UID. It is the one job of that name that has, if there is one.
void FillInUids(std::vector<PodRow>& pods) {
  const auto key_of = [](const PodRow& pod) {
    const Owner& owner = pod.job.owner;
    return state::WorkloadKey(owner.api_version, owner.kind, pod.pod->meta.namespace_name,
                              owner.name);
  };
  std::map<std::string, std::vector<std::string>> uids;
  for (const PodRow& pod : pods) AddUnique(uids[key_of(pod)], pod.job.owner.uid);
  for (PodRow& pod : pods) {
    const std::vector<std::string>& known = uids[key_of(pod)];
    if (known.size() == 1) pod.job.owner.uid = known[0];
  }
}

void AddPod(RollupRows& rows, const PodRow& pod) {
  RollupRow& row = rows.Of(pod.pod->meta.namespace_name, pod.job);
  const bool is_placed = !pod.pod->Finished() && !pod.node.empty();
  ++(is_placed ? row.placed : pod.pod->Finished() ? row.finished : row.waiting);
  Accumulate(row.share, pod.share);
  for (const std::string& model : pod.models) AddUnique(row.models, model);
  if (is_placed) row.nodes.push_back(pod.node);
  NoteCreation(row, pod.pod->meta.created);
}

void AddLoneClaims(RollupRows& rows, const state::NodeIndex& index, const state::Cluster& cluster,
                   const state::Needs& needs) {
  if (index.claimed.empty()) return;
  std::vector<Warning> told_of_pods;
  const NodeRow node = SharesOn(index, cluster, told_of_pods);
  for (const Pool& pool : node.pools) {
    for (const Holding& holding : pool.holdings) {
      if (holding.pod != nullptr || !needs.Sees(holding.Namespace()) ||
          (!needs.namespace_name.empty() && holding.Namespace() != needs.namespace_name)) {
        continue;
      }
      const Meta& claim = holding.claim->meta;
      RollupRow& row =
          rows.Of(claim.namespace_name,
                  {{"resource.k8s.io/v1", "ResourceClaim", claim.name, claim.uid}, "", true});
      Accumulate(row.share, holding.share);
      for (const std::string& model : ModelsUnder(holding, pool)) AddUnique(row.models, model);
      if (!node.name.empty()) row.nodes.push_back(node.name);
      NoteCreation(row, claim.created);
    }
  }
}

}  // namespace

Answer<RollupRow> Rollup(const state::Cluster& cluster, const state::Needs& needs,
                         Grouping grouping) {
  Answer<PodRow> pods = Pods(cluster, needs);
  FillInUids(pods.rows);
  RollupRows rows(grouping);
  for (const PodRow& pod : pods.rows) AddPod(rows, pod);
  if (needs.names.empty() && needs.selector.empty()) {
    for (const auto& entry : cluster.nodes()) {
      if (cluster.Selects(needs, *entry)) AddLoneClaims(rows, *entry, cluster, needs);
    }
    if (needs.groups.empty()) AddLoneClaims(rows, cluster.unattached(), cluster, needs);
  }
  return {std::move(rows).Take(), std::move(pods.warnings), pods.as_of};
}

}  // namespace xpuview::view
