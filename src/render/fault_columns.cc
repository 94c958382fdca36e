#include "render/fault_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "render/cells.h"

namespace xpuview::render {
namespace {

using view::FaultRow;
using view::FaultState;

std::string TypeText(const Fault& fault) {
  return fault.code.empty() ? fault.kind : fault.kind + ' ' + fault.code;
}

Datum IndexDatum(const FaultCard& card) { return card.index ? card.index : card.minor; }

Cell FaultCardCell(const FaultCard& card) {
  if (!card.IsOne()) return "<node>";
  for (const std::string* name : {&card.uuid, &card.device, &card.address}) {
    if (!name->empty()) return *name;
  }
  return PlainCell(IndexDatum(card));
}

Cell LevelCell(FaultLevel level) {
  return {std::string(NameOf(level)), level >= FaultLevel::kCritical  ? Tone::kBad
                                      : level == FaultLevel::kWarning ? Tone::kWarning
                                                                      : Tone::kPlain};
}

Datum FaultStateDatum(const FaultRow& row) {
  constexpr std::array<const char*, 3> kWords = {"open", "over", "cleared"};
  return row.state == FaultState::kUnknown ? Datum()
                                           : Datum(kWords[static_cast<std::size_t>(row.state)]);
}

// A time that is only when it was first seen is the latest that it can have been.
Cell FirstCell(const FaultRow& row, Time now) {
  if (!row.first) return PlainCell({});
  return (row.fault.IsDated() ? "" : ">=") + FormatAge(row.first, now);
}

Datum SourcesDatum(const FaultRow& row) {
  std::set<std::string> sources;
  for (const Witness& witness : row.fault.witnesses) sources.insert(witness.source);
  return std::vector<std::string>(sources.begin(), sources.end());
}

Datum CulpritDatum(const FaultRow& row) {
  const NamedPod& pod = row.fault.pod;
  if (pod.name.empty() && pod.uid.empty()) return {};
  return Datum::Object{{"namespace", NullIfEmpty(pod.namespace_name)},
                       {"name", NullIfEmpty(pod.name)},
                       {"uid", NullIfEmpty(pod.uid)},
                       {"container", NullIfEmpty(pod.container)}};
}

Datum FaultJobsDatum(const FaultRow& row) {
  if (!row.fault.jobs) return {};
  return Datum::Each(*row.fault.jobs, [](const FaultJob& job) {
    return Datum::Object{{"id", job.id},     {"namespace", job.namespace_name},
                         {"kind", job.kind}, {"name", job.name},
                         {"pod", job.pod},   {"certain", job.is_certain}};
  });
}

// With `?` for one that may have been on another card.
Datum FaultJobNames(const FaultRow& row) {
  if (!row.fault.jobs) return {};
  std::vector<std::string> names;
  for (const FaultJob& job : *row.fault.jobs) {
    names.push_back(
        fmt::format("{}/{}{}", job.namespace_name, job.name, job.is_certain ? "" : "?"));
  }
  return names;
}

// The columns that say what went wrong, for any row that has a `fault`.
template <typename Row>
std::vector<Column<Row>> WhatColumns() {
  return {
      {{"CARD", "", Shown::kAlways, "", /*in_csv=*/true},
       [](const Row& row) { return Datum(FaultCardCell(row.fault.card).text); }},
      {{"UUID", "uuid", Shown::kNever},
       [](const Row& row) { return NullIfEmpty(row.fault.card.uuid); }},
      {{"INDEX", "index", Shown::kNever},
       [](const Row& row) { return IndexDatum(row.fault.card); }},
      {{"TYPE", "type"},
       [](const Row& row) { return Datum(row.fault.kind); },
       [](const Row& row, Time) { return Cell(TypeText(row.fault)); }},
      {{"CODE", "code", Shown::kNever}, [](const Row& row) { return NullIfEmpty(row.fault.code); }},
      {{"LEVEL", "level"},
       [](const Row& row) { return Datum(NameOf(row.fault.level)); },
       [](const Row& row, Time) { return LevelCell(row.fault.level); }},
  };
}

template <typename Row>
std::vector<Column<Row>> Around(std::vector<Column<Row>> before,
                                const std::vector<Column<Row>>& after) {
  const std::vector<Column<Row>> what = WhatColumns<Row>();
  before.insert(before.end(), what.begin(), what.end());
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

}  // namespace

const std::vector<Column<FaultRow>>& FaultColumns() {
  using Row = FaultRow;
  static const std::vector<Column<Row>> kColumns = Around<Row>(
      {{{"ID", "id"},
        [](const Row& row) {
          return row.fault.id != 0 ? Datum(std::to_string(row.fault.id)) : Datum();
        }},
       {{"NODE", "node"}, [](const Row& row) { return Datum(row.fault.node); }},
       {{"IP", "ip"}, [](const Row& row) { return NullIfEmpty(row.fault.node_ip); }}},
      {{{"STATE", "state"}, FaultStateDatum},
       {{"SEVERITY", "", Shown::kNever},
        [](const Row& row) { return Datum(static_cast<std::int64_t>(row.fault.level)); }},
       {{"COUNT", "count"}, [](const Row& row) { return Datum(row.fault.Count()); }},
       {{"AGE"}, [](const Row& row) { return AgeDatum(row.first); }, FirstCell},
       {{"TIME", "time", Shown::kWide}, [](const Row& row) { return TimeDatum(row.first); }},
       {{"LAST_SEEN", "lastSeen", Shown::kWide},
        [](const Row& row) { return TimeDatum(row.last); }},
       {{"DATED", "dated", Shown::kNever},
        [](const Row& row) { return Datum(row.fault.IsDated()); }},
       {{"STANDING", "standing", Shown::kNever},
        [](const Row& row) { return Datum(row.fault.Stands()); }},
       {{"DEADLINE", "deadline"}, [](const Row& row) { return TimeDatum(row.deadline); }},
       {{"WITHHELD", "withheld", Shown::kNever},
        [](const Row& row) { return Datum(row.state == FaultState::kOpen && row.fault.hold > 0); }},
       {{"SCHEDULABLE", "schedulable"}, [](const Row& row) { return Datum(row.schedulable); }},
       {{"JOBS", "", Shown::kAlways, "", /*in_csv=*/true}, FaultJobNames},
       {{"", "jobs", Shown::kNever}, FaultJobsDatum},
       {{"SOURCES", "sources", Shown::kWide}, SourcesDatum},
       {{"VENDOR", "vendor", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.fault.card.vendor); }},
       {{"MODEL", "model", Shown::kWide}, [](const Row& row) { return NullIfEmpty(row.model); }},
       {{"ADDRESS", "address", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.fault.card.address); }},
       {{"WHOLE_NODE", "wholeNode", Shown::kNever},
        [](const Row& row) { return Datum(!row.fault.card.IsOne()); }},
       {{"PID", "pid", Shown::kNever}, [](const Row& row) { return Datum(row.fault.pid); }},
       {{"", "pod", Shown::kNever}, CulpritDatum},
       {{"CLEARED_AT", "clearedAt", Shown::kNever},
        [](const Row& row) { return TimeDatum(row.fault.cleared); }},
       {{"CLEARED_BY", "clearedBy", Shown::kWide},
        [](const Row& row) { return NullIfEmpty(row.fault.cleared_by); },
        [](const Row& row, Time) { return PlainCell(row.fault.cleared_by); }},
       {{"MEANING", "meaning"}, [](const Row& row) { return Datum(row.meaning); }},
       {{"DETAILS", "details", Shown::kWide},
        [](const Row& row) { return NullIfEmpty(row.fault.details); }},
       {{"ADVICE", "advice", Shown::kNever}, [](const Row& row) { return Datum(row.advice); }},
       {{"CORDON", "cordon", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.cordon); }}});
  return kColumns;
}

