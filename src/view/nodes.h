#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/account.h"
#include "state/cluster.h"
#include "state/needs.h"
#include "view/answer.h"

namespace xpuview::view {

struct CardCounts {
  std::optional<std::int64_t> total;
  std::optional<double> held;
  std::optional<std::int64_t> free;
  std::optional<std::int64_t> unhealthy;
  bool total_is_estimate = false;
  bool free_is_bound = false;  // There may be more.
  bool partial = false;        // Only some namespaces were read, so more may be held.

  bool Exact() const {
    return total && held && free && unhealthy && !total_is_estimate && !free_is_bound;
  }
};

// All that one pod holds on a node.
struct Holder {
  const Pod* pod = nullptr;
  std::optional<double> share;
  std::vector<Holding> holdings;

  // Those that a record names.
  std::vector<std::string> Cards() const;
};

struct NodeRow {
  std::string name;
  const Node* node = nullptr;  // Null when only its pods could be read.
  std::optional<std::string> status;
  std::vector<std::string> roles;
  std::vector<std::string> models;
  std::vector<std::string> schemes;
  CardCounts cards;
  std::vector<Pool> pools;
  std::vector<Holder> holders;  // In the order of the pods' keys.
  bool holders_known = false;   // All pods were read, and all could be understood.
};

// The nodes that `needs` selects, by name.
Answer<NodeRow> Nodes(const state::Cluster& cluster, const state::Needs& needs);

// The row of one node, whose warnings are added to `warnings`.
NodeRow RowOfNode(std::string_view name, const state::NodeIndex& index,
                  const state::Provenance& provenance, std::vector<Warning>& warnings);

// Adds a warning if part of the object could not be read.
void WarnOfFlaw(std::string_view kind, const Meta& meta, std::vector<Warning>& warnings);

}  // namespace xpuview::view
