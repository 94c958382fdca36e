#include "ledger/rows.h"

#include "base/text.h"

namespace xpuview::ledger {
namespace {

constexpr std::string_view kPodColumns =
    "id, job, namespace, name, uid, id_label, labels, node, state, reason, restarts, born, "
    "created, scheduled, started, ended, is_open, is_estimate, seen, former_kind, share, "
    "share_since, card_seconds, meter";

template <typename Row, typename Use>
auto WithPodColumns(Row& pod, Use use) {
  return use(pod.id, pod.job, pod.namespace_name, pod.name, pod.uid, pod.id_label, pod.labels,
             pod.node, pod.state, pod.reason, pod.restarts, pod.born, pod.created, pod.scheduled,
             pod.started, pod.ended, pod.is_open, pod.is_estimate, pod.seen, pod.former_kind,
             pod.share, pod.share_since, pod.card_seconds, pod.meter);
}

// Update leaves these alone, and with them two indexes.
constexpr std::string_view kJobIdentity = "namespace, api_version, kind, name, uid";
constexpr std::string_view kJobColumns =
    "id, is_confirmed, id_label, schedule, queue, labels, "
    "created, webhook, said_state, said_reason, said_ended, said_at, state, since, until, "
    "has_started, endings, pods, queued, running, estimates, card_seconds, first_created, "
    "first_scheduled, first_started, last_ended, last_completed, last_cancelled, cancel_reason, "
    "retry_from, failure, failure_reason, dropped_pods, dropped_estimates, dropped_card_seconds";

template <typename Row, typename Use>
auto WithJobColumns(Row& job, Use use) {
  auto& tally = job.tally;
  return use(job.id, job.is_confirmed, job.id_label, job.schedule, job.queue, job.labels,
             job.created, job.webhook, job.said.state, job.said.reason, job.said.ended, job.said.at,
             job.state, job.life.since, job.life.until, job.has_started, job.endings, tally.pods,
             tally.queued, tally.running, tally.estimates, tally.card_seconds, tally.first_created,
             tally.first_scheduled, tally.first_started, tally.last_ended, tally.last_completed,
             tally.last_cancelled, tally.cancel_reason, tally.retry_from, tally.failure,
             tally.failure_reason, job.dropped.pods, job.dropped.estimates,
             job.dropped.card_seconds);
}

template <typename Row, typename Use>
auto WithWholeJob(Row& job, Use use) {
  return WithJobColumns(job, [&](auto&... values) {
    return use(values..., job.namespace_name, job.owner.api_version, job.owner.kind, job.owner.name,
               job.owner.uid);
  });
}

std::string InsertInto(std::string_view table, std::string_view columns) {
  std::string places = "$1";
  const std::size_t count = Split(columns, ',').size();
  for (std::size_t i = 0; i < count; ++i) places += fmt::format(", ${}", i + 2);
  return fmt::format("INSERT INTO {} (cluster, {}) VALUES ({})", table, columns, places);
}

// The first column is the key.
std::string UpdateOf(std::string_view table, std::string_view columns) {
  std::vector<std::string> changes;
  const std::vector<std::string_view> names = Split(columns, ',');
  for (std::size_t i = 1; i < names.size(); ++i) {
    changes.push_back(fmt::format("{} = ${}", names[i], i + 1));
  }
  return fmt::format("UPDATE {} SET{} WHERE id = $1", table, Join(changes, ","));
}

template <typename Row>
std::optional<Row> FirstOf(sql::Rows rows) {
  std::optional<Row> row(std::in_place);
  if (!Next(rows, *row)) row.reset();
  return row;
}

}  // namespace

std::string SelectPods(std::string_view rest) {
  return fmt::format("SELECT {} FROM pods {}", kPodColumns, rest);
}

std::string SelectJobs(std::string_view rest) {
  return fmt::format("SELECT {}, {} FROM jobs {}", kJobColumns, kJobIdentity, rest);
}

bool Next(sql::Rows& rows, PodRow& pod) {
  return WithPodColumns(pod, [&](auto&... values) { return rows.Next(values...); });
}

bool Next(sql::Rows& rows, JobRow& job) {
  return WithWholeJob(job, [&](auto&... values) { return rows.Next(values...); });
}

std::optional<PodRow> PodById(const Scope& scope, Id id) {
  static const std::string text = SelectPods("WHERE id = $1");
  return FirstOf<PodRow>(scope.db.Query(text, id));
}

std::optional<PodRow> PodByUid(const Scope& scope, std::string_view uid) {
  static const std::string text = SelectPods("WHERE cluster = $1 AND uid = $2");
  return FirstOf<PodRow>(scope.db.Query(text, scope.cluster, uid));
}

std::optional<JobRow> JobById(const Scope& scope, Id id) {
  static const std::string text = SelectJobs("WHERE id = $1");
  return FirstOf<JobRow>(scope.db.Query(text, id));
}

std::vector<JobRow> JobsByUid(const Scope& scope, std::string_view uid) {
  static const std::string text = SelectJobs("WHERE cluster = $1 AND uid = $2 AND uid <> ''");
  std::vector<JobRow> jobs;
  sql::Rows rows = scope.db.Query(text, scope.cluster, uid);
  for (JobRow job; Next(rows, job); job = {}) jobs.push_back(std::move(job));
  return jobs;
}

void Insert(const Scope& scope, const PodRow& pod) {
  static const std::string text = InsertInto("pods", kPodColumns);
  WithPodColumns(pod, [&](const auto&... values) { scope.db.Run(text, scope.cluster, values...); });
}

void Insert(const Scope& scope, const JobRow& job) {
  static const std::string text =
      InsertInto("jobs", fmt::format("{}, {}", kJobColumns, kJobIdentity));
  WithWholeJob(job, [&](const auto&... values) { scope.db.Run(text, scope.cluster, values...); });
}

void Update(const Scope& scope, const PodRow& pod) {
  static const std::string text = UpdateOf("pods", kPodColumns);
  WithPodColumns(pod, [&](const auto&... values) { scope.db.Run(text, values...); });
}

void Update(const Scope& scope, const JobRow& job) {
  static const std::string text = UpdateOf("jobs", kJobColumns);
  WithJobColumns(job, [&](const auto&... values) { scope.db.Run(text, values...); });
}

}  // namespace xpuview::ledger
