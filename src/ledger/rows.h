// The rows of `pods` and `jobs`.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

struct PodRow {
  Id id = 0;
  Id job = 0;
  std::string namespace_name;
  std::string name;
  std::string uid;
  std::string id_label;
  StringMap labels;
  std::string node;
  State state = State::kInQueue;
  std::string reason;
  std::int64_t restarts = 0;
  Time born = 0;  // Its creation, else the earliest that is known of it.
  std::optional<Time> created;
  std::optional<Time> scheduled;
  std::optional<Time> started;
  std::optional<Time> ended;
  bool is_open = true;
  bool is_estimate = false;
  Time seen = 0;
  std::string former_kind;  // Of the provisional job that it has left.

  // Its holdings in sum: the last interval, and those that have ended. Absent is unknown.
  std::optional<double> share;
  std::optional<Time> share_since;
  std::optional<double> card_seconds = 0;

  std::string meter;  // Once it has ended. Until then that is in `meters`.
  bool operator==(const PodRow&) const = default;
};

// As much of a set of pods as their job's status needs, so that a write need not read them all.
struct Tally {
  std::int64_t pods = 0;
  std::int64_t queued = 0;
  std::int64_t running = 0;
  std::int64_t estimates = 0;
  std::optional<double> card_seconds = 0;  // Of those that have ended. Absent is unknown.
  std::optional<Time> first_created;
  std::optional<Time> first_scheduled;
  std::optional<Time> first_started;
  std::optional<Time> last_ended;
  // When the youngest pods with those outcomes were born.
  std::optional<Time> last_completed;
  std::optional<Time> last_cancelled;
  std::string cancel_reason;
  // A pod born from then on that completes makes every failure good.
  std::optional<Time> retry_from;
  State failure = State::kFailed;
  std::string failure_reason;
  bool operator==(const Tally&) const = default;
};

// A controller's latest word on its job.
struct Said {
  std::optional<State> state;
  std::string reason;
  std::optional<Time> ended;
  Time at = 0;
  bool operator==(const Said&) const = default;
};

// The part of a tally whose pods have passed the retention, and cannot be counted again.
struct Dropped {
  std::int64_t pods = 0;
  std::int64_t estimates = 0;
  std::optional<double> card_seconds = 0;
  bool operator==(const Dropped&) const = default;
};

struct JobRow {
  Id id = 0;
  std::string namespace_name;
  Owner owner;
  bool is_confirmed = false;
  std::string id_label;
  std::string schedule;
  std::string queue;
  StringMap labels;
  std::optional<Time> created;
  std::string webhook;
  Said said;
  State state = State::kInQueue;
  Period life;  // Spans all its holdings.
  // The events so far, whether or not anyone was told of them.
  bool has_started = false;
  std::int64_t endings = 0;
  Tally tally;
  Dropped dropped;
  bool operator==(const JobRow&) const = default;
};

// A query for whole rows, with `rest` after the table's name.
std::string SelectPods(std::string_view rest);
std::string SelectJobs(std::string_view rest);
bool Next(sql::Rows& rows, PodRow& pod);
bool Next(sql::Rows& rows, JobRow& job);

std::optional<PodRow> PodById(const Scope& scope, Id id);
std::optional<PodRow> PodByUid(const Scope& scope, std::string_view uid);
std::optional<JobRow> JobById(const Scope& scope, Id id);
// One for each namespace that has pods of that owner. Anyone can write any UID into a pod's owner
// reference, so a job never spans namespaces.
std::vector<JobRow> JobsByUid(const Scope& scope, std::string_view uid);

void Insert(const Scope& scope, const PodRow& pod);
void Insert(const Scope& scope, const JobRow& job);
void Update(const Scope& scope, const PodRow& pod);
// But for its namespace and owner.
void Update(const Scope& scope, const JobRow& job);

}  // namespace xpuview::ledger
