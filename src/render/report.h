#pragma once

#include <string>
#include <vector>

#include "base/moment.h"
#include "ledger/answers.h"
#include "render/list.h"

namespace xpuview::render {

// What a report was asked for, in the user's words.
struct ReportTerms {
  std::vector<std::string> by;      // namespace, label:team and so on.
  std::vector<std::string> titles;  // Of their columns.
  Time since = 0;
  Zone zone;
  bool has_prices = false;
  std::string currency;
  bool is_of_some_groups = false;
  bool lacks_pods = false;      // They could not all be read.
  ledger::Ungrouped ungrouped;  // By which a group's figures may be short.
};

// `rows` and `terms` must outlive the sheet.
Sheet ReportSheet(const std::vector<ledger::ReportRow>& rows, const ReportTerms& terms);

std::string RenderReport(const ledger::Report& report, const ReportTerms& terms,
                         const std::vector<Warning>& warnings, const Style& style, Time now);

}  // namespace xpuview::render
