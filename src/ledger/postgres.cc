#include "ledger/postgres.h"

#include <deque>
#include <tuple>

#include "base/text.h"
#include "ledger/postgres_link.h"

namespace xpuview::ledger::sql {
namespace {

// Many queries have no end, and are read only as far as they are needed. One with more rows than
// the first figure is run again as a cursor, which costs a plan and two more round trips.
constexpr int kMostRowsAtOnce = 256;
constexpr int kRowsOfFetch = 2048;
constexpr std::size_t kMostQueued = 1024;
// While a table is nearly empty all its indexes seem as good, and one transaction may fill it.
constexpr std::uint64_t kStatementsOfPlan = 4096;
// Each learns the queries that rest on the rows of the one before.
constexpr int kMostRounds = 5;

bool HasEnd(std::string_view query) { return Contains(query, " LIMIT "); }

std::string WithEnd(const std::string& query) {
  return HasEnd(query) ? query : fmt::format("{} LIMIT {}", query, kMostRowsAtOnce + 1);
}

class Postgres final : public Connection {
 public:
  Postgres(PostgresUrl url, Access access, PostgresLink::Patience patience)
      : url_(std::move(url)), access_(access), patience_(patience) {}

  void Begin() override {
    if (!link_ || !link_->IsSound()) Connect();
    // A writer must see what was committed while it waited for a lock.
    Queue(access_ == Access::kRead ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"
                                   : "BEGIN ISOLATION LEVEL READ COMMITTED");
  }

  Status End() override {
    rehearsed_.clear();
    Queue("COMMIT");
    Await();
    Status outcome = TakeOutcome();
    // That ends the transaction, and what a failure has left of it. It also leaves a server that
    // has become a standby.
    if (!outcome) link_.reset();
    return outcome;
  }

  void AbortAsDamaged() override {
    Abort(Fail("the ledger {} has rows that make no sense. Restore a copy", url_.name).value());
  }

  std::size_t Rehearse(FunctionRef<void()> reading) override {
    // Only a reader is sure to be given the same rows later.
    if (access_ != Access::kRead || wanted_) return 0;
    rehearsed_.clear();
    for (int round = 0; round < kMostRounds && !HasFailed(); ++round) {
      wanted_.emplace();
      reading();
      // What it has made of missing rows is no fault of the ledger's.
      std::ignore = TakeOutcome();
      const std::vector<Wanted> wanted = *std::exchange(wanted_, std::nullopt);
      if (wanted.empty()) break;
      for (const Wanted& query : wanted) link_->Queue(WithEnd(query.text), query.parameters);
      std::vector<PostgresRows> all = AwaitAll();
      for (auto query = wanted.rbegin(); query != wanted.rend() && !all.empty(); ++query) {
        *query->rows = std::move(all.back());
        all.pop_back();
      }
    }
    return rehearsed_.size();
  }

  void Define(std::string_view text) override {
    // The ledger finds names by their start, so they must sort by their bytes.
    constexpr std::string_view kType = " TEXT";
    std::string own(text);
    for (std::size_t at = 0; (at = own.find(kType, at)) != std::string::npos;) {
      own.insert(at += kType.size(), R"( COLLATE "C")");
    }
    Queue(own, {}, /*recurs=*/false);
  }

  void LockSchema() override {
    Run("SELECT pg_advisory_xact_lock(hashtext($1))", "xpuview " + url_.schema);
    // IF NOT EXISTS would take the right to create one even then.
    if (!Number("SELECT 1 FROM pg_namespace WHERE nspname = $1", url_.schema)) {
      Define(fmt::format(R"(CREATE SCHEMA "{}")", url_.schema));
    }
  }

 private:
  struct Wanted {
    std::string text;
    PostgresParameters parameters;
    PostgresRows* rows;  // In `rehearsed_`.
  };

  class Running final : public Statement {
   public:
    Running(Postgres& connection, std::string_view text) : connection_(connection), text_(text) {}

    void Bind(int /*place*/, const Value& value) override { parameters_.Add(value); }

    bool Step() override {
      if (row_ < 0) {
        Send();
      } else if (row_ + 1 == kRowsOfFetch && !cursor_.empty()) {
        Fetch();
      }
      return ++row_ < rows_.size();
    }

    Value Read(int column, Value::Type type) override {
      if (std::ssize(rooms_) <= column) rooms_.resize(column + 1);
      return rows_.At(row_, column, type, rooms_[column]);
    }

    void Finish() override {
      if (!cursor_.empty()) connection_.Queue("CLOSE " + cursor_, {}, /*recurs=*/false);
      delete this;
    }

