#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

void RecordBatch(Writing& writing, const Batch& batch);

// The end of the last span in which the cluster was watched.
std::optional<Time> ObservedUntil(const Scope& scope);
// The stretches in which the cluster was watched, in order and clipped to the window.
std::vector<Period> ObservedWithin(const Scope& scope, Period window);
// The same for a chart: a record that only lags as usual reaches the present.
std::vector<Period> ObservedOrPending(const Scope& scope, Period window);
std::vector<bool> NameCards(Writing& writing, const std::vector<AssignmentFact>& facts);

}  // namespace xpuview::ledger
