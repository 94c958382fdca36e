#include "ledger/requests.h"

#include "ledger/clusters.h"
#include "ledger/holdings.h"
#include "ledger/memberships.h"
#include "ledger/outbox.h"
#include "ledger/status.h"

namespace xpuview::ledger {
namespace {

// One attempt, as its worker reported it.
struct RequestRow {
  std::int64_t attempt = 0;
  Id worker = 0;
  State state = State::kInQueue;
  std::string error;
  std::optional<Milliseconds> queued;
  std::optional<Milliseconds> started;
  std::optional<Milliseconds> ended;
  Time told = 0;                      // When it last changed.
  State announced = State::kInQueue;  // The state that subscribers were last sent.

  Milliseconds When() const { return started.value_or(ended.value_or(told * 1000)); }
  bool operator==(const RequestRow&) const = default;
};

struct RequestKey {
  std::string_view namespace_name;
  std::string_view id;
};

// Oldest first. Reports of different workers arrive in any order.
std::vector<RequestRow> LoadAttempts(const Scope& scope, RequestKey key) {
  std::vector<RequestRow> attempts;
  sql::Rows rows = scope.db.Query(
      "SELECT attempt, worker, state, error, queued_ms, started_ms, ended_ms, told, announced "
      "FROM requests WHERE cluster = $1 AND request = $2 AND namespace = $3 ORDER BY attempt",
      scope.cluster, key.id, key.namespace_name);
  for (RequestRow row; rows.Next(row.attempt, row.worker, row.state, row.error, row.queued,
                                 row.started, row.ended, row.told, row.announced);) {
    attempts.push_back(row);
  }
  std::stable_sort(attempts.begin(), attempts.end(),
                   [](const RequestRow& a, const RequestRow& b) { return a.When() < b.When(); });
  return attempts;
}

void SaveAttempt(const Scope& scope, RequestKey key, const RequestRow& row) {
  scope.db.Run(
      "INSERT INTO requests (cluster, request, namespace, attempt, worker, state, error, "
      "queued_ms, started_ms, ended_ms, told, announced) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) "
      "ON CONFLICT (cluster, request, namespace, attempt) DO UPDATE SET state = $6, error = $7, "
      "queued_ms = $8, started_ms = $9, ended_ms = $10, told = $11, announced = $12",
      scope.cluster, key.id, key.namespace_name, row.attempt, row.worker, row.state, row.error,
      row.queued, row.started, row.ended, row.told, row.announced);
}

const RequestRow* AttemptMeant(const std::vector<RequestRow>& attempts, Id worker,
                               const RequestFact& fact) {
  const RequestRow* latest = nullptr;
  for (const RequestRow& row : attempts) {
    if (row.worker != worker) continue;
    if (fact.started ? row.started == fact.started : fact.ended && row.ended == fact.ended) {
      return &row;
    }
    latest = &row;
  }
  if (latest == nullptr) return latest;
  if (!fact.started) {
    if (!IsFinal(latest->state) || !IsFinal(fact.state)) return latest;
    // Nothing but the outcome tells a retry from a batch that was sent again.
    const auto same = std::find_if(attempts.begin(), attempts.end(), [&](const RequestRow& row) {
      return row.worker == worker && row.state == fact.state;
    });
    return same != attempts.end() ? &*same : nullptr;
  }
  // The word that it began may come after the word that it ended.
  const bool lacks_this_start =
      !latest->started && (!latest->ended || fact.started <= latest->ended);
  return lacks_this_start ? latest : nullptr;
}

Attempt AttemptOf(const Scope& scope, const RequestRow& row) {
  PodRow worker = PodById(scope, row.worker).value_or(PodRow{});
  Attempt attempt{.state = row.state,
                  .reason = row.error,
                  .created = row.queued,
                  .started = row.started,
                  .ended = row.ended};
  for (HeldCard& held : CardsAt(scope, worker, row.When() / 1000)) {
    attempt.cards.push_back({std::move(held)});
  }
  if (!IsFinal(row.state) && worker.ended) {
    attempt.state = State::kTimedOut;
    attempt.reason = "WorkerEnded";
    attempt.ended = std::max(*worker.ended * 1000, row.started.value_or(0));
    attempt.is_estimate = true;
  }
  attempt.group = GroupAt(scope, worker.node, row.When() / 1000);
  attempt.pod = std::move(worker.name);
  attempt.pod_uid = std::move(worker.uid);
  attempt.node = std::move(worker.node);
  attempt.labels = std::move(worker.labels);
  return attempt;
}

JobStatus StatusFrom(const Scope& scope, RequestKey key, const std::vector<RequestRow>& rows) {
  JobStatus status{.id = std::string(key.id),
                   .namespace_name = std::string(key.namespace_name),
                   .owner = {"", "Request", std::string(key.id)},
                   .card_hours = 0,
                   .all_attempts = std::ssize(rows)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].queued) status.created = rows[i].queued;
    if (rows.size() - i > kMostAttempts) continue;
    status.attempts.push_back(AttemptOf(scope, rows[i]));
    status.attempts.back().is_replaced = i + 1 < rows.size();
  }
  SetCluster(scope, status);
  if (rows.empty()) return status;
  // As at the hosted service, a retry starts the request afresh.
  const Attempt& last = status.attempts.back();
  status.state = last.state;
  status.reason = last.reason;
  status.started = last.started;
  status.ended = last.ended;
  status.is_estimate = last.is_estimate;
  SetDurations(status);
  return status;
}

