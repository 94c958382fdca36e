// What the ledger is told of one pod, job or node.
#pragma once

#include <optional>
#include <vector>

#include "ledger/facts.h"
#include "view/nodes.h"

namespace xpuview::view {

// An object written by hand has none, and is then known by its name and age.
std::string UidOf(const Meta& meta);

// `workload` is the owner's record, or null. The webhook is as its annotation has it.
ledger::JobFact FactOfJob(const std::string& namespace_name, const Owner& owner,
                          const Workload* workload);

// The jobs that a queue holds back, and that have no outcome.
std::vector<ledger::JobFact> FactsOfQueued(const state::Cluster& cluster);

// Without its cards. Its end is absent if the pod does not tell it.
ledger::PodFact FactOfPod(const Pod& pod, const state::Cluster& cluster);
// The state that it ends in if it goes now.
ledger::State FinalStateOf(const Pod& pod);
// Empty unless that state is a failure.
std::string ReasonOf(const Pod& pod, ledger::State state);

// One entry for each named card, and one for each model of the rest.
std::vector<ledger::HeldCard> CardsHeldBy(const Holder& holder, const NodeRow& node);
// Whether all that it has are claims for monitoring, which occupy nothing.
bool OnlyMonitors(const Pod& pod, const scheme::ClusterFacts& facts);
// Null if the pod holds nothing there.
const Holder* FindHolder(const NodeRow& node, const Pod& pod);

// Absent when the number of its cards is unknown.
std::optional<ledger::NodeFact> FactOfNode(const NodeRow& node);

// Absent when nothing of it is measured.
std::optional<ledger::UsageFact> FactOfUse(const Holder& holder, const NodeRow& node,
                                           const state::Cluster& cluster);

// Each differs whenever the ledger has something to learn.
std::size_t DigestOf(const ledger::PodFact& fact, const Pod& pod);
std::size_t DigestOf(const ledger::NodeFact& fact);

}  // namespace xpuview::view
