#pragma once

#include <string_view>
#include <vector>

#include "command/context.h"

namespace xpuview::command {

struct StatusQuestion {
  std::string_view id;
  std::string_view namespace_name;
  std::string_view clusters;  // As for --cluster-name.
  ledger::Sight sight;
  ledger::Omissions omissions;
};

// As Ledger::Find: in the own cluster, and only failing that in the others. If it comes to those,
// `history` becomes that of the clusters that bear on the answer.
Result<std::vector<ledger::JobStatus>> FindJob(const StatusQuestion& question, History& history);

// Why `found`, which is not just one job, is no answer for that ID: kNotFound, kAmbiguous, or
// kNotReady if the ledger is behind and may yet have it.
Error WhyNoStatus(std::string_view id, const std::vector<ledger::JobStatus>& found,
                  const History& history, bool model_only);

// The source of warnings that the ledger is behind.
inline constexpr std::string_view kLedgerSource = "ledger";

}  // namespace xpuview::command
