// What each namespace holds and uses, for a monitoring system.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "view/demand.h"

namespace xpuview::view {

struct NamespaceTotal {
  std::optional<double> held = 0;
  double measured = 0;  // The part of that whose utilisation is known,
  double busy = 0;      // and that part times its utilisation.
};

// By namespace and model.
std::map<std::pair<std::string, Model>, NamespaceTotal> NamespaceTotals(
    const std::vector<NodeRow>& nodes, const state::Cluster& cluster);

}  // namespace xpuview::view
