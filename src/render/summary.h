#pragma once

#include <string>

#include "render/list.h"
#include "view/summary.h"

namespace xpuview::render {

// A table has the first few rows of each list, and JSON or YAML all. There is no CSV.
std::string RenderSummary(const view::Summary& summary, const view::IdleQuestion& question,
                          Time long_wait, const Style& style);

}  // namespace xpuview::render