const std::vector<Column<FaultRow>>& BriefFaultColumns() {
  using Row = FaultRow;
  static const std::vector<Column<Row>> kColumns =
      Around<Row>({{{"NODE", "node"}, [](const Row& row) { return Datum(row.fault.node); }}},
                  {{{"MEANING", "meaning"}, [](const Row& row) { return Datum(row.meaning); }}});
  return kColumns;
}

const std::vector<Column<ledger::JobFault>>& JobFaultColumns() {
  using Row = ledger::JobFault;
  static const std::vector<Column<Row>> kColumns = Around<Row>(
      {{{"ID", "id"}, [](const Row& row) { return Datum(std::to_string(row.fault.id)); }},
       {{"TIME", "time"}, [](const Row& row) { return TimeDatum(row.fault.First()); }},
       {{"NODE", "node"}, [](const Row& row) { return Datum(row.fault.node); }}},
      {{{"CERTAIN", "certain"}, [](const Row& row) { return Datum(row.is_certain); }},
       {{"MEANING", "meaning"}, [](const Row& row) { return Datum(view::MeaningOf(row.fault)); }}});
  return kColumns;
}

std::string FaultAdvice(const std::vector<FaultRow>& rows, bool colour) {
  Table table(colour, 2);
  std::set<std::array<std::string, 3>> told;
  for (const FaultRow& row : rows) {
    const bool may_be_open = row.state == FaultState::kOpen || row.state == FaultState::kUnknown;
    const std::string type = TypeText(row.fault);
    if (!may_be_open || !told.insert({row.fault.node, type, std::string(row.advice)}).second) {
      continue;
    }
    const bool needs_cordon =
        row.fault.level >= FaultLevel::kWarning && row.schedulable != false && !row.cordon.empty();
    table.AddRow(
        {row.fault.node, type,
         fmt::format("{}.{}", row.advice, needs_cordon ? " To keep pods off: " + row.cordon : "")});
  }
  return told.empty() ? "" : "\nAdvice:\n" + table.Take();
}

void AddFaultMetrics(const state::Cluster& cluster, Exposition& out) {
  if (cluster.faults() == nullptr) return;
  using Counts = std::array<double, kFaultLevels.size()>;
  Counts all{};
  out.Family("node_faults_open", "Faults that last, or whose card is still kept out of free.");
  for (const state::NodeFaults& open : *cluster.faults()) {
    Counts counts{};
    for (const Fault& fault : *open) ++counts[static_cast<std::size_t>(fault.level)];
    for (std::size_t level = 0; level < counts.size(); ++level) {
      all[level] += counts[level];
      if (counts[level] > 0) {
        out.Add({{"node", open->front().node}, {"level", kFaultLevels[level]}}, counts[level]);
      }
    }
  }
  out.Family("faults_open", "The same, of all nodes.");
  for (std::size_t level = 0; level < all.size(); ++level) {
    out.Add({{"level", kFaultLevels[level]}}, all[level]);
  }
}

}  // namespace xpuview::render
