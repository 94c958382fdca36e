// What the schemes of NVIDIA's device plugin share.
#pragma once

#include <string>
#include <string_view>

#include "scheme/tally.h"

namespace xpuview::scheme::nvidia {

inline constexpr std::string_view kRenamedGpu = "nvidia.com/gpu.shared";
inline constexpr std::string_view kCountLabel = "nvidia.com/gpu.count";

// How many pods may share one device.
struct Replicas {
  std::int64_t count = 1;
  std::string garbled;  // The label that should say, if it cannot be read.
};

// From the labels under `prefix`, such as `nvidia.com/gpu`.
Replicas ReplicasOf(const Tally& tally, std::string_view prefix);

// After the plugin is set up anew, nvidia.com/gpu stays a while in the capacity, and in older pods,
// though it stands for no further cards. If it is such a leftover beside the `cards` of `pool`,
// this gives it to that pool and returns true.
bool AbsorbLeftover(Tally& tally, Pool& pool, std::int64_t cards);

}  // namespace xpuview::scheme::nvidia
