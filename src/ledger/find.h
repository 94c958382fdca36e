#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::Find, in one cluster and in several.
std::vector<JobStatus> FindById(const Scope& scope, std::string_view id,
                                std::string_view namespace_name, const Sight& sight);
std::vector<JobStatus> FindInEach(const std::vector<Scope>& scopes, std::string_view id,
                                  std::string_view namespace_name, const Sight& sight);

}  // namespace xpuview::ledger
