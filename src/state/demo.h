#pragma once

#include <string>

#include "base/time.h"

namespace xpuview::state {

// The objects of a made-up cluster, as YAML, with times that lead up to `now`.
std::string DemoObjects(Time now);

}  // namespace xpuview::state
