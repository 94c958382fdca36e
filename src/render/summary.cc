#include "render/summary.h"

#include <fmt/core.h>

#include "base/text.h"
#include "render/cells.h"
#include "render/fault_columns.h"
#include "render/free_columns.h"
#include "render/group_columns.h"
#include "render/idle.h"
#include "render/source_columns.h"

namespace xpuview::render {
namespace {

using view::LongWait;
using view::UnhealthyNode;

const std::vector<Column<LongWait>>& WaitColumns() {
  static const std::vector<Column<LongWait>> kColumns = {
      {{"NAMESPACE", "namespace"}, [](const LongWait& row) { return Datum(row.namespace_name); }},
      {{"JOB", "job.name"},
       [](const LongWait& row) { return Datum(row.job.name); },
       [](const LongWait& row, Time) { return Cell(row.job.kind + '/' + row.job.name); }},
      {{"", "job.kind", Shown::kNever}, [](const LongWait& row) { return Datum(row.job.kind); }},
      {{"STATE", "state"},
       [](const LongWait& row) { return Datum(row.queued ? "queued" : "pending"); }},
      {{"PODS", "pods"}, [](const LongWait& row) { return Datum(row.pods); }},
      {{"CARDS", "cards"},
       [](const LongWait& row) { return Datum(row.cards); },
       [](const LongWait& row, Time) { return ShareCell(row.cards); }},
      {{"WAITING", "since"},
       [](const LongWait& row) { return TimeDatum(row.since); },
       [](const LongWait& row, Time now) { return Cell(FormatAge(row.since, now)); }},
  };
  return kColumns;
}

const std::vector<Column<UnhealthyNode>>& UnhealthyColumns() {
  using Row = UnhealthyNode;
  static const std::vector<Column<Row>> kColumns = {
      {{"NODE", "node"}, [](const Row& row) { return Datum(row.node); }},
      {{"MODEL", "models"},
       [](const Row& row) { return NamesDatum(row.models, /*has_cards=*/true); }},
      {{"UNHEALTHY", "unhealthy"}, [](const Row& row) { return Datum(row.unhealthy); }},
      {{"TOTAL", "total"}, [](const Row& row) { return Datum(row.total); }},
      {{"CARDS", "cards"},
       [](const Row& row) { return NamesDatum(row.cards, /*has_cards=*/true); }},
  };
  return kColumns;
}

const std::vector<Column<view::MissingRow>>& MissingColumns() {
  using Row = view::MissingRow;
  static const std::vector<Column<Row>> kColumns = {
      {{"NODE", "node"}, [](const Row& row) { return Datum(row.node); }},
      {{"MODEL", "model"}, [](const Row& row) { return NullIfEmpty(row.cards.model); }},
      {{"UUID", "uuid"}, [](const Row& row) { return NullIfEmpty(row.cards.uuid); }},
      {{"CARDS", "cards"}, [](const Row& row) { return Datum(row.cards.count); }},
      {{"MISSING_FOR", "since"},
       [](const Row& row) { return TimeDatum(row.cards.since); },
       [](const Row& row, Time now) { return Cell(FormatAge(row.cards.since, now)); }},
  };
  return kColumns;
}

struct Section {
  std::string_view key;
  std::string title;
  std::optional<Sheet> sheet;  // Absent when it is unknown.
  std::size_t most_rows = 3;
  std::string_view command;  // That has the rest.
  std::string remark;
};

template <typename Row>
std::optional<Sheet> SheetIfKnown(const std::vector<Column<Row>>& columns,
                                  const std::optional<std::vector<Row>>& rows, Time now) {
  return rows ? std::optional(SheetOf(columns, *rows, now)) : std::nullopt;
}

Sheet Without(Sheet sheet, std::initializer_list<std::string_view> titles) {
  for (const std::string_view title : titles) sheet.Hide(title);
  return sheet;
}

Section ViolationsSection(const view::ViolationsAnswer& found, Time now) {
  Section section{"violations", "Violations of groups' settings", {}, 3, "violations"};
  if (found.is_whole || !found.rows.empty()) {
    section.sheet = Without(SheetOf(ViolationColumns(), found.rows, now), {"POD", "AGE"});
  }
  if (!found.undecided.empty()) {
    section.remark = fmt::format("{}cannot tell for {}", found.rows.empty() ? "none known; " : "",
                                 found.undecided.size());
  }
  return section;
}

std::vector<Section> SectionsOf(const view::Summary& summary, const view::IdleQuestion& question,
                                Time long_wait) {
  constexpr std::size_t kMostModels = 12;
  const Time now = summary.as_of;
  const view::IdleAnswer& idle = summary.idle;
  Section holders{"idle", "Idle holders, " + IdleTerms(question), {}, 3, "idle"};
  if (idle.has_history) {
    holders.sheet = Without(SheetOf(IdleColumns(), idle.rows, now),
                            {"JOB", question.prices.empty() ? "COST" : "HELD_FOR"});
    if (!idle.rows.empty()) holders.remark = IdleTotals(idle, question);
    if (!idle.undecided.empty()) {
      holders.remark += fmt::format(
          "{}cannot tell for {}", idle.rows.empty() ? "none known; " : "; ", idle.undecided.size());
    }
  }
  std::vector<Section> sections = {
      {"free", "Free cards",
       summary.unhealthy
           ? std::optional(Without(SheetOf(FreeColumns(), summary.free, now), {"LEFT"}))
           : std::nullopt,
       kMostModels, "free"},
      {"longWaits", fmt::format("Waiting for over {}", WindowWords(long_wait)),
       SheetIfKnown(WaitColumns(), summary.waits, now), 3, "top job -A"},
      std::move(holders),
      {"busyUnheld", "Busy, though nobody holds them",
       idle.has_readings
           ? std::optional(Without(BusyUnheldSheet(idle.busy_unheld), {"TEMP", "POWER"}))
           : std::nullopt,
       3, "idle",
       idle.busy_in_doubt > 0 ? fmt::format("cannot tell for {}", idle.busy_in_doubt) : ""},
      {"unhealthy", "Unhealthy cards", SheetIfKnown(UnhealthyColumns(), summary.unhealthy, now), 3,
       "nodes --sort-by -unhealthy"},
      {"brokenSources", "Broken sources",
       Without(SheetOf(SourceColumns(), summary.broken, now), {"CARDS", "AGE"}), 3, "sources"}};
  // Without a server, to say that there are none would be a guess.
  if (!summary.missing.empty()) {
    sections.insert(sections.end() - 1,
                    {"missing", "Missing cards", SheetOf(MissingColumns(), summary.missing, now), 3,
                     "inventory"});
  }
  // Few clusters have a source for every kind of fault, so to say that there are none would be too.
  if (!summary.faults.empty()) {
    sections.insert(sections.end() - 1,
                    {"faults", "Open faults", SheetOf(BriefFaultColumns(), summary.faults, now), 3,
                     "faults --open"});
  }
  if (summary.violations) {
    sections.insert(sections.end() - 1, ViolationsSection(*summary.violations, now));
  }
  return sections;
}

std::string SectionText(Section section, const Style& style) {
  if (!section.sheet) return fmt::format("{}: {}\n", section.title, kUnknown);
  const std::size_t all = section.sheet->rows;
  if (all == 0 && section.remark.empty()) section.remark = "none";
  if (style.format != Format::kWide) section.sheet->rows = std::min(all, section.most_rows);
  std::string text =
      fmt::format("{}:{}{}\n", section.title, section.remark.empty() ? "" : " ", section.remark);
  const std::string rows = RowStream({.colour = style.colour}).Render(*section.sheet);
  for (const std::string_view line : Split(rows, '\n')) {
    if (!line.empty()) text += fmt::format("  {}\n", line);
  }
  if (all > section.sheet->rows) {
    text += fmt::format("  and {} more: xpuview {}\n", all - section.sheet->rows, section.command);
  }
  return text;
}

}  // namespace

std::string RenderSummary(const view::Summary& summary, const view::IdleQuestion& question,
                          Time long_wait, const Style& style) {
  const std::vector<Section> sections = SectionsOf(summary, question, long_wait);
  if (!IsDocument(style.format)) {
    std::string text;
    for (const Section& section : sections) text += SectionText(section, style);
    return text;
  }
  Datum document;
  for (const Section& section : sections) {
    document.Set(section.key, section.sheet ? ItemsOf(*section.sheet) : Datum());
  }
  const Sheet undecided = SheetOf(UndecidedColumns(), summary.idle.undecided, summary.as_of);
  document.Set("undecided", ItemsOf(undecided));
  document.Set("warnings", WarningsDatum(summary.warnings));
  document.Set("asOf", FormatTime(summary.as_of));
  return Document(document, style.format);
}

}  // namespace xpuview::render
