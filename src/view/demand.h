// Work that waits for cards.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "view/group_filter.h"
#include "view/nodes.h"
#include "view/waiting.h"

namespace xpuview::view {

// Either may be empty, for unknown.
struct Model {
  std::string vendor;
  std::string name;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of the comparison for a pointer.
  auto operator<=>(const Model&) const = default;
};

// Waiting work that asks for the same resources and could have the same models.
struct DemandRow {
  bool queued = false;             // Held back by a queue, so that its pods do not exist yet.
  std::vector<std::string> wants;  // Resources and device classes. Empty if they are unknown.
  // On the nodes that offer those and that its selectors allow. Absent when that cannot be told.
  std::optional<std::vector<Model>> models;
  bool fits_elsewhere = false;  // Nodes that were not asked about could serve it too.
  std::optional<std::int64_t> pods = 0;
  std::optional<double> cards = 0;
  std::optional<double> largest_pod = 0;  // In cards.
  bool is_estimate = false;  // A unit is more of a card on some nodes, and the most is taken.
  std::optional<Time> oldest;
};

// How many cards work that holds none now would hold. Where that depends on the node, the most.
class Sizer {
 public:
  explicit Sizer(const state::Cluster& cluster);
  ~Sizer();

  // Of one that waits, or has ended.
  std::optional<double> CardsOf(const Pod& pod);
  std::optional<double> CardsOf(const Waiter& waiter);

 private:
  struct State;
  const state::Cluster& cluster_;
  std::unique_ptr<State> state_;  // Made when it is first needed.
};

// Pods first, then queued work. `nodes` are those that were asked about, and `others` the rest.
std::vector<DemandRow> DemandOn(const std::vector<NodeRow>& nodes,
                                const std::vector<NodeRow>& others, const state::Cluster& cluster,
                                GroupFilter groups, std::vector<Warning>& warnings);

}  // namespace xpuview::view
