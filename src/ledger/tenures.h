// Holdings as intervals, for charts of a node's or a job's cards.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

Tenures ListTenuresOnNode(const Scope& scope, const std::string& node, Period window,
                          const Sight& sight, std::size_t most_pods);
Tenures ListTenuresOfJob(const Scope& scope, const JobStatus& job);

}  // namespace xpuview::ledger
