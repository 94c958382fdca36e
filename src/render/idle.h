#pragma once

#include <string>
#include <vector>

#include "render/list.h"
#include "view/idle.h"

namespace xpuview::render {

const std::vector<Column<view::IdleRow>>& IdleColumns();
const std::vector<Column<view::IdleRow>>& UndecidedColumns();
// `cards`' own, with fewer in a table.
Sheet BusyUnheldSheet(const std::vector<view::CardRow>& cards);

// Exactly, as in 8h30m.
std::string WindowWords(Time seconds);
// "under 5% for 1h".
std::string IdleTerms(const view::IdleQuestion& question);
// "3 holders, 12 card-hours, 30.00 USD".
std::string IdleTotals(const view::IdleAnswer& answer, const view::IdleQuestion& question);

std::string RenderIdle(const view::IdleAnswer& answer, const view::IdleQuestion& question,
                       const Style& style);

}  // namespace xpuview::render
