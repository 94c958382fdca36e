// What the ledger is told of the nodes' cards, and of nodes that go.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "view/bulletin.h"
#include "view/nodes.h"

namespace xpuview::view {

// It remembers what it has told.
class NodeTeller {
 public:
  explicit NodeTeller(const ledger::OpenItems& open);

  // Once a round, before Tell. Returns whether agents' time to come back after a restart has just
  // run out, so that every node must be told again.
  bool TimeAgents(const Bulletin& bulletin);
  void Tell(const NodeRow& node, Bulletin& bulletin);
  void TellGoing(const state::Change& deletion, Bulletin& bulletin);
  // Of those that the cluster lacks, though no deletion was seen.
  void TellVanished(Bulletin& bulletin);

 private:
  void TellEarlierGoing(const state::Change& deletion, Bulletin& bulletin) const;

  std::map<std::string, std::size_t> told_;  // Those that have had cards, with a digest of each.
  std::optional<Time> agents_due_;  // While a node that no agent speaks for may yet have one.
};

}  // namespace xpuview::view
