#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::view {

// Which pods are of the groups that `needs` selects. Both arguments must outlive it.
class GroupFilter {
 public:
  GroupFilter(const state::Cluster& cluster, const state::Needs& needs);

  // One that has or had a node is of that node's group. One that waits is of each group with a
  // node that its selectors allow and that offers the accelerators it asks for.
  bool Admits(const Pod& pod);

 private:
  // For pods that ask alike, as those of one job do.
  struct Verdict {
    Shared<NodeChoice> choice;
    Resources requests;
    bool is_admitted = false;
  };

  bool MayServe(const Node& node, const Verdict& asked) const;

  const state::Cluster& cluster_;
  const state::Needs& needs_;
  std::vector<const Node*> nodes_;
  std::set<std::string_view> advertised_;  // By any node. Some schemes' resources are by none.
  std::vector<Verdict> verdicts_;
};

}  // namespace xpuview::view
