#pragma once

#include <vector>

#include "render/columns.h"
#include "view/free.h"

namespace xpuview::render {

const std::vector<Column<view::FreeRow>>& FreeColumns();
const std::vector<Column<view::FreeTotal>>& FreeTotalColumns();
const std::vector<Column<view::DemandRow>>& DemandColumns();

}  // namespace xpuview::render
