#include "ledger/tenures.h"

#include <map>
#include <set>

#include "ledger/catalog.h"
#include "ledger/holdings.h"
#include "ledger/record.h"
#include "model/account.h"

namespace xpuview::ledger {
namespace {

Period PeriodOfTenure(const Tenure& tenure) { return {tenure.since, tenure.until.value_or(kOpen)}; }

// Whether it leaves no room on its cards. Several shares of unnamed cards may add up to 1 too.
bool IsWhole(const Tenure& tenure) {
  return tenure.share >= 1 - kShareNoise &&
         (IsNamed(tenure.card) || tenure.scheme == "whole" || tenure.scheme == "topology");
}

void AddTenures(const Scope& scope, const PodRow& pod, Period window, std::vector<Tenure>& all) {
  const std::vector<Interval> intervals = LoadIntervals(scope, pod.id);
  const Meter meter = Meter::Of(scope, pod);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Period period = PeriodOf(intervals, i, pod.ended);
    if (!period.Meets(window)) continue;
    for (UsedCard& used : meter.Annotate(intervals[i].cards)) {
      all.push_back({std::move(used), pod.node, period.since,
                     period.until == kOpen ? std::nullopt : std::optional(period.until),
                     pod.namespace_name, pod.name, pod.uid});
    }
  }
}

// Adds those of a node's newest pods, and returns whether that was all of them.
bool AddTenuresOnNode(const Scope& scope, const std::string& node, Period window,
                      std::size_t most_pods, std::vector<Tenure>& all) {
  std::map<Id, Time> ends;
  for (const NodeName& known : NodesNamed(scope, {node})) {
    ForEachCharge(scope, known.id, window, [&](const Charge& charge) {
      Time& end = ends.try_emplace(charge.pod, kEarliestTime).first->second;
      end = std::max(end, charge.period.until);
      return true;
    });
  }
  std::set<std::pair<Time, Id>> newest;
  for (const auto& [pod, end] : ends) {
    newest.emplace(end, pod);
    if (newest.size() > most_pods) newest.erase(newest.begin());
  }
  for (const auto& [end, id] : newest) {
    if (const std::optional<PodRow> pod = PodById(scope, id)) AddTenures(scope, *pod, window, all);
  }
  return newest.size() == ends.size();
}

// Of one node, in which there may be more unless it `is_all`.
void MarkShared(std::vector<Tenure>& tenures, bool is_all) {
  std::vector<Tenure*> parts;
  for (Tenure& tenure : tenures) {
    if (is_all || IsWhole(tenure)) tenure.is_shared = false;
    if (!IsWhole(tenure)) parts.push_back(&tenure);
  }
  std::sort(parts.begin(), parts.end(),
            [](const Tenure* a, const Tenure* b) { return a->since < b->since; });
  std::vector<Tenure*> lasting;
  for (Tenure* next : parts) {
    std::erase_if(lasting,
                  [&](const Tenure* old) { return old->until && old->until <= next->since; });
    for (Tenure* other : lasting) {
      if (other->pod_uid == next->pod_uid) continue;
      const Hardware& a = next->card;
      const Hardware& b = other->card;
      const bool are_told_apart = (!a.uuid.empty() && !b.uuid.empty()) || (a.index && b.index);
      if (IsSameCard(a, b)) {
        next->is_shared = other->is_shared = true;
      } else if (!are_told_apart) {
        if (next->is_shared == false) next->is_shared.reset();
        if (other->is_shared == false) other->is_shared.reset();
      }
    }
    lasting.push_back(next);
  }
}

void Conclude(const Scope& scope, Period window, Tenures& tenures) {
  std::stable_sort(tenures.items.begin(), tenures.items.end(),
                   [](const Tenure& a, const Tenure& b) { return a.since < b.since; });
  for (const Period span : ObservedOrPending(scope, window)) {
    tenures.observed.emplace_back(span.since, span.until);
  }
}

// Those of one attempt, each with whether it was shared.
std::vector<Tenure> TenuresOfAttempt(const Scope& scope, const Attempt& attempt, bool is_request) {
  constexpr std::size_t kMostNeighbours = 100;
  const std::optional<PodRow> pod = PodByUid(scope, attempt.pod_uid);
  if (!pod || !pod->scheduled) return {};
  Period period{*pod->scheduled, pod->ended.value_or(kOpen)};
  if (is_request) {
    const std::optional<Milliseconds> start = attempt.started ? attempt.started : attempt.ended;
    if (!start) return {};
    period = {*start / 1000, attempt.ended ? (*attempt.ended + 999) / 1000 : kOpen};
  }
  std::vector<Tenure> own;
  AddTenures(scope, *pod, period, own);
  for (Tenure& tenure : own) {
    const Period part = PeriodOfTenure(tenure).Within(period);
    tenure.since = part.since;
    if (part.until != kOpen) tenure.until = part.until;
  }
  const std::size_t count = own.size();
  bool is_all = true;
  if (!std::all_of(own.begin(), own.end(), IsWhole)) {
    is_all = AddTenuresOnNode(scope, pod->node, period, kMostNeighbours, own);
  }
  MarkShared(own, is_all);
  own.resize(count);
  return own;
}

}  // namespace

Tenures ListTenuresOnNode(const Scope& scope, const std::string& node, Period window,
                          const Sight& sight, std::size_t most_pods) {
  Tenures tenures;
  tenures.is_cut = !AddTenuresOnNode(scope, node, window, most_pods, tenures.items);
  MarkShared(tenures.items, !tenures.is_cut);
  for (Tenure& tenure : tenures.items) {
    if (Sees(sight, tenure.namespace_name)) continue;
    tenure = {{HeldCard(tenure)}, node, tenure.since, tenure.until, "", "", "", tenure.is_shared};
  }
  Conclude(scope, window, tenures);
  return tenures;
}

Tenures ListTenuresOfJob(const Scope& scope, const JobStatus& job) {
  Tenures tenures{.is_cut = job.all_attempts > std::ssize(job.attempts)};
  Period life{kOpen, kEarliestTime};
  for (const Attempt& attempt : job.attempts) {
    for (Tenure& tenure : TenuresOfAttempt(scope, attempt, job.owner.Is("", "Request"))) {
      const Period period = PeriodOfTenure(tenure);
      life = {std::min(life.since, period.since), std::max(life.until, period.until)};
      tenures.items.push_back(std::move(tenure));
    }
  }
  Conclude(scope, life, tenures);
  return tenures;
}

}  // namespace xpuview::ledger
