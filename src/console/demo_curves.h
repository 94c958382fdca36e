// What a Prometheus would have of the demo: curves that follow the jobs in its ledger.
#pragma once

#include "console/curves.h"

namespace xpuview::console {

void MakeUpCurves(const Sources& sources, const Frame& frame, std::vector<Curve>& curves);
PastLoads MakeUpLoads(const Sources& sources, const Frame& frame);

}  // namespace xpuview::console
