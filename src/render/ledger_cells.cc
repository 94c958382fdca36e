#include "render/ledger_cells.h"

#include <algorithm>

#include "render/cells.h"

namespace xpuview::render {

Cell HoursCell(std::optional<double> hours, bool is_estimate) {
  Cell cell = ShareCell(hours);
  if (hours && is_estimate) cell.text.insert(0, "~");
  return cell;
}

Datum ZonedDatum(std::optional<Time> time, const Zone& zone) {
  return time ? Datum(zone.Format(*time)) : Datum();
}

Sheet InZone(Sheet sheet, const std::vector<std::string_view>& titles, const Zone& zone) {
  std::vector<bool> is_time;
  is_time.reserve(sheet.headings.size());
  for (const Heading& heading : sheet.headings) {
    is_time.push_back(std::count(titles.begin(), titles.end(), heading.title) > 0);
  }
  sheet.value = [is_time, &zone, plain = sheet.value](std::size_t row, std::size_t column) {
    const Datum value = plain(row, column);
    return is_time[column] ? ZonedDatum(ParseTime(value.Text()), zone) : value;
  };
  sheet.cell = [is_time, value = sheet.value, plain = sheet.cell](std::size_t row,
                                                                  std::size_t column) {
    return is_time[column] ? PlainCell(value(row, column)) : plain(row, column);
  };
  return sheet;
}

}  // namespace xpuview::render
