#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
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
  std::int64_t missing = 0;    // That a server remembers. They are not in the total.

  bool Exact() const {
    return total && held && free && unhealthy && !total_is_estimate && !free_is_bound;
  }
};

// A scheme counts what it is given. This adds how much of it was read.
struct CountedPool : Pool {
  Coverage holders_read = Coverage::kNone;
};

// All that one pod holds on a node, or one claim that has no pod.
struct Holder {
  const Pod* pod = nullptr;  // Null too for a claim's pod that was not read.
  std::string namespace_name;
  std::string pod_name;  // Empty for a claim alone.
  std::optional<double> share;
  Resources requests;  // Of accelerators.
  std::vector<Holding> holdings;

  // Whether that holding of its node is among its own.
  bool Has(const Holding& holding) const;
  // Those that a record names.
  std::vector<std::string> Cards() const;
  std::vector<std::string> Claims() const;
};

struct NodeRow {
  std::string name;
  const Node* node = nullptr;  // Null when only its pods or slices could be read.
  std::optional<std::string> status;
  std::vector<std::string> roles;
  std::vector<std::string> models;
  std::vector<std::string> schemes;
  CardCounts cards;
  std::vector<CountedPool> pools;
  std::vector<Holder> holders;  // By namespace and name.
  bool holders_known = false;   // All were read, and all could be understood.
  std::span<const state::MissingCards> missing;
  const state::Cluster* cluster = nullptr;
  const ResourceGroup* group = nullptr;        // Null while it is unknown.
  const Host* host = nullptr;                  // Null without an agent.
  bool is_concealed = false;                   // From an asker who does not see all.
  std::vector<state::SharedRecord> stand_ins;  // For holders that the asker may not see.

  // Whether any of its cards has a reading.
  bool IsMeasured() const;
};

// The nodes that `needs` selects, by name. If it asks for usage, their cards have their readings.
Answer<NodeRow> Nodes(const state::Cluster& cluster, const state::Needs& needs);
// The same rows one at a time, which is quicker than keeping them all. Returns their warnings.
std::vector<Warning> VisitNodes(const state::Cluster& cluster, const state::Needs& needs,
                                FunctionRef<void(NodeRow&)> visit);

// The row of one node, whose warnings are added to `warnings`.
NodeRow RowOfNode(const state::NodeIndex& index, const state::Cluster& cluster,
                  std::vector<Warning>& warnings, bool with_usage = false);

// For an answer that is about usage: warns if there is none, unless a source has said why.
void WarnIfUnmeasured(const state::Cluster& cluster, std::vector<Warning>& warnings);

// Adds a warning if part of the object could not be read.
void WarnOfFlaw(std::string_view kind, const Meta& meta, std::vector<Warning>& warnings);

// The pod's requests of accelerator resources.
Resources AcceleratorRequests(const Pod& pod, const scheme::ClusterFacts& facts);

}  // namespace xpuview::view
