// The outputs of `top job`, in arena's layouts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "render/list.h"
#include "view/top_job.h"

namespace xpuview::render {

const std::vector<Column<view::TopJob>>& TopJobColumns();

// A table with its footer, or CSV.
std::string TopJobList(const view::TopJobsAnswer& answer, bool with_namespaces, const Style& style);
// An `instance` that is not empty keeps only that pod's rows.
std::string TopJobDetail(const view::TopJob& job, std::string_view instance, bool colour,
                         FunctionRef<std::string(Time)> local_time);
// JSON or YAML. Ages are counted up to `now`.
std::string TopJobDocument(const std::vector<view::TopJob>& jobs, Time now, Format format);

}  // namespace xpuview::render
