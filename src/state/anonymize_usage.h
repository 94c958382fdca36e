#pragma once

#include "model/usage.h"
#include "state/aliases.h"

namespace xpuview::state {

// Under the aliases that the records have, so that readings still join them.
void HideUsage(Usage& usage, Aliases& aliases);

// Keeps what sort of warning it is, and none of its text.
void HideWarning(Warning& warning);

}  // namespace xpuview::state
