#include "render/job_columns.h"

namespace xpuview::render {

std::vector<Column<view::RollupRow>> RollupColumns(view::Grouping grouping) {
  using Row = view::RollupRow;
  using view::Grouping;
  std::vector<Column<Row>> columns = {
      {{"NAMESPACE", "namespace"},
       [](const Row& row) { return NullIfEmpty(row.namespace_name); },
       [](const Row& row, Time) { return PlainCell(row.namespace_name); }}};
  if (grouping == Grouping::kJob) AddJobColumns(columns);
  if (grouping != Grouping::kNamespace) {
    AddQueueColumns(columns, Shown::kAlways,
                    grouping == Grouping::kQueue ? Shown::kAlways : Shown::kWide);
  }
  columns.insert(
      columns.end(),
      {{{"PLACED", "pods.placed"}, [](const Row& row) { return Datum(row.placed); }},
       {{"WAITING", "pods.waiting"}, [](const Row& row) { return Datum(row.waiting); }},
       {{"FINISHED", "pods.finished"}, [](const Row& row) { return Datum(row.finished); }},
       {{"SHARE", "share"},
        [](const Row& row) { return Datum(row.share); },
        [](const Row& row, Time) { return ShareCell(row.share); }},
       {{"MODEL", "models"}, [](const Row& row) { return NamesDatum(row.models, row.share != 0); }},
       {{"AGE"},
        [](const Row& row) { return AgeDatum(row.created); },
        [](const Row& row, Time now) { return Cell(FormatAge(row.created, now)); }},
       {{"CREATED", "created", Shown::kNever},
        [](const Row& row) { return TimeDatum(row.created); }},
       {{"NODES", "nodes", Shown::kWide}, [](const Row& row) { return Datum(row.nodes); }}});
  return columns;
}

}  // namespace xpuview::render
