#pragma once

#include <vector>

#include "ledger/answers.h"
#include "render/columns.h"

namespace xpuview::render {

const std::vector<Column<ledger::CardSpan>>& InventoryColumns();

}  // namespace xpuview::render
