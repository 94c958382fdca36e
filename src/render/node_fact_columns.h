// What `nodes` and `describe node` show of a node's group and set-up.
#pragma once

#include "render/columns.h"
#include "view/nodes.h"

namespace xpuview::render {

std::vector<Column<view::NodeRow>> WithFactColumns(std::vector<Column<view::NodeRow>> columns);

void AddGroupFacts(const view::NodeRow& node, Table& table);

}  // namespace xpuview::render
