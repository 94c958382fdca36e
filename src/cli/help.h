#pragma once

#include <string>

#include "cli/commands.h"

namespace xpuview::cli {

// The help of one command, or of the whole tool for null.
std::string HelpOf(const Command* command);

}  // namespace xpuview::cli
