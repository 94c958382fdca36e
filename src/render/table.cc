#include "render/table.h"

#include <algorithm>

#include "base/display.h"

namespace xpuview::render {
namespace {

std::string_view EscapeOf(Tone tone) {
  switch (tone) {
    case Tone::kHeading:
      return "\x1b[1m";
    case Tone::kGood:
      return "\x1b[32m";
    case Tone::kWarning:
      return "\x1b[33m";
    case Tone::kBad:
      return "\x1b[31m";
    case Tone::kFaint:
      return "\x1b[2m";
    case Tone::kPlain:
      break;
  }
  return "";
}

}  // namespace

void Table::AddRow(std::vector<Cell> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].text = Printable(cells[i].text);
    widths_[i] = std::max(widths_[i], DisplayWidth(cells[i].text));
  }
  rows_.push_back(std::move(cells));
}

void Table::AddHeadings(const std::vector<std::string_view>& headings) {
  std::vector<Cell> cells;
  cells.reserve(headings.size());
  for (const std::string_view heading : headings) cells.emplace_back(heading, Tone::kHeading);
  AddRow(std::move(cells));
}

void Table::AddUnderlined(const std::vector<std::string_view>& headings) {
  AddHeadings(headings);
  std::vector<Cell> dashes;
  dashes.reserve(headings.size());
  for (const std::string_view heading : headings) {
    dashes.emplace_back(std::string(heading.size(), '-'));
  }
  AddRow(std::move(dashes));
}

std::string Table::Take() {
  std::string out;
  for (const std::vector<Cell>& row : std::exchange(rows_, {})) {
    out.append(indent_, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string_view escape = colour_ ? EscapeOf(row[i].tone) : "";
      out.append(escape).append(row[i].text).append(escape.empty() ? "" : "\x1b[0m");
      if (i + 1 < row.size()) out.append(widths_[i] - DisplayWidth(row[i].text) + gap_, ' ');
    }
    out += '\n';
  }
  return out;
}

}  // namespace xpuview::render
