#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::Prune.
bool PruneSome(Writing& writing);

}  // namespace xpuview::ledger
