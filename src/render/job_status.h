// The outputs of `status` and `jobs`.
#pragma once

#include <string>
#include <vector>

#include "base/moment.h"
#include "ledger/answers.h"
#include "render/list.h"
#include "render/sort.h"

namespace xpuview::render {

// The hosted service's fields, with ours. `model_only` names no node, card, pod, namespace or
// cluster.
Datum StatusDatum(const ledger::JobStatus& job, bool model_only);
// Enough to tell it from others of the same ID, and to ask for it alone.
Datum CandidateDatum(const ledger::JobStatus& job);

// What a ledger need not read for a status in that style.
ledger::Omissions OmissionsOf(const Style& style);

// For people, who are told its cluster if `is_elsewhere`, or as JSON or YAML.
std::string RenderStatus(const ledger::JobStatus& job, bool model_only, bool is_elsewhere,
                         const Zone& zone, const Style& style);

// In JSON and YAML, each item is a status. A table names clusters only if it `spans_clusters`.
std::string RenderJobs(const std::vector<ledger::JobStatus>& jobs, bool spans_clusters,
                       const std::vector<Warning>& warnings, const Zone& zone, const Style& style,
                       Time now);
// Of `jobs`, which must outlive it.
Sheet JobsSheet(const std::vector<ledger::JobStatus>& jobs, Time now);
std::vector<Heading> JobHeadings();
// Whether an order by those headings takes more than a job's own figures.
bool ReadsAttempts(const Order& order);

}  // namespace xpuview::render
