#include "render/source_columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/display.h"
#include "base/text.h"
#include "render/cells.h"

namespace xpuview::render {
namespace {

template <typename Report>
Cell SourceStateCell(const Report& row, Time /*now*/) {
  using namespace source_state;
  return {row.state, row.state == kOk                                  ? Tone::kGood
                     : row.state == kFailed || row.state == kForbidden ? Tone::kBad
                                                                       : Tone::kWarning};
}

// For a column that does not apply to every kind.
Cell OrDash(const Datum& value) {
  return value.IsNull() ? Cell("-", Tone::kFaint) : PlainCell(value);
}

template <typename Report>
std::vector<Column<Report>> ColumnsOfReport() {
  return {
      {{"KIND", "kind"}, [](const Report& row) { return Datum(row.kind); }},
      {{"NAME", "name"}, [](const Report& row) { return Datum(row.name); }},
      {{"STATE", "state"},
       [](const Report& row) { return Datum(row.state); },
       SourceStateCell<Report>},
      {{"NODE", "node"},
       [](const Report& row) { return NullIfEmpty(row.node); },
       [](const Report& row, Time) { return OrDash(NullIfEmpty(row.node)); }},
      {{"CARDS", "cards"},
       [](const Report& row) { return Datum(row.cards); },
       [](const Report& row, Time) { return OrDash(row.cards); }},
      {{"AGE"},
       [](const Report& row) { return AgeDatum(row.last_seen); },
       [](const Report& row, Time now) {
         if (!row.last_seen) return OrDash({});
         // A scrape may follow the lists, which `now` is the time of.
         return Cell(FormatAge(row.last_seen, *row.last_seen - now < kStaleAfter
                                                  ? std::max(now, *row.last_seen)
                                                  : now));
       }},
      {{"LAST_SEEN", "lastSeen", Shown::kNever},
       [](const Report& row) { return TimeDatum(row.last_seen); }},
      {{"DETAIL", "detail"}, [](const Report& row) { return NullIfEmpty(row.detail); }},
      {{"NEXT", "next", Shown::kNever}, [](const Report& row) { return NullIfEmpty(row.next); }},
  };
}

}  // namespace

const std::vector<Column<SourceReport>>& SourceColumns() {
  static const std::vector<Column<SourceReport>> kColumns = ColumnsOfReport<SourceReport>();
  return kColumns;
}

const std::vector<Column<view::SourceRow>>& SourceRowColumns() {
  using Row = view::SourceRow;
  static const std::vector<Column<Row>> kColumns = [] {
    std::vector<Column<Row>> columns = ColumnsOfReport<Row>();
    columns.push_back({{"VERSION", "version", Shown::kWide},
                       [](const Row& row) { return NullIfEmpty(row.version); },
                       [](const Row& row, Time) { return OrDash(NullIfEmpty(row.version)); }});
    columns.push_back(
        {{"SKEW", "skew", Shown::kNever}, [](const Row& row) { return NullIfEmpty(row.skew); }});
    return columns;
  }();
  return kColumns;
}

std::string NextSteps(const std::vector<view::SourceRow>& reports) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> steps;
  for (const SourceReport& report : reports) {
    if (report.next.empty()) continue;
    auto step = std::find_if(steps.begin(), steps.end(),
                             [&](const auto& known) { return known.first == report.next; });
    if (step == steps.end()) step = steps.insert(step, {report.next, {}});
    step->second.push_back(report.name);
  }
  std::string text = steps.empty() ? "" : "\nNext steps:\n";
  for (const auto& [next, names] : steps) {
    text += fmt::format("  {}: {}\n", Printable(Excerpt(Join(names, ", "))), Printable(next));
  }
  return text;
}

}  // namespace xpuview::render
