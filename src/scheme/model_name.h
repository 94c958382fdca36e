#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xpuview::scheme {

// One spelling, the driver's where it is known, for the ways that labels and registers write a
// model: `NVIDIA-A10-SHARED` and `NVIDIA-NVIDIA A10` are `NVIDIA A10`. Others stay as they are.
std::string ModelName(std::string_view reported);
// The same for a cloud's name for an NVIDIA card, such as `l40s` or `nvidia-tesla-t4`.
std::string CloudModelName(std::string_view label);

// The size that a model is sold as, in bytes. Its driver reports a little less.
std::optional<std::int64_t> NominalMemory(std::string_view model);

}  // namespace xpuview::scheme
