// One description of a list's columns, from which every output format and the sorting follow.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "render/datum.h"
#include "render/table.h"

namespace xpuview::render {

// Which tables have the column.
enum class Shown : std::uint8_t { kAlways, kWide, kNever };

struct Heading {
  std::string_view title;  // In tables and CSV. Empty for a value that only JSON and YAML have.
  std::string_view path;   // In JSON and YAML. Empty for a column that only tables have.
  Shown shown = Shown::kAlways;
  std::string_view alias;  // The path that `kubectl get --sort-by` takes for it.
  bool in_csv = false;     // Though it has no path.
  bool if_set = false;     // JSON and YAML leave it out where it is null.
};

// By its title, path or alias, in any case.
std::optional<std::size_t> FindColumn(const std::vector<Heading>& headings, std::string_view name);

template <typename Row>
struct Column {
  Heading heading;
  Datum (*value)(const Row&) = nullptr;
  Cell (*cell)(const Row&, Time now) = nullptr;  // When a table shows more than the value's text.
};

// Rows and columns of any list.
struct Sheet {
  std::vector<Heading> headings;
  std::size_t rows = 0;
  std::function<Datum(std::size_t row, std::size_t column)> value;
  std::function<Cell(std::size_t row, std::size_t column)> cell;

  // Takes the column out of all tables.
  void Hide(std::string_view title);
};

// Unknown is faint, and an empty list is <none>.
Cell PlainCell(const Datum& value);

template <typename Row>
std::vector<Heading> HeadingsOf(const std::vector<Column<Row>>& columns) {
  std::vector<Heading> headings;
  headings.reserve(columns.size());
  for (const Column<Row>& column : columns) headings.push_back(column.heading);
  return headings;
}

// Of a function that gives columns.
template <auto Columns>
std::vector<Heading> HeadingsFrom() {
  return HeadingsOf(Columns());
}

// `columns` and `rows` must outlive the sheet. Ages are counted up to `now`.
template <typename Row>
Sheet SheetOf(const std::vector<Column<Row>>& columns, const std::vector<Row>& rows, Time now) {
  Sheet sheet{HeadingsOf(columns), rows.size()};
  sheet.value = [&columns, &rows](std::size_t row, std::size_t column) {
    return columns[column].value(rows[row]);
  };
  sheet.cell = [&columns, &rows, now](std::size_t row, std::size_t column) {
    const Column<Row>& described = columns[column];
    return described.cell != nullptr ? described.cell(rows[row], now)
                                     : PlainCell(described.value(rows[row]));
  };
  return sheet;
}

}  // namespace xpuview::render
