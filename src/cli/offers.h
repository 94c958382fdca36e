#pragma once

#include <string>
#include <vector>

namespace xpuview::cli {

// What the last of `words` could become, a line each, or `:files` to let the shell offer paths.
// Names are looked up in the source that the other words choose.
std::string Offers(std::vector<std::string> words);

// The same, as kubectl wants it of `kubectl_complete-xpuview`.
std::string OffersForKubectl(const std::vector<std::string>& words);

}  // namespace xpuview::cli
