#pragma once

#include <vector>

#include "fit/needs.h"

namespace xpuview::fit {

// How many of each sort of pod the ResourceQuotas of their namespace let be made.
struct Allowance {
  std::vector<std::int64_t> counts;
  std::vector<Finding> findings;  // Empty if that is all of them.
};
Allowance AllowanceOf(const std::vector<PodNeeds>& all, bool is_whole_spec,
                      const state::Cluster& cluster, Remarks& remarks);

}  // namespace xpuview::fit
