#pragma once

#include <string>
#include <vector>

namespace xpuview::cli {

// What the last of `words` could become, a line each, or `:files` to let the shell offer paths.
// Names are looked up in the source that the other words choose.
std::string Offers(std::vector<std::string> words);

}  // namespace xpuview::cli
