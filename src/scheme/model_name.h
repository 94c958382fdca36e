#pragma once

#include <string>
#include <string_view>

#include "model/records.h"

namespace xpuview::scheme {

// One spelling, the driver's where it is known, for the ways that labels and registers write a
// model: `NVIDIA-A10-SHARED` and `NVIDIA-NVIDIA A10` are `NVIDIA A10`. Others stay as they are.
std::string ModelName(std::string_view reported);

// The model of the node's NVIDIA cards, from the best label that it has; empty if none.
std::string NvidiaModel(const Node& node);

}  // namespace xpuview::scheme
