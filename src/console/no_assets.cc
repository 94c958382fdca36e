#include "console/assets.h"

namespace xpuview::console {

std::span<const Asset> Assets() { return {}; }

}  // namespace xpuview::console
