// Names a few running jobs whose ending would make room.
#pragma once

#include "fit/jobs.h"
#include "fit/packing.h"

namespace xpuview::fit {

inline constexpr std::size_t kMostBlockers = 100;

// For pods that do not all fit on the board. Sets the answer's blockers, or else says why not.
void AddBlockers(const Board& board, const Counts& wanted, const RunningJobs& jobs, Answer& answer);

// Whether they could fit even if every job were ended. It is quick, and errs towards yes.
bool CouldEverFit(const Ground& ground, const Counts& wanted, Answer& answer);

}  // namespace xpuview::fit
