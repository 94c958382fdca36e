#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "state/cluster.h"
#include "state/needs.h"
#include "state/store.h"
#include "view/answer.h"
#include "view/job.h"
#include "view/nodes.h"
#include "view/use.h"

namespace xpuview::view {

struct PodRow {
  const Pod* pod = nullptr;
  std::string node;  // Where it holds or held; empty while it waits.
  bool wants_accelerator = false;
  Resources requests;               // Of accelerators.
  std::vector<std::string> models;  // Of the cards that it holds or held.
  std::optional<double> share;      // What it holds now: 0 before it is placed and after it ends.
  std::vector<std::string> cards;   // Those that a record names.
  Job job;
  std::shared_ptr<const Use> use;  // Null unless usage was asked for and it holds something.
  // Why it is a watch's last row for the pod, if it is.
  bool deleted = false;
  bool unselected = false;
};

// The pods that `needs` selects, by namespace and name.
Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs);
// Only those of them that pass the test.
Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs,
                    FunctionRef<bool(const Pod&)> test);

// A row for each change that `needs` selects, in order, as the pod was just then. With groups,
// it takes a PodWatch to see the pods that leave.
Answer<PodRow> ChangedPods(const state::Cluster& cluster, const state::Needs& needs,
                           const std::vector<state::Change>& changes);

// As ChangedPods, with a row too for each pod that comes into the groups of `needs` or leaves them.
class PodWatch {
 public:
  // `needs` must outlive it. `first` has been shown.
  explicit PodWatch(const state::Needs& needs, const std::vector<PodRow>& first = {});

  Answer<PodRow> Next(const state::Cluster& cluster, const std::vector<state::Change>& changes);

 private:
  // Returns whether it was one before. Without groups, all are.
  bool Note(const Pod& pod, bool is_member);
  bool MayHaveRegrouped(const state::Cluster& cluster, const std::vector<state::Change>& changes);

  const state::Needs& needs_;
  std::set<std::string> members_;  // The keys of the pods that are shown as of the groups.
  state::Cluster groups_{{}, {}};  // It has those that they are by, and no records.
};

// The node's row, with only those of its warnings that bear on a share.
NodeRow SharesOn(const state::NodeIndex& index, const state::Cluster& cluster,
                 std::vector<Warning>& warnings, bool with_usage = false);

// The node's records with this state of the pod, where the cluster has a later one or none.
state::NodeIndex IndexWith(const Pod& pod, std::string_view node, const state::Cluster& cluster);

// The models of the cards that a holding is on, or may be on if it names none.
std::vector<std::string> ModelsUnder(const Holding& holding, const Pool& pool);

}  // namespace xpuview::view
