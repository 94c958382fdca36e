// What the console's routes share.
#pragma once

#include "server/services.h"

namespace xpuview::server {

// With the caller's sight and the `group` parameters, which must be of groups that there are.
struct ConsoleScope {
  state::Needs needs;
  state::Cluster cluster;
};
Result<ConsoleScope> ScopeOf(Call& call, Services& services);

// Adds a few of each kind of warning, as far as the caller may see them, and replies.
Status ReplyToConsole(render::Datum document, std::vector<Warning> warnings, Time as_of,
                      const ConsoleScope& scope, Call& call);

}  // namespace xpuview::server
