// Finds jobs and pods for a search box.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::LookUp.
std::vector<Mention> FindMentions(const Scope& scope, std::string_view text, const Sight& sight,
                                  std::size_t most);

}  // namespace xpuview::ledger
