#pragma once

#include <memory>
#include <optional>

#include "server/services.h"

namespace xpuview::server {

// The cluster as that call may see it: with usage if it needs any, and the ledger's trouble.
Result<state::Cluster> ClusterFor(const state::Needs& needs, Call& call, Services& services);
// The same for one that a subscription has given.
void Complete(state::Cluster& cluster, const state::Needs& asked, Call& call, Services& services);

// For an answer that leaves out what the caller may not see, which would else pass for nothing.
std::optional<Warning> RestrictionOf(Call& call);

// For a command that follows. A reading fails with kStopped once the client has gone.
std::unique_ptr<state::Source> FollowFor(state::Needs needs, Call& call, Services& services);

// A stream that lags by more is ended.
inline constexpr std::size_t kMostChangesOfStream = 20'000;

// With no word that names what the caller may not see.
command::History HistoryFor(Call& call, Services& services);

}  // namespace xpuview::server
