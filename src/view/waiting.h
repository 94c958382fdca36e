#pragma once

#include <vector>

#include "state/cluster.h"

namespace xpuview::view {

// A pod without a node, or pods of one shape that a queue has yet to let be created.
struct Waiter {
  Pod pod;
  std::int64_t count = 1;
  bool queued = false;
  // Only the sum over the pods is known. `pod` then has that, divided by `copies`.
  bool summed = false;
  std::int64_t copies = 1;
  bool unknown = false;                // What it asks for, and whether that is a card.
  const Workload* workload = nullptr;  // That has queued it.
};

// Each piece of work once, though a Job, its Kueue Workload, its PodGroup and its pods may all
// speak of it.
std::vector<Waiter> Waiters(const state::Cluster& cluster, std::vector<Warning>& warnings);

// Its highest owner below any CronJob.
Owner JobOf(const state::Cluster& cluster, const Waiter& waiter);
// Of a waiter's workload. Empty if it names none.
std::string QueueOf(const state::Cluster& cluster, const Workload& queued);
// Without pods, it must be known to want cards, and have a UID by which its pods will find it.
bool CanBeRecorded(const Waiter& queued, const Owner& job);

}  // namespace xpuview::view
