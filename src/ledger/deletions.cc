#include "ledger/deletions.h"

#include "base/text.h"
#include "ledger/memberships.h"

namespace xpuview::ledger {

void RecordItems(Writing& writing, const std::string& node, const DeletionResult& result) {
  for (const DeletedItem& item : result.items) {
    Id id = 0;
    std::string outcome;
    if (writing.db
            .Query("SELECT id, outcome FROM deletions WHERE cluster = $1 AND node = $2 AND "
                   "order_id = $3 AND name = $4",
                   writing.cluster, node, result.order, item.name)
            .Next(id, outcome)) {
      if (outcome != deletion::kUnknown) continue;
      writing.db.Run("DELETE FROM deletions WHERE id = $1", id);
    } else {
      id = writing.NewId();
    }
    writing.db.Run(
        "INSERT INTO deletions (id, cluster, node, order_id, name, kind, ordered_by, dry_run, "
        "item, tags, outcome, reason, warning, size_bytes, freed_bytes, done) VALUES ($1, $2, $3, "
        "$4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        id, writing.cluster, node, result.order, item.name, result.kind, result.by, result.dry_run,
        item.id, Join(item.tags, "\n"), item.outcome, item.reason, item.warning, item.size_bytes,
        item.freed_bytes, item.at > 0 ? item.at : writing.now);
  }
  if (!result.is_done) return;
  constexpr std::string_view kUntold =
      "cluster = $1 AND node = $2 AND order_id = $3 AND outcome = $4";
  if (result.error.empty()) {
    static const std::string drop =
        fmt::format("DELETE FROM deletions WHERE {} AND name = $5", kUntold);
    writing.db.Run(drop, writing.cluster, node, result.order, deletion::kUnknown,
                   deletion::kAllUnused);
    return;
  }
  static const std::string refuse =
      fmt::format("UPDATE deletions SET outcome = $5, reason = $6 WHERE {}", kUntold);
  writing.db.Run(refuse, writing.cluster, node, result.order, deletion::kUnknown,
                 deletion::kRefused, result.error);
}

std::vector<DeletionRecord> SearchDeletions(const Scope& scope, const DeletionSearch& search) {
  if (!scope.HasFaults()) return {};
  sql::Rows rows = scope.db.Query(
      "SELECT node, order_id, kind, ordered_by, dry_run, name, item, tags, outcome, reason, "
      "warning, size_bytes, freed_bytes, done FROM deletions WHERE cluster = $1 AND done >= $2 AND "
      "done <= $3 ORDER BY done DESC, id DESC",
      scope.cluster, search.since.value_or(kEarliestTime), search.until.value_or(kOpen));
  std::vector<DeletionRecord> found;
  DeletionRecord row;
  DeletedItem& item = row.item;
  for (std::string_view tags;
       found.size() < search.limit &&
       rows.Next(row.node, row.order, row.kind, row.by, row.dry_run, item.name, item.id, tags,
                 item.outcome, item.reason, item.warning, item.size_bytes, item.freed_bytes,
                 item.at);) {
    if (!Admits(search.nodes, row.node)) continue;
    if (Stays(scope, row.node, {item.at, item.at}, search.groups).empty()) continue;
    found.push_back(row);
    for (const std::string_view tag : Split(tags, '\n')) AddUnique(found.back().item.tags, tag);
  }
  return found;
}

}  // namespace xpuview::ledger
