#pragma once

#include <vector>

#include "render/columns.h"
#include "view/cards.h"

namespace xpuview::render {

const std::vector<Column<view::CardRow>>& CardColumns();
const std::vector<Column<view::UnplacedRow>>& UnplacedColumns();

}  // namespace xpuview::render
