#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace xpuview::scheme {

// A MIG instance's parts of its card's compute slices and memory slices.
struct MigInstance {
  double compute = 0;
  double memory = 0;
  std::int64_t most_per_card = 1;

  double Share() const { return std::max(compute, memory); }
};

// `profile` starts like `3g.40gb` or `1c.3g.40gb`. `model` is the card's, and may be empty.
std::optional<MigInstance> ParseMigProfile(std::string_view profile, std::string_view model);

}  // namespace xpuview::scheme
