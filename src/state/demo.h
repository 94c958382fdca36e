#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "metrics/harvest.h"
#include "settings/settings.h"
#include "state/cluster.h"

namespace xpuview::state {

// The objects of a made-up cluster, as YAML, with times that lead up to `now`.
std::string DemoObjects(Time now);
// What its exporters say, with so many seconds of history.
Result<metrics::Harvest> DemoHarvest(Time now, Time window);
Hosts DemoHosts(Time now);
std::vector<settings::Price> DemoPrices();

}  // namespace xpuview::state
