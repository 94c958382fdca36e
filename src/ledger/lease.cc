#include "ledger/lease.h"

#include "ledger/migrate.h"
#include "ledger/postgres.h"

namespace xpuview::ledger {
namespace {

// A write holds this advisory lock shared, and a new leader takes it alone. The first half of the
// key tells schemas apart.
constexpr std::string_view kLockKey = "'leaders'::regclass::oid::int, $1::int";

// It is also how long a connection may take to be made.
constexpr Milliseconds kShortestPatience = 5000;

std::string MillisecondsSince(std::string_view time) {
  return fmt::format("(EXTRACT(EPOCH FROM clock_timestamp() - {}) * 1000)::bigint", time);
}

}  // namespace

struct Lease::Row {
  Standing standing;
  Milliseconds blind_for = 0;     // Since its holder last saw the cluster.
  Milliseconds heirless_for = 0;  // Since an heir last looked.
  Milliseconds database_up_for = 0;
  bool is_of_this_database = false;  // The term began after the database's start.
};

Lease::Lease(Store& store, Time length, std::string secret)
    : store_(store),
      length_(length * 1000),
      secret_(std::move(secret)),
      db_(sql::OpenPostgres(*store.url(), sql::Access::kWrite,
                            std::max(length_, kShortestPatience))) {}

Result<std::unique_ptr<Lease>> Lease::Open(Store& store, const std::string& cluster, Time length,
                                           std::string secret) {
  std::unique_ptr<Lease> lease(new Lease(store, length, std::move(secret)));
  RETURN_IF_ERROR(store.Write([&](sql::Connection& db) {
    db.LockSchema();
    db.Define(
        "CREATE TABLE IF NOT EXISTS leaders (cluster BIGINT PRIMARY KEY, term BIGINT NOT NULL, "
        "url TEXT NOT NULL, secret TEXT NOT NULL, certificate_digest TEXT NOT NULL, "
        "renewed TIMESTAMPTZ NOT NULL, watched TIMESTAMPTZ NOT NULL, followed TIMESTAMPTZ NOT "
        "NULL, database_start TIMESTAMPTZ NOT NULL)");
    lease->cluster_ = db.Number("SELECT id FROM clusters WHERE name = $1", cluster).value_or(0);
    if (db.Number("SELECT 1 FROM leaders WHERE cluster = $1", lease->cluster_)) return;
    db.Run(
        "INSERT INTO leaders VALUES ($1, 0, '', '', '', now() - INTERVAL '1 day', 'epoch', "
        "'epoch', 'epoch')",
        lease->cluster_);
  }));
  store.GuardWrites([&own = *lease](sql::Connection& db) { own.Guard(db); });
  return lease;
}

Lease::~Lease() {
  store_.GuardWrites([](sql::Connection& db) {
    db.Abort({ErrorKind::kNotReady, "this replica has given up the lead"});
  });
  if (!is_in_touch_) return;
  db_->Begin();
  if (leads_) {
    Release(secret_);
  } else if (is_heir_) {
    // Any other heir says so again at its next look.
    db_->Run("UPDATE leaders SET followed = 'epoch' WHERE cluster = $1", cluster_);
  }
  static_cast<void>(db_->End());  // It runs out by itself too.
}

void Lease::Guard(sql::Connection& db) const {
  db.Run(fmt::format("SELECT pg_advisory_xact_lock_shared({})", kLockKey), cluster_);
  std::int64_t term = 0;
  std::int64_t version = 0;
  db.Query(
        "SELECT term, (SELECT MAX(version) FROM migrations) FROM leaders WHERE cluster = $1 AND "
        "secret = $2 AND database_start = pg_postmaster_start_time()",
        cluster_, secret_)
      .Next(term, version);
  if (term == 0 || term != term_) {
    db.Abort({ErrorKind::kNotReady, "this replica does not lead just now, so it cannot write"});
  } else if (version > std::ssize(ReleasedMigrations())) {
    db.Abort(TooNew(store_.name(), version, ReleasedMigrations()));
  }
}

Lease::Row Lease::Read() {
  static const std::string text = fmt::format(
      "SELECT term, url, secret, certificate_digest, {}, {}, {}, {}, "
      "(database_start = pg_postmaster_start_time())::int FROM leaders WHERE cluster = $1 "
      "LIMIT 1 FOR UPDATE",
      MillisecondsSince("renewed"), MillisecondsSince("watched"), MillisecondsSince("followed"),
      MillisecondsSince("pg_postmaster_start_time()"));
  Row row;
  ReplicaAddress& leader = row.standing.leader;
  db_->Query(text, cluster_)
      .Next(row.standing.term, leader.url, leader.secret, leader.certificate_digest,
            row.standing.silence, row.blind_for, row.heirless_for, row.database_up_for,
            row.is_of_this_database);
  const std::int64_t version = VersionOf(*db_);
  if (version > std::ssize(ReleasedMigrations())) {
    db_->Abort(TooNew(store_.name(), version, ReleasedMigrations()));
  }
  return row;
}

// Nobody is heard while the database is away, so that time counts against nobody.
bool Lease::HasOtherHeir(const Row& row) const {
  const bool was_there = row.heirless_for < row.standing.silence + length_;
  return !is_heir_ && (row.heirless_for < length_ || (was_there && row.database_up_for < length_));
}

bool Lease::MayTake(const Row& row, std::optional<Milliseconds> seen_for) const {
  // Longer than a watch waits between two tries.
  const Milliseconds long_blind = 4 * length_;
  const Milliseconds silence = row.standing.leader.url.empty()
                                   ? row.standing.silence
                                   : std::min(row.standing.silence, row.database_up_for);
  if (HasOtherHeir(row)) return std::min(silence, row.database_up_for) >= 2 * length_;
  return silence >= (seen_for ? 1 : 2) * length_ ||
         (seen_for >= long_blind && std::min(row.blind_for, row.database_up_for) >= long_blind);
}

Result<Lease::Standing> Lease::Tend(const std::string& url, const std::string& certificate_digest,
                                    std::optional<Milliseconds> seen_for) {
  const ReplicaAddress own{url, secret_, certificate_digest};
  const Milliseconds start = Uptime();
  if (seen_for && !first_sight_) first_sight_ = start - *seen_for;
  db_->Begin();
  const Row row = Read();
  Standing standing = row.standing;
  // By its secret, as a commit may have succeeded unheard.
  standing.is_mine = standing.leader.secret == own.secret;
  is_heir_ |=
      !standing.leader.url.empty() && first_sight_ && *first_sight_ < start - standing.silence;
  // Nobody else can be listening where we are.
  const bool is_of_our_last_run = is_first_look_ && standing.leader.url == own.url;
  if (standing.is_mine && row.is_of_this_database) {
    db_->Run(
        "UPDATE leaders SET certificate_digest = $2, renewed = clock_timestamp(), watched = CASE "
        "WHEN $3 = 1 THEN clock_timestamp() ELSE watched END WHERE cluster = $1",
        cluster_, own.certificate_digest, seen_for.has_value());
  } else if (standing.is_mine || (is_of_our_last_run && !HasOtherHeir(row)) ||
             MayTake(row, seen_for)) {
    standing = {std::max(standing.term, term_.load()) + 1, /*is_mine=*/true};
    Take(own, standing.term);
  } else if (is_of_our_last_run) {
    Release(standing.leader.secret);
    standing.leader = {};
  } else if (is_heir_) {
    db_->Run("UPDATE leaders SET followed = clock_timestamp() WHERE cluster = $1", cluster_);
  }
  const Status outcome = db_->End();
  is_in_touch_ = outcome.has_value();
  store_.NoteSilence(!outcome && Uptime() - start >= kShortestPatience / 2);
  RETURN_IF_ERROR(outcome);
  is_first_look_ = false;
  leads_ = standing.is_mine;
  if (standing.is_mine) standing = {term_ = standing.term, true, own};
  return standing;
}

void Lease::Release(const std::string& secret) {
  db_->Run(
      "UPDATE leaders SET url = '', secret = '', renewed = clock_timestamp() - $3 * INTERVAL "
      "'1 millisecond' WHERE cluster = $1 AND secret = $2",
      cluster_, secret, length_);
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
      "renewed = clock_timestamp(), watched = clock_timestamp(), followed = 'epoch', "
      "database_start = pg_postmaster_start_time() WHERE cluster = $1",
      cluster_, term, own.url, own.secret, own.certificate_digest);
}

}  // namespace xpuview::ledger
