// How measured figures are shown.
#pragma once

#include <optional>

#include "render/columns.h"
#include "view/use.h"

namespace xpuview::render {

// Follows a figure that is the whole card's.
inline constexpr std::string_view kCardMark = "(card)";

// From a fraction: 61%, or 0.4%.
Cell BusyCell(std::optional<double> busy, bool is_shared = false);
Cell UsedCell(std::optional<double> bytes, bool is_shared = false);
Cell CelsiusCell(std::optional<double> celsius);
Cell WattsCell(std::optional<double> watts, bool is_shared = false);

// A whole number.
Datum BytesDatum(std::optional<double> bytes);
// `pod` or `card`; null for a figure that is unknown.
Datum MeasureOf(const view::Figure& figure);
// With one decimal always, as arena has it: 61.0%.
std::string DutyCycle(std::optional<double> busy);

// Takes them out of the tables of `cards` or `pods`.
void HideUsageColumns(Sheet& sheet);

}  // namespace xpuview::render
