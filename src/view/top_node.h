// The nodes as `arena top node` groups and totals them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "view/nodes.h"

namespace xpuview::view {

// In the order of the rows. kOwn is every node with accelerators that arena cannot read.
enum class Mode { kNone, kExclusive, kTopology, kShare, kOwn };

// How much of something is allocated.
struct Fill {
  std::optional<double> allocated = 0;
  std::optional<double> total = 0;

  // 0 of 0 is 0%.
  std::optional<double> Percent() const;
  void Add(const Fill& other);
};

// One card of a share or topology node.
struct TopCard {
  std::string id;
  std::optional<bool> healthy;
  std::optional<bool> in_use;
  Fill memory_bytes;
  Fill cores;
};

struct TopNode {
  NodeRow row;
  Mode mode = Mode::kNone;
  std::string mode_name;  // arena's word, or for kOwn the scheme, or the vendor of whole cards.
  std::vector<TopCard> cards;
  // Of share nodes.
  Fill memory_bytes;
  Fill cores;
  std::optional<double> memory_unit_bytes;
};

// What arena lists of a holder on a share or topology node, beyond its holdings.
struct TopInstance {
  std::optional<double> memory_units;  // As requested.
  std::optional<double> cores;
  std::vector<std::string> visible_cards;
};

// Over the nodes whose cards could be counted.
struct TopTotals {
  Fill cards;
  Fill unhealthy;
  Fill memory_bytes;
  Fill cores;
  bool partial = false;
  std::vector<std::string> left_out;
  std::vector<std::string> estimated;
};

// Accepts arena's spellings (e, exclusive, GPUExclusive) and the names of our own modes and of
// vendors.
std::optional<std::string> ParseModeName(std::string_view text, const Catalog& catalog);
const std::vector<std::string>& ModeNames();

// Grouped by mode. A `mode_name` that is not empty keeps only the nodes in that mode.
Answer<TopNode> TopNodes(const state::Cluster& cluster, const state::Needs& needs,
                         std::string_view mode_name);
TopInstance InstanceOf(const Holder& holder);
TopTotals TotalsOf(const std::vector<TopNode>& nodes);

}  // namespace xpuview::view
