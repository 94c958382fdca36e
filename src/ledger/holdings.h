// A pod's intervals are stored twice. `holdings` has each card, by pod. `charges` has the sum for
// each model, by node and time, and all else that a report needs, so that it reads nothing more.
#pragma once

#include "base/function_ref.h"
#include "ledger/meter.h"
#include "ledger/shares.h"

namespace xpuview::ledger {

// Oldest first. None for a pod that was never scheduled.
std::vector<Interval> LoadIntervals(const Scope& scope, Id pod);
// What it held at that time, or at the nearest time at which it held anything.
HeldCards CardsAt(const Scope& scope, const PodRow& pod, Time time);
Period PeriodOf(const std::vector<Interval>& intervals, std::size_t i, std::optional<Time> ended);

// Sets the members of `pod` that sum its intervals up.
void SumUp(const std::vector<Interval>& intervals, PodRow& pod);
void SaveIntervals(Writing& writing, const PodRow& pod, const JobRow& job,
                   const std::vector<Interval>& intervals);
// Both arguments must be as they were saved.
void EraseIntervals(Writing& writing, const PodRow& pod, const std::vector<Interval>& intervals);
// After the job's queue or labels have changed.
void Retag(Writing& writing, const JobRow& job);

struct Charge {
  Id pod = 0;
  Period period;
  Id model = 0;
  std::string_view namespace_name;  // Valid during the visit.
  Id tags = 0;
  std::optional<double> share;
  bool is_estimate = false;
  std::optional<double> measured_seconds;  // Absent until the pod has ended: ask its meter.
  double busy_seconds = 0;
  bool is_unnamed = false;  // Some card lacks its UUID or its index.
};
// Visits those on a node that meet the period, until the visitor returns false.
void ForEachCharge(const Scope& scope, Id node, Period period,
                   FunctionRef<bool(const Charge&)> visit);

}  // namespace xpuview::ledger
