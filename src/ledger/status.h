// Turns rows into the status of a job, or of some of its pods.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

inline constexpr std::size_t kMostAttempts = 200;

JobStatus StatusOfJob(const Scope& scope, JobRow job);
// Its state, times and hours, which mostly take no look at its pods.
JobStatus FiguresOfJob(const Scope& scope, JobRow job);
// The pod alone, unless it is its own job.
JobStatus StatusOfPod(const Scope& scope, JobRow job, PodRow pod);
// Over those of the job's pods that carry this job-id label.
JobStatus StatusOfLabelled(const Scope& scope, JobRow job, std::string_view label);

// Sets the delay and the execution time from the other members.
void SetDurations(JobStatus& status);

}  // namespace xpuview::ledger
