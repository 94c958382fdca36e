#include "render/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/display.h"
#include "base/text.h"
#include "render/cells.h"
#include "render/ledger_cells.h"

namespace xpuview::render {
namespace {

using ledger::Capacity;
using Line = ledger::ReportRow;

template <auto Member>
Column<Line> HoursColumn(Heading heading) {
  return {heading, [](const Line& row) { return Datum(row.*Member); },
          [](const Line& row, Time) { return HoursCell(row.*Member); }};
}

template <auto Member>
Column<Line> CapacityColumn(Heading heading) {
  return {heading,
          [](const Line& row) { return row.capacity ? Datum((*row.capacity).*Member) : Datum(); },
          [](const Line& row, Time) {
            return row.capacity ? HoursCell((*row.capacity).*Member) : PlainCell({});
          }};
}

Cell CostCell(const Line& row, Time /*now*/) {
  return row.cost ? Cell(fmt::format("{:.2f}", *row.cost)) : PlainCell({});
}

const std::vector<Column<Line>>& FigureColumns() {
  static const std::vector<Column<Line>> kColumns = {
      HoursColumn<&Line::card_hours>({"CARD_HOURS", "cardHours"}),
      HoursColumn<&Line::estimated_hours>({"ESTIMATED", "estimatedHours"}),
      HoursColumn<&Line::busy_hours>({"BUSY_HOURS", "busyHours"}),
      HoursColumn<&Line::measured_hours>({"MEASURED", "measuredHours", Shown::kWide}),
      {{"COST", "cost"}, [](const Line& row) { return Datum(row.cost); }, CostCell},
      HoursColumn<&Line::unpriced_hours>({"UNPRICED", "unpricedHours"}),
      HoursColumn<&Line::uncounted_pod_hours>(
          {"UNCOUNTED_POD_HOURS", "uncountedPodHours", Shown::kWide}),
      CapacityColumn<&Capacity::unheld>({"UNHELD", "unheldHours"}),
      CapacityColumn<&Capacity::unavailable>({"UNAVAILABLE", "unavailableHours"}),
      CapacityColumn<&Capacity::unobserved>({"UNOBSERVED", "unobservedHours"}),
      CapacityColumn<&Capacity::capacity>({"CAPACITY", "capacityHours"}),
      {{"JOB_KIND", "jobKind", Shown::kWide},
       [](const Line& row) { return NullIfEmpty(row.job.kind); }},
      {{"JOB_UID", "jobUid", Shown::kWide},
       [](const Line& row) { return NullIfEmpty(row.job.uid); }},
  };
  return kColumns;
}

Datum KeysDatum(const Line& row, const ReportTerms& terms) {
  Datum::Object keys;
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    keys.push_back({terms.by[i], NullIfEmpty(row.values[i])});
  }
  return keys;
}

// CSV has no other place for what holds of the whole report.
void AddToEachRow(Sheet& sheet, std::string_view title, Datum value) {
  sheet.value = [added = sheet.headings.size(), value = std::move(value), others = sheet.value](
                    std::size_t row, std::size_t column) {
    return column == added ? value : others(row, column);
  };
  sheet.headings.push_back({.title = title, .shown = Shown::kNever, .in_csv = true});
}

using Bounds = std::vector<std::string>;

// The fields of a row, or of the total, that are sums over only some of the hours. `is_of_groups`
// if it is of named groups, and so lacks the hours whose group is unknown.
Bounds BoundsOf(const Line& row, bool is_of_groups, const ReportTerms& terms) {
  constexpr double kNearlyAll = 0.995;
  const bool lacks_some = terms.lacks_pods || (is_of_groups && terms.ungrouped.HasHoldings());
  const bool is_short = lacks_some || row.uncounted_pod_hours > 0;
  Bounds bounds;
  if (is_short) bounds.emplace_back("cardHours");
  if (row.busy_hours && (lacks_some || row.measured_hours < row.card_hours * kNearlyAll)) {
    bounds.emplace_back("busyHours");
  }
  if (row.cost && (is_short || row.unpriced_hours > kShareNoise)) bounds.emplace_back("cost");
  if (is_of_groups && terms.ungrouped.capacity_hours > 0) {
    bounds.insert(bounds.end(), {"unheldHours", "capacityHours"});
  }
  return bounds;
}

Bounds BoundsOfRow(const Line& row, const ReportTerms& terms) {
  const auto key = std::find(terms.by.begin(), terms.by.end(), "group");
  return BoundsOf(row, key == terms.by.end() || !row.values[key - terms.by.begin()].empty(), terms);
}

Cell AtLeast(Cell cell, std::string_view field, const Bounds& bounds) {
  if (std::count(bounds.begin(), bounds.end(), field) > 0 && IsDigit(cell.text.front())) {
    cell.text.insert(0, ">=");
  }
  return cell;
}

std::string Footer(const ledger::Report& report, const ReportTerms& terms) {
  const auto hours = [](double value) { return FormatDecimal(value, 2); };
  const Capacity& all = report.capacity;
  const Bounds bounds = BoundsOf(report.total, terms.is_of_some_groups, terms);
  const std::string cost =
      report.total.cost
          ? fmt::format(", costing {}{}{}", AtLeast(CostCell(report.total, 0), "cost", bounds).text,
                        terms.currency.empty() ? "" : " ", Printable(terms.currency))
          : "";
  return fmt::format(
      "From {} to {}: {} card-hours{}\n"
      "Capacity: {} card-hours, of which {} held, {} unheld, {} unavailable and {} unobserved\n",
      terms.zone.Format(terms.since), terms.zone.Format(report.until),
      AtLeast(hours(report.total.card_hours), "cardHours", bounds).text, cost,
      AtLeast(hours(all.capacity), "capacityHours", bounds).text, hours(all.held),
      hours(all.unheld), hours(all.unavailable), hours(all.unobserved));
}

}  // namespace

