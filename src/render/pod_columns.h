#pragma once

#include <vector>

#include "render/columns.h"
#include "view/pods.h"

namespace xpuview::render {

const std::vector<Column<view::PodRow>>& PodColumns();

}  // namespace xpuview::render