   private:
    void Send() {
      if (!text_.starts_with("SELECT")) return connection_.Queue(text_, parameters_);
      rows_ = connection_.FirstRows(text_, parameters_);
      if (rows_.size() <= kMostRowsAtOnce || HasEnd(text_) || connection_.wanted_) return;
      cursor_ = fmt::format("c{}", ++connection_.last_cursor_);
      connection_.Queue(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor_, text_),
                        parameters_, /*recurs=*/false);
      Fetch();
    }

    void Fetch() {
      connection_.Queue(fmt::format("FETCH {} FROM {}", kRowsOfFetch, cursor_), {},
                        /*recurs=*/false);
      rows_ = connection_.Await();
      row_ = -1;
    }

    Postgres& connection_;
    const std::string text_;
    PostgresParameters parameters_;
    std::string cursor_;
    PostgresRows rows_;
    int row_ = -1;
    std::deque<std::string> rooms_;  // By column.
  };

  Statement* Start(std::string_view text) override {
    if (!wanted_ && ++statements_ % kStatementsOfPlan == 0) Queue("DISCARD PLANS");
    return new Running(*this, text);
  }

  PostgresRows FirstRows(const std::string& query, const PostgresParameters& parameters) {
    if (wanted_ || !rehearsed_.empty()) {
      std::string key = query + '\0' + parameters.Key();
      if (const auto known = rehearsed_.find(key); known != rehearsed_.end()) return known->second;
      if (wanted_ && rehearsed_.size() < kMostRehearsed) {
        wanted_->push_back({query, parameters, &rehearsed_[std::move(key)]});
      }
      if (wanted_) return PostgresRows();
    }
    Queue(WithEnd(query), parameters);
    return Await();
  }

  std::string_view ColumnsQuery() const override {
    return "SELECT relname::text, attname::text, format_type(atttypid, NULL) FROM pg_depend "
           "JOIN pg_class ON pg_class.oid = objid JOIN pg_attribute ON attrelid = objid "
           "WHERE refclassid = 'pg_namespace'::regclass AND refobjid = (SELECT oid FROM "
           "pg_namespace WHERE nspname = current_schema()) AND classid = 'pg_class'::regclass "
           "AND relkind = 'r' AND attnum > 0 AND NOT attisdropped ORDER BY relname, attnum";
  }

  void Connect() {
    link_.reset();
    Result<std::unique_ptr<PostgresLink>> link = PostgresLink::Connect(url_, patience_);
    if (!link) return Abort(link.error());
    link_ = std::move(*link);
    // Every query is written for an index. A plan is kept, so one that was made while its table
    // was small must not read all of it. Nor may one be made for its values: a new cluster's rows
    // are in no statistics, so any index that begins with the cluster would seem to find none.
    for (const std::string& setting :
         {fmt::format(R"(search_path = "{}")", url_.schema),
          fmt::format("idle_in_transaction_session_timeout = {}",
                      access_ == Access::kRead ? 0 : patience_.longest),
          std::string("enable_seqscan = off"), std::string("enable_bitmapscan = off"),
          std::string("plan_cache_mode = force_generic_plan"), std::string("jit = off"),
          std::string("max_parallel_workers_per_gather = 0")}) {
      Queue("SET " + setting, {}, /*recurs=*/false);
    }
    Await();
  }

  void Queue(const std::string& text, const PostgresParameters& parameters = {},
             bool recurs = true) {
    if (!HasFailed() && link_->queued() >= kMostQueued) Await();
    if (!HasFailed()) link_->Queue(text, parameters, recurs);
  }

  // Empty after a failure.
  std::vector<PostgresRows> AwaitAll() {
    if (HasFailed()) return {};
    Result<std::vector<PostgresRows>> all = link_->Await();
    if (all) return std::move(*all);
    Abort(all.error());
    return {};
  }

  // The last command's.
  PostgresRows Await() {
    std::vector<PostgresRows> all = AwaitAll();
    return all.empty() ? PostgresRows() : std::move(all.back());
  }

  const PostgresUrl url_;
  const Access access_;
  const PostgresLink::Patience patience_;
  std::unique_ptr<PostgresLink> link_;  // Null between a failure and the next transaction.
  std::uint64_t last_cursor_ = 0;
  std::uint64_t statements_ = 0;
  std::unordered_map<std::string, PostgresRows> rehearsed_;  // By text and parameters.
  std::optional<std::vector<Wanted>> wanted_;                // Present while a rehearsal runs.
};

}  // namespace

std::unique_ptr<Connection> OpenPostgres(PostgresUrl url, Access access, Milliseconds patience,
                                         const std::atomic<bool>* is_silent) {
  return std::make_unique<Postgres>(std::move(url), access,
                                    PostgresLink::Patience{patience, is_silent});
}

}  // namespace xpuview::ledger::sql
