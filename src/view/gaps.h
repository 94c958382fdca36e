#pragma once

#include <cstddef>

#include "model/usage.h"

namespace xpuview::view {

// Whether the last `window` steps of the trace have a stretch without samples that could hide use:
// twice their usual spacing, and two minutes or a quarter of the window; or five minutes.
bool HasGap(const Trace& trace, Time step, std::size_t window);

}  // namespace xpuview::view
