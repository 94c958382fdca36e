#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::Search. A failure is the transaction's.
JobPage SearchJobs(const Scope& scope, const JobSearch& search);

}  // namespace xpuview::ledger
