// The console's files, which the build puts in the binary.
#pragma once

#include <span>
#include <string_view>

namespace xpuview::console {

struct Asset {
  std::string_view name;
  std::string_view bytes;
  std::string_view digest;
};

// Empty in a build without the console.
std::span<const Asset> Assets();

}  // namespace xpuview::console