Sheet ReportSheet(const std::vector<Line>& rows, const ReportTerms& terms) {
  Sheet figures = SheetOf(FigureColumns(), rows, 0);
  const auto hide = [&](std::initializer_list<std::string_view> titles) {
    for (const std::string_view title : titles) figures.Hide(title);
  };
  if (!terms.has_prices) hide({"COST", "UNPRICED"});
  if (rows.empty() || !rows[0].capacity) hide({"UNHELD", "UNAVAILABLE", "UNOBSERVED", "CAPACITY"});
  if (std::count(terms.by.begin(), terms.by.end(), "job") == 0) hide({"JOB_KIND", "JOB_UID"});

  Sheet sheet{.rows = rows.size()};
  for (const std::string& title : terms.titles) {
    sheet.headings.push_back({.title = title, .in_csv = true});
  }
  sheet.headings.push_back({"", "key", Shown::kNever});
  sheet.headings.push_back({"", "keys", Shown::kNever});
  sheet.headings.push_back({"", "atLeast", Shown::kNever});
  const std::size_t keys = terms.titles.size();
  const std::size_t first = sheet.headings.size();
  sheet.headings.insert(sheet.headings.end(), figures.headings.begin(), figures.headings.end());
  sheet.value = [=, &rows, &terms, value = figures.value](std::size_t row, std::size_t column) {
    if (column >= first) return value(row, column - first);
    if (column < keys) return NullIfEmpty(rows[row].values[column]);
    if (column == keys + 2) return Datum(BoundsOfRow(rows[row], terms));
    return column == keys ? NullIfEmpty(Join(rows[row].values, ",")) : KeysDatum(rows[row], terms);
  };
  sheet.cell = [=, &rows, &terms, cell = figures.cell](std::size_t row, std::size_t column) {
    if (column >= first) {
      return AtLeast(cell(row, column - first), FigureColumns()[column - first].heading.path,
                     BoundsOfRow(rows[row], terms));
    }
    const std::string& value = rows[row].values[column];
    const bool is_never_none = terms.by[column] == "model" || terms.by[column] == "group";
    return PlainCell(is_never_none ? NullIfEmpty(value) : Datum(value));
  };
  return sheet;
}

std::string RenderReport(const ledger::Report& report, const ReportTerms& terms,
                         const std::vector<Warning>& warnings, const Style& style, Time now) {
  Sheet sheet = ReportSheet(report.rows, terms);
  if (style.format == Format::kCsv) {
    AddToEachRow(sheet, "SINCE", terms.zone.Format(terms.since));
    AddToEachRow(sheet, "UNTIL", terms.zone.Format(report.until));
    AddToEachRow(sheet, "CURRENCY", NullIfEmpty(terms.currency));
  }
  if (!IsDocument(style.format)) {
    return RowStream(style).Render(sheet) +
           (HasRoomForAppendix(style) ? Footer(report, terms) : "");
  }
  const Line& total = report.total;
  const Capacity& all = report.capacity;
  Datum::Object more{
      {"by", terms.by},
      {"since", terms.zone.Format(terms.since)},
      {"until", terms.zone.Format(report.until)},
      {"currency", NullIfEmpty(terms.currency)},
      {"total", Datum::Object{{"cardHours", total.card_hours},
                              {"estimatedHours", total.estimated_hours},
                              {"busyHours", total.busy_hours},
                              {"measuredHours", total.measured_hours},
                              {"cost", total.cost},
                              {"unpricedHours", total.unpriced_hours},
                              {"uncountedPodHours", total.uncounted_pod_hours},
                              {"atLeast", BoundsOf(total, terms.is_of_some_groups, terms)}}},
      {"capacity", Datum::Object{{"capacityHours", all.capacity},
                                 {"heldHours", all.held},
                                 {"unheldHours", all.unheld},
                                 {"unavailableHours", all.unavailable},
                                 {"unobservedHours", all.unobserved}}}};
  if (const std::optional<ledger::Ungrouped>& unknown = report.ungrouped) {
    more.push_back({"ungrouped", Datum::Object{{"cardHours", unknown->card_hours},
                                               {"uncountedPodHours", unknown->uncounted_pod_hours},
                                               {"capacityHours", unknown->capacity_hours}}});
  }
  return ListDocument(sheet, warnings, now, style, {}, more);
}

}  // namespace xpuview::render
