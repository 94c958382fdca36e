#include "ledger/tags.h"

namespace xpuview::ledger {
namespace {

Tags TagsOf(const PodRow& pod, const JobRow& job) {
  std::vector<StringMap::Entry> entries = job.labels.Entries();
  for (const StringMap::Entry& entry : pod.labels.Entries()) entries.push_back(entry);
  for (auto& [key, value] : entries) {
    if (key == kJobIdLabel || value == job.owner.name || value == job.owner.uid ||
        value == pod.name) {
      value = kOwnValue;
    }
  }
  return {job.queue, StringMap(std::move(entries))};
}

// FNV-1a. Unlike std::hash, it is the same in every build.
std::int64_t DigestOf(const Tags& tags) {
  std::uint64_t digest = 0xcbf29ce484222325;
  const auto take = [&](std::string_view text) {
    for (const char c : text) digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  };
  take(tags.queue);
  for (const auto& [key, value] : tags.labels.Entries()) {
    take(key);
    take(value);
  }
  return static_cast<std::int64_t>(digest);
}

}  // namespace

Id TagsId(Writing& writing, const PodRow& pod, const JobRow& job) {
  const Tags tags = TagsOf(pod, job);
  const std::int64_t digest = DigestOf(tags);
  // Ahead of the clock, so that it is written once a day.
  const Time used_until = writing.now + kDay;
  Id id = 0;
  Time until = 0;
  const auto find = [&] {
    sql::Rows rows = writing.db.Query(
        "SELECT id, until, queue, labels FROM tags WHERE cluster = $1 AND digest = $2",
        writing.cluster, digest);
    for (Tags stored; rows.Next(id, until, stored.queue, stored.labels);) {
      if (stored == tags) return true;
    }
    return false;
  };
  if (!find()) {
    id = writing.NewId();
    writing.db.Run(
        "INSERT INTO tags (id, cluster, digest, until, queue, labels) "
        "VALUES ($1, $2, $3, $4, $5, $6)",
        id, writing.cluster, digest, used_until, tags.queue, tags.labels);
  } else if (until < writing.now) {
    writing.db.Run("UPDATE tags SET until = $2 WHERE id = $1", id, used_until);
  }
  return id;
}

std::optional<Tags> TagsById(const Scope& scope, Id id) {
  Tags tags;
  sql::Rows rows = scope.db.Query("SELECT queue, labels FROM tags WHERE id = $1", id);
  return rows.Next(tags.queue, tags.labels) ? std::optional(std::move(tags)) : std::nullopt;
}

}  // namespace xpuview::ledger
