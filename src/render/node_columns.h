#pragma once

#include <vector>

#include "render/columns.h"
#include "view/nodes.h"

namespace xpuview::render {

const std::vector<Column<view::NodeRow>>& NodeColumns();

}  // namespace xpuview::render
