#include "ledger/lease.h"

#include "ledger/migrate.h"
#include "ledger/postgres.h"

namespace xpuview::ledger {
namespace {

// A write holds this advisory lock shared, and a new leader takes it alone. The first half of the
// key tells schemas apart.
constexpr std::string_view kLockKey = "'leaders'::regclass::oid::int, $1::int";

std::string MillisecondsSince(std::string_view time) {
  return fmt::format("(EXTRACT(EPOCH FROM clock_timestamp() - {}) * 1000)::bigint", time);
}

}  // namespace

Lease::Lease(Store& store, Time length)
    : store_(store),
      length_(length * 1000),
      db_(sql::OpenPostgres(*store.url(), sql::Access::kWrite, length_)) {}

Result<std::unique_ptr<Lease>> Lease::Open(Store& store, const std::string& cluster, Time length) {
  std::unique_ptr<Lease> lease(new Lease(store, length));
  RETURN_IF_ERROR(store.Write([&](sql::Connection& db) {
    db.LockSchema();
    db.Define(
        "CREATE TABLE IF NOT EXISTS leaders (cluster BIGINT PRIMARY KEY, term BIGINT NOT NULL, "
        "url TEXT NOT NULL, secret TEXT NOT NULL, certificate_digest TEXT NOT NULL, "
        "renewed TIMESTAMPTZ NOT NULL, watched TIMESTAMPTZ NOT NULL)");
    lease->cluster_ = db.Number("SELECT id FROM clusters WHERE name = $1", cluster).value_or(0);
    if (db.Number("SELECT 1 FROM leaders WHERE cluster = $1", lease->cluster_)) return;
    db.Run("INSERT INTO leaders VALUES ($1, 0, '', '', '', 'epoch', 'epoch')", lease->cluster_);
  }));
  store.GuardWrites([&own = *lease](sql::Connection& db) { own.Guard(db); });
  return lease;
}

Lease::~Lease() {
  store_.GuardWrites([](sql::Connection& db) {
    db.Abort({ErrorKind::kNotReady, "this replica has given up the lead"});
  });
  if (term_ == 0 || !is_in_touch_) return;
  db_->Begin();
  db_->Run(
      "UPDATE leaders SET url = '', secret = '', renewed = clock_timestamp() - $3 * INTERVAL "
      "'1 millisecond' WHERE cluster = $1 AND term = $2",
      cluster_, term_.load(), length_);
  static_cast<void>(db_->End());  // It runs out by itself too.
}

void Lease::Guard(sql::Connection& db) const {
  db.Run(fmt::format("SELECT pg_advisory_xact_lock_shared({})", kLockKey), cluster_);
  std::int64_t term = 0;
  std::int64_t version = 0;
  db.Query("SELECT term, (SELECT MAX(version) FROM migrations) FROM leaders WHERE cluster = $1",
           cluster_)
      .Next(term, version);
  if (term == 0 || term != term_) {
    db.Abort({ErrorKind::kNotReady, "this replica does not lead just now, so it cannot write"});
  } else if (version > std::ssize(ReleasedMigrations())) {
    db.Abort(TooNew(store_.name(), version, ReleasedMigrations()));
  }
}

Result<Lease::Standing> Lease::Tend(const ReplicaAddress& own,
                                    std::optional<Milliseconds> seen_for) {
  // Longer than a watch waits between two tries.
  const Milliseconds long_blind = 4 * length_;
  sql::Connection& db = *db_;
  Standing standing;
  ReplicaAddress& leader = standing.leader;
  Milliseconds blind_for = 0;
  Milliseconds up_for = 0;
  db.Begin();
  db.Query(
        fmt::format(
            "SELECT term, url, secret, certificate_digest, {}, {}, {} FROM leaders WHERE cluster = "
            "$1 LIMIT 1 FOR UPDATE",
            MillisecondsSince("renewed"), MillisecondsSince("watched"),
            MillisecondsSince("pg_postmaster_start_time()")),
        cluster_)
      .Next(standing.term, leader.url, leader.secret, leader.certificate_digest, standing.silence,
            blind_for, up_for);
  const std::int64_t version = VersionOf(db);
  if (version > std::ssize(ReleasedMigrations())) {
    db.Abort(TooNew(store_.name(), version, ReleasedMigrations()));
  }
  // By its secret, as a commit may have succeeded unheard.
  standing.is_mine = leader.secret == own.secret;
  // The holder cannot renew while the database is away, and has the changes of that time.
  const Milliseconds silence =
      leader.url.empty() ? standing.silence : std::min(standing.silence, up_for);
  // Nobody else can be listening where we are.
  const bool is_of_our_last_run = is_first_look_ && leader.url == own.url;
  if (standing.is_mine) {
    db.Run(
        "UPDATE leaders SET certificate_digest = $2, renewed = clock_timestamp(), watched = CASE "
        "WHEN $3 = 1 "
        "THEN clock_timestamp() ELSE watched END WHERE cluster = $1",
        cluster_, own.certificate_digest, seen_for.has_value());
  } else if (is_of_our_last_run || silence >= (seen_for ? 1 : 2) * length_ ||
             (seen_for >= long_blind && std::min(blind_for, up_for) >= long_blind)) {
    Take(own, ++standing.term);
    standing.is_mine = true;
  }
  const Status outcome = db.End();
  is_in_touch_ = outcome.has_value();
  RETURN_IF_ERROR(outcome);
  is_first_look_ = false;
  if (standing.is_mine) standing = {term_ = standing.term, true, own};
  return standing;
}

void Lease::Take(const ReplicaAddress& own, std::int64_t term) {
  // A leader that has frozen in the middle of a write would keep its locks.
  db_->Run(
      "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
      "WHERE locktype = 'advisory' AND datname = current_database() AND usename = current_user "
      "AND classid = 'leaders'::regclass AND objid = $1::oid AND objsubid = 2",
      cluster_);
  db_->Run(fmt::format("SELECT pg_advisory_xact_lock({})", kLockKey), cluster_);
  db_->Run(
      "UPDATE leaders SET term = $2, url = $3, secret = $4, certificate_digest = $5, "
      "renewed = clock_timestamp(), watched = clock_timestamp() WHERE cluster = $1",
      cluster_, term, own.url, own.secret, own.certificate_digest);
}

}  // namespace xpuview::ledger
