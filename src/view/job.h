#pragma once

#include <string>

#include "state/cluster.h"
#include "state/owners.h"

namespace xpuview::view {

// One run: a pod's highest owner below any CronJob, or the bare pod.
struct Job {
  Owner owner;           // Its UID is empty when only a label names it.
  std::string schedule;  // The CronJob that made it, if one is known to have.
  // Its own record was read, so it is certainly the highest.
  bool confirmed = false;
  state::Queue queue;
  bool queue_known = true;  // Else a record that was not read may name one.
};

Job JobOf(const state::Cluster& cluster, const Pod& pod);

}  // namespace xpuview::view
