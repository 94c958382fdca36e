#include "ledger/prune.h"

#include "ledger/holdings.h"

namespace xpuview::ledger {
namespace {

// Few enough that the next batch does not wait long.
constexpr std::size_t kPruneStep = 500;

// The first few rows, each an ID and an end.
std::vector<std::pair<Id, Time>> SomeOf(sql::Rows rows) {
  std::vector<std::pair<Id, Time>> found;
  for (std::pair<Id, Time> row; found.size() < kPruneStep && rows.Next(row.first, row.second);) {
    found.push_back(row);
  }
  return found;
}

// Each of these returns whether it may have left some.

bool PruneRequests(Writing& writing) {
  struct Key {
    std::string request;
    std::string namespace_name;
    std::int64_t attempt = 0;
  };
  std::vector<Key> keys;
  {
    sql::Rows rows = writing.db.Query(
        "SELECT request, namespace, attempt FROM requests WHERE cluster = $1 AND told < $2 AND "
        "(state >= 2 OR NOT EXISTS (SELECT 1 FROM pods WHERE id = worker AND is_open = 1)) "
        "ORDER BY told",
        writing.cluster, writing.now - writing.options.request_retention);
    for (Key key;
         keys.size() < kPruneStep && rows.Next(key.request, key.namespace_name, key.attempt);) {
      keys.push_back(key);
    }
  }
  for (const Key& key : keys) {
    writing.db.Run(
        "DELETE FROM requests WHERE cluster = $1 AND request = $2 AND namespace = $3 AND "
        "attempt = $4",
        writing.cluster, key.request, key.namespace_name, key.attempt);
  }
  return keys.size() == kPruneStep;
}

bool PrunePods(Writing& writing, Time cutoff) {
  const auto pods = SomeOf(writing.db.Query(
      "SELECT id, ended FROM pods WHERE cluster = $1 AND ended < $2", writing.cluster, cutoff));
  for (const auto& [id, ended] : pods) {
    if (const auto pod = PodById(writing, id)) {
      EraseIntervals(writing, *pod, LoadIntervals(writing, id));
      writing.db.Run(
          "UPDATE jobs SET dropped_pods = dropped_pods + 1, "
          "dropped_estimates = dropped_estimates + $2, "
          "dropped_card_seconds = dropped_card_seconds + $3 WHERE id = $1",
          pod->job, pod->is_estimate, pod->card_seconds);
    }
    writing.db.Run("DELETE FROM usage_days WHERE pod = $1", id);
    writing.db.Run("DELETE FROM requests WHERE worker = $1 AND state < 2", id);
    writing.db.Run("DELETE FROM pods WHERE id = $1", id);
    writing.NoteDropped(ended);
  }
  return pods.size() == kPruneStep;
}

// A job's life spans those of its pods, so they have gone by now.
bool PruneJobs(Writing& writing, Time cutoff) {
  const auto jobs = SomeOf(writing.db.Query(
      "SELECT id, until FROM jobs WHERE cluster = $1 AND since < $2 AND until < $2",
      writing.cluster, cutoff));
  for (const auto& [id, until] : jobs) writing.db.Run("DELETE FROM jobs WHERE id = $1", id);
  return jobs.size() == kPruneStep;
}

bool PruneSpans(Writing& writing, std::string_view table, Time cutoff) {
  const auto spans = SomeOf(writing.db.Query(
      fmt::format("SELECT id, until FROM {} WHERE cluster = $1 AND until < $2", table),
      writing.cluster, cutoff));
  for (const auto& [id, until] : spans) {
    writing.db.Run(fmt::format("DELETE FROM {} WHERE id = $1", table), id);
    writing.NoteDropped(until);
  }
  return spans.size() == kPruneStep;
}

bool PruneTags(Writing& writing, Time cutoff) {
  const auto tags = SomeOf(writing.db.Query(
      "SELECT id, until FROM tags WHERE cluster = $1 AND until < $2", writing.cluster, cutoff));
  for (const auto& [id, until] : tags) writing.db.Run("DELETE FROM tags WHERE id = $1", id);
  return tags.size() == kPruneStep;
}

bool PruneFaults(Writing& writing, Time cutoff) {
  const auto faults = SomeOf(
      writing.db.Query("SELECT id, until FROM faults WHERE cluster = $1 AND matters_until < $2",
                       writing.cluster, cutoff));
  for (const auto& [id, until] : faults) {
    writing.db.Run("DELETE FROM witnesses WHERE fault = $1", id);
    writing.db.Run("DELETE FROM faults WHERE id = $1", id);
  }
  return faults.size() == kPruneStep;
}

bool PruneDeletions(Writing& writing, Time cutoff) {
  const auto items = SomeOf(writing.db.Query(
      "SELECT id, done FROM deletions WHERE cluster = $1 AND done < $2", writing.cluster, cutoff));
  for (const auto& [id, done] : items) writing.db.Run("DELETE FROM deletions WHERE id = $1", id);
  return items.size() == kPruneStep;
}

bool PruneViolations(Writing& writing, Time cutoff) {
  const auto ended =
      SomeOf(writing.db.Query("SELECT id, until FROM violations WHERE cluster = $1 AND until < $2",
                              writing.cluster, cutoff));
  for (const auto& [id, until] : ended) writing.db.Run("DELETE FROM violations WHERE id = $1", id);
  return ended.size() == kPruneStep;
}

// Pods may outlast their node, and then keep its last group.
void PruneMemberships(Writing& writing, Time cutoff) {
  writing.db.Run(
      "DELETE FROM memberships WHERE cluster = $1 AND matters_until < $2 AND NOT EXISTS (SELECT 1 "
      "FROM nodes JOIN charges ON charges.node = nodes.id WHERE nodes.cluster = $1 AND "
      "nodes.name = memberships.node AND charges.since < memberships.until)",
      writing.cluster, cutoff);
}

bool PruneNodes(Writing& writing, Time cutoff) {
  const auto nodes = SomeOf(writing.db.Query(
      "SELECT id, seen FROM nodes WHERE cluster = $1 AND is_present = 0 AND "
      "(seen IS NULL OR seen < $2) AND NOT EXISTS (SELECT 1 FROM charges WHERE node = nodes.id)",
      writing.cluster, cutoff));
  for (const auto& [id, seen] : nodes) {
    writing.db.Run("DELETE FROM cards WHERE node = $1", id);
    writing.db.Run("DELETE FROM nodes WHERE id = $1", id);
  }
  return nodes.size() == kPruneStep;
}

}  // namespace

bool PruneSome(Writing& writing) {
  const Time cutoff = writing.now - writing.options.retention;
  const bool has_more_requests = PruneRequests(writing);
  if (PrunePods(writing, cutoff) || PruneJobs(writing, cutoff) ||
      PruneSpans(writing, "stocks", cutoff) || PruneSpans(writing, "card_spans", cutoff) ||
      PruneTags(writing, cutoff) || PruneNodes(writing, cutoff) || PruneFaults(writing, cutoff) ||
      PruneDeletions(writing, cutoff) || PruneViolations(writing, cutoff)) {
    return true;
  }
  PruneMemberships(writing, cutoff);
  // The last is kept, as what is still open was last seen at its end.
  const auto dropped = writing.db.Number(
      "SELECT MAX(until) FROM observed WHERE cluster = $1 AND until < $2 AND "
      "until < (SELECT MAX(until) FROM observed WHERE cluster = $1)",
      writing.cluster, cutoff);
  if (dropped) {
    writing.db.Run("DELETE FROM observed WHERE cluster = $1 AND until <= $2", writing.cluster,
                   *dropped);
    writing.NoteDropped(*dropped);
  }
  return has_more_requests;
}

}  // namespace xpuview::ledger
