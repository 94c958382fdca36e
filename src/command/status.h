#pragma once

#include <string_view>
#include <vector>

#include "command/context.h"

namespace xpuview::command {

// Why `found`, which is not just one job, is no answer for that ID: kNotFound, kAmbiguous, or
// kNotReady if the ledger is behind and may yet have it.
Error WhyNoStatus(std::string_view id, const std::vector<ledger::JobStatus>& found,
                  const History& history, bool model_only);

// The source of warnings that the ledger is behind.
inline constexpr std::string_view kLedgerSource = "ledger";

}  // namespace xpuview::command
