#include "render/idle.h"

#include <fmt/core.h>

#include "base/display.h"
#include "base/text.h"
#include "render/card_columns.h"
#include "render/cells.h"
#include "render/job_columns.h"
#include "render/usage_cells.h"

namespace xpuview::render {
namespace {

using view::IdleRow;

std::vector<Column<IdleRow>> HolderColumns() {
  return {
      {{"NAMESPACE", "namespace"}, [](const IdleRow& row) { return Datum(row.namespace_name); }},
      {{"POD", "pod"}, [](const IdleRow& row) { return Datum(row.pod); }},
      {{"NODE", "node"}, [](const IdleRow& row) { return Datum(row.node); }},
      {{"MODEL", "models"},
       [](const IdleRow& row) { return NamesDatum(row.models, /*has_cards=*/true); }},
      {{"SHARE", "share"},
       [](const IdleRow& row) { return Datum(row.share); },
       [](const IdleRow& row, Time) { return ShareCell(row.share); }}};
}

std::string Money(std::optional<double> amount) {
  return amount ? fmt::format("{:.2f}", *amount) : std::string(kUnknown);
}

std::vector<Column<IdleRow>> MakeIdleColumns() {
  std::vector<Column<IdleRow>> columns = HolderColumns();
  columns.insert(columns.end(),
                 {{{"PEAK", "peakBusy"},
                   [](const IdleRow& row) { return Datum(row.peak); },
                   [](const IdleRow& row, Time) { return BusyCell(row.peak, row.peak_is_shared); }},
                  {{"BUSY_OF", "busyOf", Shown::kNever},
                   [](const IdleRow& row) {
                     return MeasureOf({row.peak, row.peak_is_shared});
                   }},
                  {{"CARD_HOURS", "cardHours"},
                   [](const IdleRow& row) { return Datum(row.card_hours); },
                   [](const IdleRow& row, Time) { return ShareCell(row.card_hours); }},
                  {{"COST", "cost"},
                   [](const IdleRow& row) { return Datum(row.cost); },
                   [](const IdleRow& row, Time) { return Cell(Money(row.cost)); }},
                  {{"HELD_FOR"},
                   [](const IdleRow& row) { return AgeDatum(row.since); },
                   [](const IdleRow& row, Time now) { return Cell(FormatAge(row.since, now)); }},
                  {{"SINCE", "since", Shown::kNever},
                   [](const IdleRow& row) { return TimeDatum(row.since); }}});
  AddJobColumns(columns);
  return columns;
}

}  // namespace

const std::vector<Column<IdleRow>>& IdleColumns() {
  static const std::vector<Column<IdleRow>> kColumns = MakeIdleColumns();
  return kColumns;
}

const std::vector<Column<IdleRow>>& UndecidedColumns() {
  static const std::vector<Column<IdleRow>> kColumns = [] {
    std::vector<Column<IdleRow>> columns = HolderColumns();
    columns.push_back({{"REASON", "reason"}, [](const IdleRow& row) { return Datum(row.reason); }});
    return columns;
  }();
  return kColumns;
}

Sheet BusyUnheldSheet(const std::vector<view::CardRow>& cards) {
  Sheet sheet = SheetOf(CardColumns(), cards, 0);
  for (const std::string_view title : {"HEALTH", "HELD", "LEFT", "HOLDERS"}) sheet.Hide(title);
  return sheet;
}

std::string WindowWords(Time seconds) {
  std::string words;
  for (const auto& [length, unit] : {std::pair(86'400, 'd'), {3600, 'h'}, {60, 'm'}, {1, 's'}}) {
    if (seconds >= length) words += fmt::format("{}{}", seconds / length, unit);
    seconds %= length;
  }
  return words;
}

std::string IdleTerms(const view::IdleQuestion& question) {
  return fmt::format("under {}% for {}", FormatDecimal(question.below * 100, 2),
                     WindowWords(question.window));
}

std::string IdleTotals(const view::IdleAnswer& answer, const view::IdleQuestion& question) {
  std::string text = fmt::format("{}, {} card-hours", Plural(answer.rows.size(), "holder"),
                                 SumCell(answer.card_hours).text);
  if (question.prices.empty() || !answer.cost.value()) return text;
  return fmt::format("{}, costing {}{}{}{}", text, answer.cost.is_bound() ? ">=" : "",
                     Money(answer.cost.value()), question.currency.empty() ? "" : " ",
                     Printable(question.currency));
}

std::string RenderIdle(const view::IdleAnswer& answer, const view::IdleQuestion& question,
                       const Style& style) {
  const auto sheet_of = [&](const std::vector<IdleRow>& rows) {
    Sheet sheet = SheetOf(IdleColumns(), rows, answer.as_of);
    if (question.prices.empty()) sheet.Hide("COST");
    return sheet;
  };
  const Sheet idle = sheet_of(answer.rows);
  const std::vector<Appendix> more = {
      {"standby", "On standby:", sheet_of(answer.standby)},
      {"busyUnheld", "Busy, though nobody holds them:", BusyUnheldSheet(answer.busy_unheld)},
      {"undecided", "Cannot tell:", SheetOf(UndecidedColumns(), answer.undecided, answer.as_of)}};
  if (IsDocument(style.format)) {
    return ListDocument(idle, answer.warnings, answer.as_of, style, more,
                        {{"windowSeconds", question.window},
                         {"below", question.below},
                         {"currency", NullIfEmpty(question.currency)}});
  }
  std::string out = RowStream(style).Render(idle);
  if (!HasRoomForAppendix(style)) return out;
  if (!answer.rows.empty()) {
    out += fmt::format("Idle, {}: {}\n", IdleTerms(question), IdleTotals(answer, question));
  } else if (answer.has_history) {
    out += fmt::format("No holder is known to have stayed {}.\n", IdleTerms(question));
  }
  constexpr std::size_t kMostUndecided = 10;
  for (Appendix appendix : more) {
    const std::size_t all = appendix.sheet.rows;
    if (appendix.key == "undecided" && style.format != Format::kWide) {
      appendix.sheet.rows = std::min(all, kMostUndecided);
    }
    AppendTable(appendix, style, out);
    if (all > appendix.sheet.rows) {
      out += fmt::format("and {} more, which -o wide lists\n", all - appendix.sheet.rows);
    }
  }
  return out;
}

}  // namespace xpuview::render
