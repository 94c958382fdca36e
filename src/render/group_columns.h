#pragma once

#include <vector>

#include "render/columns.h"
#include "view/groups.h"
#include "view/violations.h"

namespace xpuview::render {

const std::vector<Column<view::GroupRow>>& GroupColumns();

const std::vector<Column<view::Violation>>& ViolationColumns();
// As an item of `violations`.
Datum ViolationDatum(const view::Violation& violation);

}  // namespace xpuview::render
