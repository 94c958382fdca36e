// The violations of groups' settings that have been announced, so that each is announced once.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

void RecordViolationNews(Writing& writing, const ViolationNews& news);
// Of those that have not ended.
std::vector<std::string> OpenSubjects(const Scope& scope);

}  // namespace xpuview::ledger
