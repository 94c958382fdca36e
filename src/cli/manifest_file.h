#pragma once

#include "command/options.h"

namespace xpuview::cli {

// Reads the file that the options name into them, so that a server can be given it too.
Status LoadManifest(command::Options& options);

}  // namespace xpuview::cli
