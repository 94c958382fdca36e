#pragma once

#include "fit/why.h"
#include "render/columns.h"

namespace xpuview::render {

const std::vector<Column<fit::RoleAnswer>>& RoleColumns();
const std::vector<Column<fit::Spot>>& SpotColumns();
const std::vector<Column<fit::Loss>>& LossColumns();
const std::vector<Column<fit::Finding>>& FindingColumns();
const std::vector<Column<fit::Blocker>>& BlockerColumns();
const std::vector<Column<fit::Quote>>& QuoteColumns();

}  // namespace xpuview::render
