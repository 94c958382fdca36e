// Makes up the jobs of the demo's past.
#pragma once

#include <vector>

#include "ledger/facts.h"

namespace xpuview::server {

// A pod that has ended, and how hard it worked.
struct PastPod {
  ledger::PodFact fact;
  double busy = 0;    // 0 where nothing measures it.
  double memory = 0;  // As a part of what it held.
};

// A node as it is now, and since when its unavailable cards have been so.
struct DemoSite {
  ledger::NodeFact node;
  Time troubled_since = 0;
};

// Oldest first, between `since` and `now`, on the cards that `present` leaves. Together they hold
// more by day than by night, and as much at the end as `present` does. But for their times, they
// are the same on every run.
std::vector<PastPod> MakeUpPods(const std::vector<DemoSite>& sites,
                                const std::vector<ledger::PodFact>& present, Time since, Time now);

}  // namespace xpuview::server