bool AnyoneWantsRequests(const LedgerOptions& options) {
  return std::any_of(options.subscribers.begin(), options.subscribers.end(),
                     [](const Subscriber& subscriber) { return subscriber.of_requests; });
}

void AnnounceRequest(Writing& writing, RequestKey key) {
  const std::vector<RequestRow> rows = LoadAttempts(writing, key);
  if (rows.empty()) return;
  const JobStatus status = StatusFrom(writing, key, rows);
  RequestRow last = rows.back();
  if (status.state == last.announced) return;
  const auto announce = [&](bool is_end, std::optional<Milliseconds> at) {
    // With its time, as an ID may come again once it has been forgotten.
    Announce(
        writing,
        {.subject = fmt::format("request/{}/{}/{}", writing.cluster, key.namespace_name, key.id),
         .run = fmt::format("{}/{}/{}", last.attempt, last.When(), NameOf(status.state)),
         .is_end = is_end,
         .at = at ? *at / 1000 : writing.now,
         .namespace_name = key.namespace_name,
         .is_request = true},
        [&] { return status; });
  };
  if (std::all_of(rows.begin(), rows.end(),
                  [](const RequestRow& row) { return row.announced == State::kInQueue; })) {
    announce(/*is_end=*/false, last.When());
  }
  if (IsFinal(status.state)) announce(/*is_end=*/true, status.ended);
  last.announced = status.state;
  SaveAttempt(writing, key, last);
}

}  // namespace

void RecordRequest(Writing& writing, const PodRow& worker, const RequestFact& fact) {
  const RequestKey key{worker.namespace_name, fact.id};
  const std::vector<RequestRow> attempts = LoadAttempts(writing, key);
  const RequestRow* stored = AttemptMeant(attempts, worker.id, fact);
  RequestRow row{.attempt = 1, .worker = worker.id};
  if (stored != nullptr) {
    row = *stored;
  } else if (fact.ended && *fact.ended / 1000 < writing.now - writing.options.request_retention) {
    return;
  } else {
    for (const RequestRow& other : attempts) row.attempt = std::max(row.attempt, other.attempt + 1);
  }
  FillIn(row.queued, fact.queued);
  FillIn(row.started, fact.started);
  if (!IsFinal(row.state)) row.state = std::max(row.state, fact.state);
  if (IsFinal(row.state) && row.state == fact.state) {
    FillIn(row.ended, fact.ended);
    FillIn(row.error, fact.error);
  }
  if (stored != nullptr && row == *stored) return;
  row.told = writing.now;
  SaveAttempt(writing, key, row);
  if (AnyoneWantsRequests(writing.options)) AnnounceRequest(writing, key);
}

void AnnounceAbandoned(Writing& writing, Id worker) {
  if (!AnyoneWantsRequests(writing.options)) return;
  std::vector<std::pair<std::string, std::string>> keys;
  sql::Rows rows = writing.db.Query(
      "SELECT namespace, request FROM requests WHERE worker = $1 AND state < 2", worker);
  for (std::pair<std::string, std::string> key; rows.Next(key.first, key.second);) {
    keys.push_back(key);
  }
  for (const auto& [namespace_name, id] : keys) AnnounceRequest(writing, {namespace_name, id});
}

std::vector<std::string> NamespacesOfRequest(const Scope& scope, std::string_view id) {
  std::vector<std::string> names;
  sql::Rows rows = scope.db.Query(
      "SELECT namespace FROM requests WHERE cluster = $1 AND request = $2 ORDER BY namespace",
      scope.cluster, id);
  for (std::string_view name; rows.Next(name);) {
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
  return names;
}

JobStatus StatusOfRequest(const Scope& scope, std::string_view namespace_name,
                          std::string_view id) {
  const RequestKey key{namespace_name, id};
  return StatusFrom(scope, key, LoadAttempts(scope, key));
}

}  // namespace xpuview::ledger
