// What each feed's answer or refusal means for the whole. Hold the feeds' mutex.
#pragma once

#include <list>
#include <optional>

#include "state/cluster.h"
#include "state/feed.h"
#include "state/needs.h"

namespace xpuview::state {

// The feed's failure, if it spoils the answer.
std::optional<Error> FatalError(const Feed& feed, const Needs& needs);

Result<Provenance> Assess(const std::list<Feed>& feeds, const Needs& needs);

}  // namespace xpuview::state
