// The flags and settings that say where usage comes from, and what counts as idle.
#pragma once

#include "cli/options.h"
#include "settings/settings.h"
#include "state/usage_source.h"
#include "view/idle.h"

namespace xpuview::cli {

// Flags go before the settings, and those before arena's. A login goes only to the address that
// came with it, or that was given by a flag beside it.
Result<state::UsageOptions> UsageOptionsOf(const Options& options,
                                           const settings::Settings& settings);

// In seconds, from such as 90m or 7d. `usual` is for empty text.
Result<Time> WindowOf(const std::string& text, std::string_view flag, Time usual);

Result<view::IdleQuestion> IdleQuestionOf(const Options& options,
                                          const settings::Settings& settings);

}  // namespace xpuview::cli
