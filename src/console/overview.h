// The documents of /v1/overview and /v1/map, without their warnings and time. Each refers to its
// arguments, which must outlive it.
#pragma once

#include "console/digest.h"
#include "render/datum.h"

namespace xpuview::console {

// Of the groups and the namespaces that `needs` admits. Waits and faults are of `cluster`.
render::Datum OverviewOf(const Digest& digest, const state::Cluster& cluster,
                         const state::Needs& needs);

render::Datum MapOf(const Digest& digest, const state::Needs& needs);

}  // namespace xpuview::console
