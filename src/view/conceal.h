// Keeps other tenants' names out of an answer, and leaves its figures as they are.
#pragma once

#include <string_view>
#include <vector>

#include "view/nodes.h"

namespace xpuview::view {

// In place of a name. No object can be called so.
inline constexpr std::string_view kHidden = "<hidden>";

// Puts nameless stand-ins, which the row owns, in place of the pods and claims that are not seen.
void ConcealHolders(NodeRow& row, const state::Needs& needs);

// Keeps the words of only those warnings that are known to name nothing unseen.
void ConcealWarnings(std::vector<Warning>& warnings, const state::Needs& needs);

void ConcealSources(std::vector<SourceReport>& reports, const state::Needs& needs);

}  // namespace xpuview::view
