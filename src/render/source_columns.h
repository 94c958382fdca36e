#pragma once

#include <vector>

#include "model/usage.h"
#include "render/columns.h"

namespace xpuview::render {

const std::vector<Column<SourceReport>>& SourceColumns();

// Each next step once, with the sources that it is for. Empty when there is none.
std::string NextSteps(const std::vector<SourceReport>& reports);

}  // namespace xpuview::render
