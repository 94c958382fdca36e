#pragma once

#include <vector>

#include "base/function_ref.h"
#include "metrics/discovery.h"
#include "metrics/harvest.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

// Works out which node each observation is of, and makes one reading of those of one card. Those of
// no node in the cluster are left out. `exporter_pods` is called only if nothing else tells.
Usage Locate(metrics::Harvest harvest, const Cluster& cluster, const Needs& needs,
             FunctionRef<std::vector<metrics::ExporterPod>()> exporter_pods);

}  // namespace xpuview::state
