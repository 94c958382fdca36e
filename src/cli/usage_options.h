// The flags and settings that say where usage comes from.
#pragma once

#include "command/options.h"
#include "settings/settings.h"
#include "state/usage_source.h"

namespace xpuview::cli {

// Flags go before the settings, and those before arena's. A login goes only to the address that
// came with it, or that was given by a flag beside it.
Result<state::UsageOptions> UsageOptionsOf(const command::Options& options,
                                           const settings::Settings& settings);

}  // namespace xpuview::cli
