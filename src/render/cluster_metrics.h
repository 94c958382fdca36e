#pragma once

#include "render/exposition.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::render {

// The families by model, node, card, namespace and workload, and those of the sources.
void AddClusterMetrics(const state::Cluster& cluster, const state::Needs& needs, Exposition& out);

}  // namespace xpuview::render
