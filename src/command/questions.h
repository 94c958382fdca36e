// The flags that give times and thresholds.
#pragma once

#include "base/moment.h"
#include "command/context.h"
#include "command/options.h"
#include "settings/settings.h"
#include "view/idle.h"

namespace xpuview::command {

// In seconds, from such as 90m or 7d. `usual` is for empty text.
Result<Time> WindowOf(const std::string& text, std::string_view flag, Time usual);

// Of --unused-for.
Result<std::optional<Time>> UnusedForOf(const Options& options);

Result<view::IdleQuestion> IdleQuestionOf(const Options& options,
                                          const settings::Settings& settings);

// Of --since, --until and --at, with the zone of --tz or else of the settings.
struct Period {
  Zone zone;
  std::optional<Time> since;
  std::optional<Time> until;
};
Result<Period> PeriodOf(const Options& options, const settings::Settings& settings, Time now);

// For an answer that goes by groups. Fails unless the ledger has had each or the cluster has it,
// and adds what is wrong with the definitions to the warnings. Returns GroupRecord's
// `ungrouped_until`.
Result<std::optional<Time>> CheckGroups(const std::vector<std::string>& groups, History& history,
                                        Context& context);
// That, if there are any. It also warns if the ledger lacks some node's group after `since`.
Status RequireGroupsSince(const std::vector<std::string>& groups, std::optional<Time> since,
                          const Zone& zone, History& history, Context& context);

}  // namespace xpuview::command
