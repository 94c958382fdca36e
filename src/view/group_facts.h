// What the ledger is told of the nodes' resource groups.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ledger/ledger.h"
#include "state/cluster.h"

namespace xpuview::view {

// It remembers what it has told. While the definitions are unknown, so is each node's group.
class GroupTeller {
 public:
  explicit GroupTeller(const ledger::OpenItems& open);

  // Adds the changes to the batch, and returns how many. They are dated only if `is_timely`, and
  // never the first time.
  std::size_t Tell(const state::Cluster& cluster, bool is_timely, ledger::Batch& batch);

 private:
  struct Told {
    std::string uid;
    std::string group;
    bool operator==(const Told&) const = default;
  };

  std::map<std::string, Told, std::less<>> told_;  // By node.
  std::optional<state::Cluster> last_;             // It has groups, and no records.
  std::optional<Time> sighted_;                    // When all that was told was last certain.
};

}  // namespace xpuview::view
