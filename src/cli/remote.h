// Commands that a running `xpuview serve` answers.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace xpuview::cli {

// Of --endpoint; else of $XPUVIEW_ENDPOINT, unless a flag names another source. Empty for none.
std::string EndpointOf(const Options& options);

// Writes through `context` what the command writes there. One that follows outlasts a restart.
Status RunAtEndpoint(const Command& command, const Options& options, Context& context);

// The names of the items of a list, for completion.
Result<std::vector<std::string>> NamesAtEndpoint(const Command& command, Options options);

}  // namespace xpuview::cli
