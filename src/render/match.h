// Narrows a list to the rows that have some text.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "render/columns.h"

namespace xpuview::render {

// The rows that have each word of `text`, in any case, in the words of some column with a title.
// A word may instead be COLUMN=VALUE or COLUMN>NUMBER, and each kind may have alternatives after
// `|`.
std::vector<std::size_t> MatchingRows(std::string_view text, const Sheet& sheet);

// Of the rows that `sheet` was made of. Empty text keeps all.
template <typename Row>
void KeepMatches(std::string_view text, Sheet& sheet, std::vector<Row>& rows) {
  if (text.empty()) return;
  std::vector<Row> kept;
  for (const std::size_t row : MatchingRows(text, sheet)) kept.push_back(std::move(rows[row]));
  rows = std::move(kept);
  sheet.rows = rows.size();
}

}  // namespace xpuview::render
