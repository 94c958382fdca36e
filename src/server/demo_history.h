// Gives the demo a past.
#pragma once

#include "ledger/ledger.h"
#include "state/cluster.h"

namespace xpuview::server {

// Writes made-up weeks before `now` on the demo's cards, if the ledger has nothing in it.
Status WriteDemoHistory(const state::Cluster& demo, Time now, ledger::Ledger& ledger);

// Each run of the demo has pods of its own that began days ago. This has them begin no earlier than
// `resumed`, where an earlier run on the same ledger stopped, so that no hour counts twice. The
// moments that the server took to start count as observed.
void ResumeDemo(Time resumed, ledger::Batch& batch);

}  // namespace xpuview::server
