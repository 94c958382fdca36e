#include "render/pod_columns.h"

#include <fmt/core.h>

#include "render/cells.h"
#include "render/job_columns.h"
#include "render/usage_cells.h"

namespace xpuview::render {
namespace {

using view::PodRow;

Cell RestartsCell(const PodRow& row, Time now) {
  const PodSummary& summary = *row.pod->summary;
  if (!summary.last_restart) return std::to_string(summary.restarts);
  return fmt::format("{} ({} ago)", summary.restarts, FormatAge(summary.last_restart, now));
}

// A pod that ended before it was deleted keeps the word for how.
Cell StatusCell(const PodRow& row, Time /*now*/) {
  if (row.unselected) return {"Unselected", Tone::kFaint};
  return row.deleted && !row.pod->Finished() ? Cell("Deleted", Tone::kFaint)
                                             : PodStatusCell(*row.pod);
}

bool IsPlaced(const PodRow& row) { return row.wants_accelerator && !row.node.empty(); }

const view::Use& UseIn(const PodRow& row) {
  static const view::Use kUnmeasured;
  return row.use ? *row.use : kUnmeasured;
}

Datum CardUseDatum(const view::CardUse& card) {
  return Datum::Object{{"uuid", NullIfEmpty(card.uuid)},
                       {"index", card.index},
                       {"busy", card.busy.value},
                       {"busyOf", MeasureOf(card.busy)},
                       {"memoryUsedBytes", BytesDatum(card.memory_used_bytes.value)},
                       {"memoryOf", MeasureOf(card.memory_used_bytes)},
                       {"memoryTotalBytes", BytesDatum(card.memory_total_bytes)},
                       {"temperatureCelsius", card.celsius},
                       {"powerWatts", card.watts.value},
                       {"powerOf", MeasureOf(card.watts)}};
}

template <view::Figure view::Figures::*Member, Cell (*Show)(std::optional<double>, bool)>
Cell FigureCell(const PodRow& row, Time /*now*/) {
  return Show((UseIn(row).*Member).value, (UseIn(row).*Member).is_shared);
}

std::vector<Column<PodRow>> UsageColumns() {
  using view::Figures;
  return {{{"BUSY", "busy"},
           [](const PodRow& row) { return Datum(UseIn(row).busy.value); },
           FigureCell<&Figures::busy, BusyCell>},
          {{"BUSY_OF", "busyOf", Shown::kNever},
           [](const PodRow& row) { return MeasureOf(UseIn(row).busy); }},
          {{"MEM_USED", "memoryUsedBytes"},
           [](const PodRow& row) { return BytesDatum(UseIn(row).memory_used_bytes.value); },
           FigureCell<&Figures::memory_used_bytes, UsedCell>},
          {{"MEMORY_OF", "memoryOf", Shown::kNever},
           [](const PodRow& row) { return MeasureOf(UseIn(row).memory_used_bytes); }},
          {{"TEMP", "temperatureCelsius", Shown::kWide},
           [](const PodRow& row) { return Datum(UseIn(row).celsius); },
           [](const PodRow& row, Time) { return CelsiusCell(UseIn(row).celsius); }},
          {{"POWER", "powerWatts", Shown::kWide},
           [](const PodRow& row) { return Datum(UseIn(row).watts.value); },
           FigureCell<&Figures::watts, WattsCell>},
          {{"POWER_OF", "powerOf", Shown::kNever},
           [](const PodRow& row) { return MeasureOf(UseIn(row).watts); }},
          {{"NOTE", "usageNote", Shown::kWide},
           [](const PodRow& row) { return NullIfEmpty(UseIn(row).note); },
           [](const PodRow& row, Time) { return PlainCell(UseIn(row).note); }},
          {{"", "usage", Shown::kNever}, [](const PodRow& row) {
             return UseIn(row).cards.empty() && row.share != 0
                        ? Datum()
                        : Datum::Each(UseIn(row).cards, CardUseDatum);
           }}};
}

std::vector<Column<PodRow>> MakeColumns() {
  std::vector<Column<PodRow>> columns = {
      {{"NAMESPACE", "namespace", Shown::kAlways, "metadata.namespace"},
       [](const PodRow& row) { return Datum(row.pod->meta.namespace_name); }},
      {{"NAME", "name", Shown::kAlways, "metadata.name"},
       [](const PodRow& row) { return Datum(row.pod->meta.name); }},
      {{"READY", "ready"},
       [](const PodRow& row) { return Datum(row.pod->summary->ready); },
       [](const PodRow& row, Time) {
         return Cell(fmt::format("{}/{}", row.pod->summary->ready, row.pod->summary->containers));
       }},
      {{"CONTAINERS", "containers", Shown::kNever},
       [](const PodRow& row) { return Datum(row.pod->summary->containers); }},
      {{"STATUS", "status"},
       [](const PodRow& row) { return Datum(StatusCell(row, 0).text); },
       StatusCell},
      {{"PHASE", "phase", Shown::kNever, "status.phase"},
       [](const PodRow& row) { return Datum(row.pod->phase); }},
      {{"RESTARTS", "restarts", Shown::kAlways, "status.containerStatuses[0].restartCount"},
       [](const PodRow& row) { return Datum(row.pod->summary->restarts); },
       RestartsCell},
      {{"", "lastRestart", Shown::kNever},
       [](const PodRow& row) { return TimeDatum(row.pod->summary->last_restart); }},
      {{"AGE"},
       [](const PodRow& row) { return AgeDatum(row.pod->meta.created); },
       [](const PodRow& row, Time now) { return Cell(FormatAge(row.pod->meta.created, now)); }},
      {{"CREATED", "created", Shown::kNever, "metadata.creationTimestamp"},
       [](const PodRow& row) { return TimeDatum(row.pod->meta.created); }},
      {{"NODE", "node", Shown::kAlways, "spec.nodeName"},
       [](const PodRow& row) { return NullIfEmpty(row.node); },
       [](const PodRow& row, Time) { return PlainCell(row.node); }},
      {{"MODEL", "models"},
       [](const PodRow& row) { return NamesDatum(row.models, IsPlaced(row)); }},
      {{"SHARE", "share"},
       [](const PodRow& row) { return Datum(row.share); },
       [](const PodRow& row, Time) { return ShareCell(row.share); }},
      {{"REQUEST", "requests"}, [](const PodRow& row) { return ResourcesDatum(row.requests); }},
      {{"CARDS", "cards", Shown::kWide},
       [](const PodRow& row) { return NamesDatum(row.cards, row.share != 0); }},
      {{"IP", "ip", Shown::kWide, "status.podIP"},
       [](const PodRow& row) { return NullIfEmpty(row.pod->ip); },
       [](const PodRow& row, Time) { return PlainCell(row.pod->ip); }},
      {{"UID", "uid", Shown::kNever, "metadata.uid"},
       [](const PodRow& row) { return NullIfEmpty(row.pod->meta.uid); }},
      {{"DELETED", "deleted", Shown::kNever}, [](const PodRow& row) { return Datum(row.deleted); }},
  };
  AddJobColumns(columns);
  AddQueueColumns(columns, Shown::kWide, Shown::kNever);
  for (const Column<PodRow>& column : UsageColumns()) columns.push_back(column);
  return columns;
}

}  // namespace

const std::vector<Column<PodRow>>& PodColumns() {
  static const std::vector<Column<PodRow>> kColumns = MakeColumns();
  return kColumns;
}

}  // namespace xpuview::render
