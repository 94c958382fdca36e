// The running jobs that could be ended to make room.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "fit/board.h"

namespace xpuview::fit {

// Pods of one controller, or one bare pod. A job may have several such.
using Brood = std::size_t;
Brood BroodOf(const Pod& pod);

// Those of its highest owner below any CronJob, finished or not.
std::vector<const Pod*> PodsOfJob(const Pod& pod, const state::Cluster& cluster);

// What ending something costs. The least is best.
struct Cost {
  double in_use = 0;  // Jobs that are neither idle nor ending already.
  double jobs = 0;
  double cards = 0;
  double age = 0;

  Cost& operator+=(const Cost& other);
  Cost Per(double gain) const { return {in_use / gain, jobs / gain, cards / gain, age / gain}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of the comparison for a pointer.
  auto operator<=>(const Cost&) const = default;
};

struct RunningJob {
  std::string namespace_name;
  Owner owner;
  std::vector<std::pair<std::size_t, const Pod*>> pods;  // With their sites.
};

class RunningJobs {
 public:
  // `measured` is the ground's cluster, with what history of usage there is. The ground must
  // outlive this.
  RunningJobs(const Ground& ground, const state::Cluster& measured);

  // Not the asker's own, nor one that the node or the cluster itself runs on.
  bool MayEnd(const Pod& pod) const;
  Cost CostOf(const Pod& pod, Brood brood) const;
  RunningJob JobOf(const Pod& pod) const;
  Blocker Describe(const RunningJob& job) const;
  bool KnowsIdleness() const { return knows_idleness_; }

 private:
  struct Holdings {
    double cards = 0;
    bool is_idle = true;
  };
  void FindIdle(const state::Cluster& measured);

  const Ground& ground_;
  bool knows_idleness_ = false;
  std::unordered_map<const Pod*, bool> idleness_;  // Of the holders for which that is decided.
  std::unordered_map<Brood, Holdings> holdings_;
};

}  // namespace xpuview::fit
