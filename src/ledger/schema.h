// The ledger's tables, which docs/ledger-format.md describes.
#pragma once

#include <span>
#include <string_view>

namespace xpuview::ledger {

// The statements that lead from one version to the next, each ending in a semicolon. A version is
// the number of migrations that have run. One that has been released is never changed.
using Migrations = std::span<const std::string_view>;
Migrations ReleasedMigrations();

}  // namespace xpuview::ledger
