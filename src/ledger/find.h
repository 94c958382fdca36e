#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::Find.
std::vector<JobStatus> FindById(const Scope& scope, std::string_view id,
                                std::string_view namespace_name, const Sight& sight);

}  // namespace xpuview::ledger
