// The search box.
#pragma once

#include <string>
#include <vector>

#include "console/digest.h"
#include "ledger/ledger.h"
#include "render/datum.h"

namespace xpuview::console {

// Groups, nodes by name or address, cards by UUID, and jobs and pods, present or past. The best few
// come first: whole matches, then starts, then parts.
Result<render::Datum> Search(std::string_view text, const Digest& digest,
                             const state::Cluster& cluster, ledger::Ledger& ledger,
                             const ledger::Sight& sight);

}  // namespace xpuview::console
