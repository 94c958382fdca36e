#include "view/workload_totals.h"

#include <algorithm>

#include "view/conceal.h"
#include "view/idle.h"
#include "view/pods.h"
#include "view/summary.h"
#include "view/use.h"

namespace xpuview::view {
namespace {

using TotalsByModel = std::map<Model, WorkloadTotal>;

WorkloadName NameOfWorkload(const std::string& namespace_name, const Owner& job) {
  return {namespace_name, job.kind + '/' + job.name};
}

void AddWorkloadTotals(const TotalsByModel& terms, TotalsByModel& sums) {
  for (const auto& [model, term] : terms) {
    WorkloadTotal& sum = sums[model];
    Accumulate(sum.held, term.held);
    sum.measured += term.measured;
    sum.busy += term.busy;
    sum.idle += term.idle;
    Accumulate(sum.memory_used_bytes, term.memory_used_bytes);
  }
}

// A shared card's figure will do, as none of its sharers can be busier than it.
bool IsIdleJustNow(const Use& use) {
  const double below = IdleQuestion().below - kShareNoise;
  return use.has_all_cards && std::ranges::all_of(use.cards, [&](const CardUse& card) {
           return card.busy.value && *card.busy.value < below;
         });
}

TotalsByModel TotalsOfHolder(const Holder& holder, const NodeRow& node, const Use& use,
                             bool is_idle) {
  TotalsByModel totals;
  for (const Pool& pool : node.pools) {
    for (const Holding& holding : pool.holdings) {
      if (!holder.Has(holding)) continue;
      const std::vector<std::string> models = ModelsUnder(holding, pool);
      WorkloadTotal& total = totals[{pool.vendor, models.size() == 1 ? models[0] : ""}];
      const std::optional<double> share = holder.share ? holding.share : std::nullopt;
      Accumulate(total.held, share);
      if (!use.busy.value || !share) continue;
      total.measured += *share;
      total.busy += *share * *use.busy.value;
      if (is_idle) total.idle += *share;
    }
  }
  // What no scheme could size still makes its workload's sum unknown.
  if (totals.empty()) totals[{}].held = holder.share;
  const bool has_own_memory = totals.size() == 1 && !use.memory_used_bytes.is_shared;
  for (auto& entry : totals) {
    entry.second.memory_used_bytes = has_own_memory ? use.memory_used_bytes.value : std::nullopt;
  }
  return totals;
}

// Ties go by name, so that each scrape and each replica names the same ones.
void FoldSmallestWorkloads(std::map<WorkloadName, TotalsByModel>& totals) {
  if (totals.size() <= kMostNamed) return;
  std::vector<std::pair<double, decltype(totals.begin())>> ranked;
  for (auto entry = totals.begin(); entry != totals.end(); ++entry) {
    double held = 0;
    for (const auto& of_model : entry->second) held += of_model.second.held.value_or(0);
    if (entry->first.name != kHidden) ranked.emplace_back(held, entry);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (std::size_t rank = kMostNamed; rank < ranked.size(); ++rank) {
    const auto entry = ranked[rank].second;
    AddWorkloadTotals(entry->second, totals[{entry->first.namespace_name, std::string(kOthers)}]);
    totals.erase(entry);
  }
}

}  // namespace

WorkloadUse UseByWorkload(const std::vector<NodeRow>& nodes, const state::Cluster& cluster) {
  WorkloadUse answer;
  for (const NodeRow& node : nodes) {
    const bool is_measured = node.IsMeasured();
    for (const Holder& holder : node.holders) {
      const bool is_hidden = holder.namespace_name == kHidden;
      const Owner job = is_hidden ? Owner() : JobOf(cluster, holder).owner;
      const WorkloadName name = is_hidden
                                    ? WorkloadName{holder.namespace_name, std::string(kHidden)}
                                    : NameOfWorkload(holder.namespace_name, job);
      const Use use = is_measured ? UseOf(holder, node, cluster) : Use();
      const bool is_idle = !is_hidden && !IsStandby(holder.pod) && IsIdleJustNow(use);
      const TotalsByModel own = TotalsOfHolder(holder, node, use, is_idle);
      AddWorkloadTotals(own, answer.totals[name]);
      if (!is_idle) continue;
      answer.idle.push_back(
          {name, holder.pod_name.empty() ? "resourceclaim/" + job.name : holder.pod_name, node.name,
           own.size() == 1 ? own.begin()->first : Model(), holder.share});
    }
  }
  FoldSmallestWorkloads(answer.totals);
  std::stable_sort(answer.idle.begin(), answer.idle.end(),
                   [](const IdleHolder& a, const IdleHolder& b) { return a.share > b.share; });
  answer.idle.resize(std::min(answer.idle.size(), kMostNamed));
  return answer;
}

std::map<std::pair<WorkloadName, bool>, WorkloadWait> WaitsByWorkload(const state::Cluster& cluster,
                                                                      const state::Needs& needs) {
  std::map<std::pair<WorkloadName, bool>, WorkloadWait> sums;
  std::size_t rank = 0;
  for (const LongWait& wait : LongWaits(cluster, needs, std::nullopt)) {
    WorkloadWait& sum =
        sums[{rank++ < kMostNamed ? NameOfWorkload(wait.namespace_name, wait.job)
                                  : WorkloadName{wait.namespace_name, std::string(kOthers)},
              wait.queued}];
    sum.pods += wait.pods;
    Accumulate(sum.cards, wait.cards);
    if (!sum.since) sum.since = wait.since;  // The oldest come first.
  }
  return sums;
}

}  // namespace xpuview::view
