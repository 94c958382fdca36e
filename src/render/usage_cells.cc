#include "render/usage_cells.h"

#include <cmath>

#include "base/text.h"
#include "render/cells.h"
#include "render/top_words.h"

namespace xpuview::render {
namespace {

Cell WithUnit(std::optional<double> value, std::string_view unit, bool is_shared) {
  if (!value) return PlainCell({});
  return FormatDecimal(*value, 0).append(unit).append(is_shared ? kCardMark : "");
}

}  // namespace

Cell BusyCell(std::optional<double> busy, bool is_shared) {
  return WithUnit(busy ? std::optional(*busy * 100) : std::nullopt, "%", is_shared);
}

Cell UsedCell(std::optional<double> bytes, bool is_shared) {
  Cell cell = GibibytesCell(bytes);
  if (bytes && is_shared) cell.text += kCardMark;
  return cell;
}

Cell CelsiusCell(std::optional<double> celsius) { return WithUnit(celsius, "C", false); }

Cell WattsCell(std::optional<double> watts, bool is_shared) {
  return WithUnit(watts, "W", is_shared);
}

Datum BytesDatum(std::optional<double> bytes) {
  return bytes ? Datum(static_cast<std::int64_t>(std::llround(*bytes))) : Datum();
}

Datum MeasureOf(const view::Figure& figure) {
  return figure.value ? Datum(figure.is_shared ? "card" : "pod") : Datum();
}

std::string DutyCycle(std::optional<double> busy) {
  return busy ? Tenths(*busy * 100) + '%' : std::string(kUnknown);
}

void HideUsageColumns(Sheet& sheet) {
  for (const std::string_view title : {"BUSY", "MEM_USED", "TEMP", "POWER", "NOTE"}) {
    sheet.Hide(title);
  }
}

}  // namespace xpuview::render
