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

// A sum over only some of the hours is a lower bound.
Cell BusyHoursCell(const Line& row, Time /*now*/) {
  constexpr double kNearlyAll = 0.995;
  Cell cell = HoursCell(row.busy_hours);
  if (row.busy_hours && row.measured_hours < row.card_hours * kNearlyAll) cell.text.insert(0, ">=");
  return cell;
}

Cell CostCell(const Line& row, Time /*now*/) {
  if (!row.cost) return PlainCell({});
  const bool is_bound = row.unpriced_hours > kShareNoise || row.uncounted_pod_hours > 0;
  return fmt::format("{}{:.2f}", is_bound ? ">=" : "", *row.cost);
}

const std::vector<Column<Line>>& FigureColumns() {
  static const std::vector<Column<Line>> kColumns = {
      {{"CARD_HOURS", "cardHours"},
       [](const Line& row) { return Datum(row.card_hours); },
       [](const Line& row, Time) {
         Cell cell = HoursCell(row.card_hours);
         if (row.uncounted_pod_hours > 0) cell.text.insert(0, ">=");
         return cell;
       }},
      HoursColumn<&Line::estimated_hours>({"ESTIMATED", "estimatedHours"}),
      {{"BUSY_HOURS", "busyHours"},
       [](const Line& row) { return Datum(row.busy_hours); },
       BusyHoursCell},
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

Cell AtLeast(Cell cell, bool may_be_short) {
  if (may_be_short && !cell.text.empty() && IsDigit(cell.text.front())) cell.text.insert(0, ">=");
  return cell;
}

// Whether that figure of the row may lack hours whose group is unknown.
bool MayBeShort(const Line& row, bool is_of_capacity, const ReportTerms& terms) {
  const auto key = std::find(terms.by.begin(), terms.by.end(), "group");
  if (key != terms.by.end() && row.values[key - terms.by.begin()].empty()) return false;
  return is_of_capacity ? terms.ungrouped.capacity_hours > 0 : terms.ungrouped.HasHoldings();
}

std::string Footer(const ledger::Report& report, const ReportTerms& terms) {
  const auto hours = [](double value) { return FormatDecimal(value, 2); };
  const Capacity& all = report.capacity;
  const bool lacks_held = terms.is_of_some_groups && terms.ungrouped.HasHoldings();
  const bool lacks_capacity = terms.is_of_some_groups && terms.ungrouped.capacity_hours > 0;
  const std::string cost =
      report.total.cost
          ? fmt::format(", costing {}{}{}", AtLeast(CostCell(report.total, 0), lacks_held).text,
                        terms.currency.empty() ? "" : " ", Printable(terms.currency))
          : "";
  return fmt::format(
      "From {} to {}: {} card-hours{}\n"
      "Capacity: {} card-hours, of which {} held, {} unheld, {} unavailable and {} unobserved\n",
      terms.zone.Format(terms.since), terms.zone.Format(report.until),
      AtLeast(hours(report.total.card_hours), lacks_held).text, cost,
      AtLeast(hours(all.capacity), lacks_capacity).text, hours(all.held), hours(all.unheld),
      hours(all.unavailable), hours(all.unobserved));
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
  const std::size_t keys = terms.titles.size();
  const std::size_t first = sheet.headings.size();
  sheet.headings.insert(sheet.headings.end(), figures.headings.begin(), figures.headings.end());
  sheet.value = [=, &rows, &terms, value = figures.value](std::size_t row, std::size_t column) {
    if (column >= first) return value(row, column - first);
    if (column < keys) return NullIfEmpty(rows[row].values[column]);
    return column == keys ? NullIfEmpty(Join(rows[row].values, ",")) : KeysDatum(rows[row], terms);
  };
  sheet.cell = [=, &rows, &terms, cell = figures.cell](std::size_t row, std::size_t column) {
    if (column >= first) {
      const std::string_view title = FigureColumns()[column - first].heading.title;
      const bool is_of_capacity = title == "UNHELD" || title == "CAPACITY";
      const bool is_sum =
          is_of_capacity || title == "CARD_HOURS" || title == "BUSY_HOURS" || title == "COST";
      return AtLeast(cell(row, column - first),
                     is_sum && MayBeShort(rows[row], is_of_capacity, terms));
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
  Datum::Object more{{"by", terms.by},
                     {"since", terms.zone.Format(terms.since)},
                     {"until", terms.zone.Format(report.until)},
                     {"currency", NullIfEmpty(terms.currency)},
                     {"total", Datum::Object{{"cardHours", total.card_hours},
                                             {"estimatedHours", total.estimated_hours},
                                             {"busyHours", total.busy_hours},
                                             {"measuredHours", total.measured_hours},
                                             {"cost", total.cost},
                                             {"unpricedHours", total.unpriced_hours},
                                             {"uncountedPodHours", total.uncounted_pod_hours}}},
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
