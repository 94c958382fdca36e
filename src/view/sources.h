// What was found to read and what was not.
#pragma once

#include "model/usage.h"
#include "view/nodes.h"

namespace xpuview::view {

// What to read for it.
state::Needs SourcesNeeds();

// The API's lists, the device plugins, the metrics sources, and the nodes without readings.
Answer<SourceReport> Sources(const state::Cluster& cluster, const state::Needs& needs);

// What a server says of itself.
struct ServerFacts {
  std::string version;
  std::string cluster;
  std::optional<std::int64_t> schema_version;  // Absent if the ledger cannot be read.
  bool is_recording = true;
};

// A row of the command `sources`.
struct SourceRow : SourceReport {
  std::string version;
  std::string_view skew;  // Of an agent from the server: older, same or newer. Empty if unknown.
};

// With the versions of agents, and rows for a server and its ledger.
std::vector<SourceRow> WithVersions(std::vector<SourceReport> reports,
                                    const state::Cluster& cluster, const state::Needs& needs,
                                    const std::optional<ServerFacts>& server);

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
std::vector<SourceRow> Condensed(const std::vector<SourceRow>& reports);

}  // namespace xpuview::view
