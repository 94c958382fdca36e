#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::Levels.
std::vector<std::optional<Level>> MeasureLevels(const Scope& scope, const LevelQuestion& question);

}  // namespace xpuview::ledger
