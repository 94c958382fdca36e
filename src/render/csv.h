#pragma once

#include <string>
#include <vector>

#include "render/datum.h"

namespace xpuview::render {

// One record, quoted as RFC 4180 asks and ended by a newline. Text that a spreadsheet would run as
// a formula gets a leading apostrophe.
std::string CsvLine(const std::vector<Datum>& fields);

}  // namespace xpuview::render
