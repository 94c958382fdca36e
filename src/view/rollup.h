// Pods added up by job, queue or namespace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/pods.h"

namespace xpuview::view {

enum class Grouping { kJob, kQueue, kNamespace };
// In the order of Grouping.
inline const std::vector<std::string> kGroupingNames = {"job", "queue", "namespace"};

struct RollupRow {
  // What it is not grouped by is empty. Kueue's queues are each of one namespace.
  std::string namespace_name;
  Job job;
  std::int64_t placed = 0;  // Pods.
  std::int64_t waiting = 0;
  std::int64_t finished = 0;
  std::optional<double> share = 0;
  std::vector<std::string> models;
  std::vector<std::string> nodes;  // Where it holds now.
  std::optional<Time> created;     // When its oldest pod was.
};

// Unless `needs` selects pods by name or label, a DRA claim that no pod uses is a job too, so that
// the shares add up to what the nodes hold.
Answer<RollupRow> Rollup(const state::Cluster& cluster, const state::Needs& needs,
                         Grouping grouping);

}  // namespace xpuview::view
