// How the agents themselves are doing.
#pragma once

#include <string_view>
#include <vector>

#include "model/host.h"
#include "view/nodes.h"

namespace xpuview::view {

inline constexpr std::string_view kCollectorKind = "collector";

// One warning for all of them: "`lead` 2 nodes: a, b". None if there are none.
void WarnOfNodes(std::string_view code, std::string_view lead,
                 const std::vector<std::string>& nodes, std::vector<Warning>& warnings);

// Of agents that have fallen silent, and of those of the collectors that do not work. One that is
// absent or still starting counts only for an answer that `needs_them`.
void WarnOfAgents(const std::vector<const Host*>& hosts,
                  const std::vector<std::string_view>& collectors, bool needs_them,
                  std::vector<Warning>& warnings);

// Rows of `sources`. None while no node has an agent.
void AddAgents(const std::vector<NodeRow>& nodes, std::vector<SourceReport>& reports);

// ok, partial, stale or failed: the worst that `sources` has of it and its collectors.
std::string_view HealthOf(const Host& host);

// ok, stale or silent.
std::string_view StateOf(const Host& host);

}  // namespace xpuview::view
