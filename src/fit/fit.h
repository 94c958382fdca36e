// Whether pods would be placed, as the scheduler would decide it. Nothing is changed.
#pragma once

#include "base/function_ref.h"
#include "fit/answer.h"
#include "fit/question.h"

namespace xpuview::fit {

// Gives the same cluster with a history of usage, which may take long.
using Measurer = FunctionRef<state::Cluster()>;

// `measure` is called only to choose among jobs. Of `needs`, only the sight is used.
Answer Fit(const Question& question, const state::Cluster& cluster, const state::Needs& needs,
           Measurer measure);

}  // namespace xpuview::fit
