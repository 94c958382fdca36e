// How the ledger's times and hours are shown.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/moment.h"
#include "render/columns.h"

namespace xpuview::render {

// `~` marks hours that are partly an estimate.
Cell HoursCell(std::optional<double> hours, bool is_estimate = false);
Datum ZonedDatum(std::optional<Time> time, const Zone& zone);
// With the times of those columns in the zone, which must outlive the sheet.
Sheet InZone(Sheet sheet, const std::vector<std::string_view>& titles, const Zone& zone);

}  // namespace xpuview::render
