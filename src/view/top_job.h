// Jobs of every kind, as `arena top job` shows its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "view/free.h"
#include "view/pods.h"

namespace xpuview::view {

struct JobInstance {
  PodRow row;
  std::optional<double> requested;  // In cards.
  std::string node_ip;
  bool is_chief = false;
};

struct TopJob {
  std::string namespace_name;
  Owner owner;
  std::string trainer;  // arena's word for its own kinds, and else the kind. In lower case.
  std::string status;   // QUEUING, PENDING, RUNNING, SUCCEEDED or FAILED.
  std::optional<Time> created;
  std::optional<Time> ended;
  std::optional<Time> duration;
  std::optional<double> requested = 0;
  std::optional<double> allocated = 0;
  std::vector<JobInstance> instances;

  // Null for a job that has no pods yet.
  const JobInstance* Chief() const;
};

struct JobChoice {
  std::string name;  // May be KIND/NAME. Empty for all.
  std::string type;  // arena's name or short name for a trainer, or any kind. Empty for all.
};

struct TopJobsAnswer : Answer<TopJob> {
  // Of the jobs that are running.
  Sum allocated;
  Sum requested;
};

// The jobs of the pods that `needs` selects which ask for accelerators, are arena's or are chosen
// by name, and those that a queue holds back. The largest request comes first.
TopJobsAnswer TopJobs(const state::Cluster& cluster, const state::Needs& needs,
                      const JobChoice& choice);

}  // namespace xpuview::view
