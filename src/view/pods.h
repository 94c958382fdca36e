#pragma once

#include <optional>
#include <string>
#include <vector>

#include "state/cluster.h"
#include "state/needs.h"
#include "state/store.h"
#include "view/answer.h"

namespace xpuview::view {

struct PodRow {
  const Pod* pod = nullptr;
  std::string node;  // Where it holds or held; empty while it waits.
  bool wants_accelerator = false;
  std::vector<std::string> models;  // Of the cards that it holds or held.
  std::optional<double> share;      // What it holds now: 0 before it is placed and after it ends.
  std::vector<std::string> cards;   // Those that a record names.
  // Why it is a watch's last row for the pod, if it is.
  bool deleted = false;
  bool unselected = false;
};

// The pods that `needs` selects, by namespace and name.
Answer<PodRow> Pods(const state::Cluster& cluster, const state::Needs& needs);

// A row for each change that `needs` selects, in order, as the pod was just then.
Answer<PodRow> ChangedPods(const state::Cluster& cluster, const state::Needs& needs,
                           const std::vector<state::PodChange>& changes);

// The pod's requests of accelerator resources.
Resources AcceleratorRequests(const Pod& pod);

}  // namespace xpuview::view
