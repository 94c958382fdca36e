#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace xpuview::kube {

// The line of the field whose path `message` starts with, or else of the nearest one above that is
// spelt out. `object` counts from 1, over documents and the items of lists.
std::optional<std::size_t> LineOfField(std::string_view text, std::size_t object,
                                       std::string_view message);

}  // namespace xpuview::kube
