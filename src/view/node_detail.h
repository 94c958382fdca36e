#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/nodes.h"

namespace xpuview::view {

// A sum over the node's unfinished pods, and its whole percentage of what is allocatable.
struct Allocated {
  Quantity amount;
  std::optional<std::int64_t> percent;
};

struct ResourceRow {
  std::string name;
  Quantity allocatable;
  Allocated requests;
  Allocated limits;
  // An extended resource that is no accelerator's. We do not know what its numbers mean.
  bool raw = false;
};

struct NodeDetail {
  NodeRow row;
  std::vector<ResourceRow> resources;
  bool partial = false;                             // The sums are over some namespaces only.
  std::optional<std::vector<const Event*>> events;  // Oldest first.
};

// As Nodes, but without nodes whose own record was not read.
Answer<NodeDetail> NodeDetails(const state::Cluster& cluster, const state::Needs& needs);

}  // namespace xpuview::view
