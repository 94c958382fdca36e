// What was found to read and what was not.
#pragma once

#include "model/usage.h"
#include "view/nodes.h"

namespace xpuview::view {

// What to read for it.
state::Needs SourcesNeeds();

// The API's lists, the device plugins, the metrics sources, and the nodes without readings.
Answer<SourceReport> Sources(const state::Cluster& cluster, const state::Needs& needs);

// The node has the pool's cards, but offers none of them.
bool HasFailedPlugin(const Pool& pool, const NodeRow& node);
// How many have a utilisation. `node` has had usage joined.
std::int64_t MeasuredCardsOn(const NodeRow& node);

// Those that no row of Sources stands for.
std::vector<Warning> BeyondSources(std::vector<Warning> warnings);

// For when no cluster could be read at all.
SourceReport ReportOfUnread(const Error& error);

// Whether it is something to act on. Not finding one way to usage is none, if another was found.
bool IsBroken(const SourceReport& report, const state::Cluster& cluster);

// With the exporters that are well as one row for each sort.
std::vector<SourceReport> Condensed(const std::vector<SourceReport>& reports);

}  // namespace xpuview::view
