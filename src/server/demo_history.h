// Gives the demo a past.
#pragma once

#include "ledger/ledger.h"
#include "state/cluster.h"

namespace xpuview::server {

// Writes made-up weeks before `now` on the demo's cards, if the ledger has nothing in it.
Status WriteDemoHistory(const state::Cluster& demo, Time now, ledger::Ledger& ledger);

}  // namespace xpuview::server
