#include "view/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "view/group_filter.h"
#include "view/sources.h"
#include "view/waiting.h"

namespace xpuview::view {
namespace {

std::vector<UnhealthyNode> UnhealthyNodes(const std::vector<NodeRow>& nodes) {
  std::vector<UnhealthyNode> rows;
  for (const NodeRow& node : nodes) {
    UnhealthyNode row{.node = node.name, .total = node.cards.total};
    for (const Pool& pool : node.pools) {
      if (!(pool.unhealthy > 0)) continue;
      row.unhealthy += *pool.unhealthy;
      for (const std::string& model : pool.Models()) AddUnique(row.models, model);
      for (const Card& card : pool.cards) {
        if (card.healthy == false) row.cards.push_back(card.uuid.empty() ? card.id : card.uuid);
      }
    }
    if (row.unhealthy > 0) rows.push_back(std::move(row));
  }
  std::stable_sort(rows.begin(), rows.end(), [](const UnhealthyNode& a, const UnhealthyNode& b) {
    return a.unhealthy > b.unhealthy;
  });
  return rows;
}

}  // namespace

std::vector<LongWait> LongWaits(const state::Cluster& cluster, const state::Needs& needs,
                                std::optional<Time> long_wait) {
  std::map<std::pair<std::string, bool>, LongWait> by_job;
  Sizer sizer(cluster);
  GroupFilter groups(cluster, needs);
  std::vector<Warning> told_by_free;
  for (const Waiter& waiter : Waiters(cluster, told_by_free)) {
    const Meta& meta = waiter.pod.meta;
    if (long_wait && (!meta.created || *meta.created > cluster.provenance().as_of - *long_wait)) {
      continue;
    }
    if (!needs.Sees(meta.namespace_name) || !groups.Admits(waiter.pod)) continue;
    const Owner job = JobOf(cluster, waiter);
    LongWait& wait =
        by_job
            .try_emplace(
                {state::WorkloadKey(job.api_version, job.kind, meta.namespace_name, job.name),
                 waiter.queued},
                LongWait{meta.namespace_name, job, waiter.queued, 0, 0, meta.created})
            .first->second;
    wait.pods += waiter.count;
    wait.is_on_record |= !waiter.queued || CanBeRecorded(waiter, job);
    if (meta.created) wait.since = std::min(wait.since.value_or(*meta.created), *meta.created);
    Accumulate(wait.cards, sizer.CardsOf(waiter));
  }
  std::vector<LongWait> waits;
  waits.reserve(by_job.size());
  for (auto& entry : by_job) waits.push_back(std::move(entry.second));
  std::stable_sort(waits.begin(), waits.end(), [](const LongWait& a, const LongWait& b) {
    return a.since && (!b.since || a.since < b.since);
  });
  return waits;
}

Summary Summarize(const state::Cluster& cluster, const state::Needs& needs,
                  const IdleQuestion& question, Time long_wait) {
  // What is free must be what `free` says, with or without readings.
  state::Needs of_records = needs;
  of_records.usage = false;
  FreeAnswer free = Free(cluster, of_records, {});
  Summary summary{.free = std::move(free.rows),
                  .idle = Idle(cluster, needs, question),
                  .warnings = std::move(free.warnings),
                  .as_of = free.as_of};
  const Provenance& provenance = cluster.provenance();
  if (provenance.Of(Kind::kPod) != Coverage::kNone) {
    summary.waits = LongWaits(cluster, needs, long_wait);
  }
  if (provenance.Of(Kind::kNode) != Coverage::kNone) {
    const std::vector<NodeRow> nodes = Nodes(cluster, of_records).rows;
    summary.unhealthy = UnhealthyNodes(nodes);
    for (const NodeRow& node : nodes) {
      for (const state::MissingCards& cards : node.missing) {
        summary.missing.push_back({node.name, cards});
      }
    }
  }
  summary.faults = OpenFaultRows(cluster, needs);
  // Definitions that nobody has asked for are unknown without a warning.
  const bool lacks_groups =
      !cluster.groups().known() &&
      std::ranges::count(provenance.warnings, kGroupsSource, &Warning::source) > 0;
  if (lacks_groups || cluster.groups().HasRules()) summary.violations = Violations(cluster, needs);
  for (SourceReport& report : Sources(cluster, needs).rows) {
    if (IsBroken(report, cluster)) summary.broken.push_back(std::move(report));
  }
  std::set<std::string> told;
  for (const Warning& warning : summary.warnings) told.insert(warning.message);
  for (const Warning& warning : summary.idle.warnings) {
    if (!told.contains(warning.message)) summary.warnings.push_back(warning);
  }
  return summary;
}

}  // namespace xpuview::view
