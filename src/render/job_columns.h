#pragma once

#include <vector>

#include "render/cells.h"
#include "render/columns.h"
#include "view/rollup.h"

namespace xpuview::render {

// For any row that has a `job`.
template <typename Row>
void AddJobColumns(std::vector<Column<Row>>& columns) {
  columns.insert(
      columns.end(),
      {{{"JOB", "job.name"},
        [](const Row& row) { return Datum(row.job.owner.name); },
        [](const Row& row, Time) { return Cell(row.job.owner.kind + '/' + row.job.owner.name); }},
       {{"JOB_KIND", "job.kind", Shown::kNever},
        [](const Row& row) { return Datum(row.job.owner.kind); }},
       {{"", "job.apiVersion", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.job.owner.api_version); }},
       {{"JOB_UID", "job.uid", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.job.owner.uid); }},
       {{"CRONJOB", "job.cronJob", Shown::kNever},
        [](const Row& row) { return NullIfEmpty(row.job.schedule); }},
       {{"", "job.confirmed", Shown::kNever},
        [](const Row& row) { return Datum(row.job.confirmed); }}});
}

template <typename Row>
void AddQueueColumns(std::vector<Column<Row>>& columns, Shown queue, Shown system) {
  columns.insert(columns.end(),
                 {{{"QUEUE", "queue", queue},
                   [](const Row& row) { return NullIfEmpty(row.job.queue.name); },
                   [](const Row& row, Time) {
                     return PlainCell(row.job.queue_known ? Datum(row.job.queue.name) : Datum());
                   }},
                  {{"QUEUE_SYSTEM", "queueSystem", system},
                   [](const Row& row) { return NullIfEmpty(row.job.queue.system); },
                   [](const Row& row, Time) { return PlainCell(row.job.queue.system); }}});
}

std::vector<Column<view::RollupRow>> RollupColumns(view::Grouping grouping);

}  // namespace xpuview::render
