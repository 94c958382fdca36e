#pragma once

#include <vector>

#include "render/columns.h"
#include "view/sources.h"

namespace xpuview::render {

const std::vector<Column<SourceReport>>& SourceColumns();
// The same, and then the versions.
const std::vector<Column<view::SourceRow>>& SourceRowColumns();

// Each next step once, with the sources that it is for. Empty when there is none.
std::string NextSteps(const std::vector<view::SourceRow>& reports);

}  // namespace xpuview::render
