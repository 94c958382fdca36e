// What only PostgreSQL has. tests/lab/postgres.py gives these, and all of the ledger's tests, one.
#include <rapidcheck/gtest.h>

#include <set>
#include <thread>

#include "ledger/digest.h"
#include "ledger/lease.h"
#include "ledger/long_keys.h"
#include "ledger/migrate.h"
#include "ledger/postgres_link.h"
#include "ledger/postgres_text.h"
#include "ledger/rehearsal.h"
#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

RC_GTEST_PROP(StoredText, GivesAnyBytesBack, (const std::string& start, const std::string& end)) {
  const std::string bytes = start + "\xF4\x8F\xB9\x81" + end;
  const std::string stored = sql::ToStoredText(bytes);
  std::string room;
  RC_ASSERT(stored.find('\0') == std::string::npos);
  RC_ASSERT(sql::FromStoredText(stored, room) == bytes);
}

TEST(StoredText, IsTheSameForUsualText) {
  EXPECT_EQ(sql::ToStoredText("é/训练 🙂"), "é/训练 🙂");
}

TEST(StoredText, HasTheFormsThatWereReleased) {
  EXPECT_EQ(sql::ToStoredText(std::string("\0\xff", 2)), "\U0010FE00\U0010FEFF");
  Batch batch{.gone_nodes = {std::string(640, 'x'), std::string(641, 'x')}};
  ShortenKeys(batch);
  EXPECT_EQ(batch.gone_nodes[0], std::string(640, 'x'));
  EXPECT_EQ(batch.gone_nodes[1], std::string(600, 'x') + "~176788fabc4f5f5a423c1eb39e9d4632");
}

TEST(LedgersName, NeverHasThePassword) {
  EXPECT_EQ(NameOf("postgresql://ada:hunter2@db:5433/gpus?schema=east&sslmode=require\n"),
            "postgres://db:5433/gpus?schema=east");
  EXPECT_EQ(NameOf("postgres://db/gpus?password=hunter2"), "postgres://db/gpus");
  EXPECT_EQ(NameOf("some/file.db"), "some/file.db");
  for (const char* mistyped : {"postgres//ada:hunter2@db/gpus", "ada:hunter2@db:5432/gpus",
                               "postgresql/ada:hunter2@db", "//ada:hunter2@db/gpus"}) {
    EXPECT_EQ(NameOf(mistyped), "at that URL");
  }
  EXPECT_EQ(NameOf("copies/10:00@east.db"), "copies/10:00@east.db");
  for (const std::string password :
       {"a@hunter2", "a/hunter2", "hunter2/a", "hunter2%zz", "a?hunter2=b", "a/b?hunter2=c",
        "a/?schema=hunter2", "hunter2 a"}) {
    for (const std::string scheme : {"postgres", "mysql"}) {
      const Result<PostgresUrl> url =
          PostgresUrl::Parse(scheme + "://ada:" + password + "@db/gpus");
      const std::string told = url ? url->name : url.error().message;
      EXPECT_FALSE(Contains(told, "hunter2")) << told;
    }
  }
}

class OnPostgres : public LedgerTest {
 protected:
  void SetUp() override {
    if (options.path.empty()) GTEST_SKIP() << "run it through tests/lab/postgres.py";
  }

  struct Replica : TestLedger {
    Replica(const std::string& location, const std::string& name) : url(name) {
      options.path = location;
      lease = Must(Lease::Open(ledger().store(), options.cluster, /*length=*/60, name + "-secret"));
    }
    bool Leads(std::optional<Milliseconds> seen_for = 0) const {
      return Must(lease->Tend(url, "", seen_for)).is_mine;
    }
    bool Writes(const std::string& pod) {
      return ledger().Record({.pods = {Running(pod, 0)}}).has_value();
    }

    std::string url;
    std::unique_ptr<Lease> lease;
  };

  void Run(const std::string& statement) {
    Must(ledger().store().Write([&](sql::Connection& db) { db.Define(statement); }));
  }
  // Of a holder that has not given it up, the time for which the database has run counts too.
  void LetLeaseRunOutFor(int seconds) {
    Run(fmt::format("UPDATE leaders SET url = '', renewed = now() - INTERVAL '{} s'",
                    60 + seconds));
  }
};

TEST_F(OnPostgres, OnlyTheLeaderWritesAndADeposedOneNoLonger) {
  Replica first(options.path, "first");
  Replica second(options.path, "second");
  EXPECT_FALSE(first.Writes("before"));
  EXPECT_TRUE(first.Leads());
  EXPECT_FALSE(second.Leads());
  EXPECT_TRUE(first.Writes("a"));
  EXPECT_FALSE(second.Writes("b"));
  LetLeaseRunOutFor(1);
  EXPECT_FALSE(second.Leads(/*seen_for=*/std::nullopt));
  EXPECT_TRUE(second.Leads());
  EXPECT_FALSE(first.Writes("c"));
  EXPECT_FALSE(first.Leads());
  EXPECT_TRUE(second.Writes("d"));
  EXPECT_EQ(Found("uid-before") + Found("uid-a") + Found("uid-b") + Found("uid-c") + Found("uid-d"),
            "uid-auid-d");
  second.lease.reset();
  EXPECT_TRUE(first.Leads());
}

TEST_F(OnPostgres, ATermThatIsGivenOutTwiceLetsOnlyItsLastHolderWrite) {
  Replica first(options.path, "first");
  Replica second(options.path, "second");
  ASSERT_TRUE(first.Leads());
  // As a standby that has missed it.
  Run("UPDATE leaders SET term = 0, secret = ''");
  LetLeaseRunOutFor(1);
  ASSERT_TRUE(second.Leads());
  EXPECT_FALSE(first.Writes("a"));
  first.lease.reset();
  EXPECT_TRUE(second.Writes("b"));
}

TEST_F(OnPostgres, AWriteThatIsUnderWayWhenItsLeaderIsDeposedIsUndone) {
  Replica first(options.path, "first");
  Replica second(options.path, "second");
  ASSERT_TRUE(first.Leads());
  const Status written = first.ledger().store().Write([&](sql::Connection& db) {
    db.Run("INSERT INTO observed (cluster, since, until) VALUES (0, 1, 2)");
    EXPECT_EQ(db.Number("SELECT until FROM observed"), 2);
    LetLeaseRunOutFor(1);
    EXPECT_TRUE(second.Leads());
  });
  EXPECT_FALSE(written);
  EXPECT_EQ(Must(ledger().LastObserved()), std::nullopt);
}

TEST_F(OnPostgres, AMigrationLeavesABackupAndStopsOlderServers) {
  Replica older(options.path, "older");
  ASSERT_TRUE(older.Leads() && older.Writes("p"));
  std::vector<std::string_view> all(ReleasedMigrations().begin(), ReleasedMigrations().end());
  all.emplace_back("DELETE FROM pods; DROP TABLE absent;");
  EXPECT_FALSE(Migrate(ledger().store(), all));
  EXPECT_TRUE(older.Writes("q"));
  all.back() = "DELETE FROM pods;";
  Must(Migrate(ledger().store(), all));
  EXPECT_FALSE(older.Writes("r"));
  EXPECT_TRUE(Contains(Ledger::Open(options).error().message, "Upgrade xpuview"));
  TestLedger backup;
  backup.options.path = fmt::format("{}_v{}", options.path, ReleasedMigrations().size());
  EXPECT_EQ(backup.Found("uid-p") + backup.Found("uid-q"), "uid-puid-q");
}

TEST_F(OnPostgres, ServersThatStartTogetherEachGetTheirCluster) {
  std::vector<std::jthread> servers;
  for (const char* name : {"a", "b", "c", "a"}) {
    servers.emplace_back(
        [this, name] { EXPECT_TRUE(Ledger::Open({.path = options.path, .cluster = name})); });
  }
  servers.clear();
  Must(ledger().store().Read([](sql::Connection& db) {
    EXPECT_EQ(db.Number("SELECT COUNT(DISTINCT last_id) FROM clusters"), 4);
  }));
}

// The rows of `observed` are a chain: each one's `since` is the `until` of the next.
class Rehearsal : public OnPostgres {
 protected:
  void Chain(std::int64_t rows) {
    Run(fmt::format("INSERT INTO observed SELECT 0, i, i + 1 FROM generate_series(1, {}) AS i",
                    rows));
  }
  static std::optional<std::int64_t> After(sql::Connection& db, std::optional<std::int64_t> link) {
    return db.Number("SELECT since FROM observed WHERE cluster = 0 AND until = $1", link);
  }
  // It differs each time that the database is asked.
  static std::optional<std::int64_t> Noise(sql::Connection& db, std::int64_t subject) {
    return db.Number("SELECT (random() * 1e15)::bigint + $1", subject);
  }
};

TEST_F(Rehearsal, ItsRowsServeUntilTheNextOrTheEndOfTheTransaction) {
  std::optional<std::int64_t> heard;
  Must(ledger().store().Read([&](sql::Connection& db) {
    EXPECT_EQ(db.Rehearse([&] { heard = Noise(db, 1); }), 1);
    ASSERT_TRUE(heard.has_value());
    EXPECT_EQ(Noise(db, 1), heard);
    EXPECT_NE(Noise(db, 2), Noise(db, 2));
    db.Rehearse([&] { heard = Noise(db, 2); });
    EXPECT_NE(Noise(db, 1), Noise(db, 1));
  }));
  Must(ledger().store().Read([&](sql::Connection& db) { EXPECT_NE(Noise(db, 2), heard); }));
  Must(ledger().store().Write([&](sql::Connection& db) {
    db.Rehearse([&] { Noise(db, 1); });
    EXPECT_NE(Noise(db, 1), Noise(db, 1));
  }));
}

TEST_F(Rehearsal, ChangesNoAnswerHoweverManyOrDeepItsQueries) {
  Chain(6000);
  for (const std::int64_t depth : {1, 3, 40}) {
    std::vector<std::int64_t> starts;
    for (std::int64_t start = 1; start < 5900; start += 41) starts.push_back(start);
    std::size_t answers = 0;
    Must(ledger().store().Read([&](sql::Connection& db) {
      const auto follow = [&](std::int64_t start) {
        std::optional<std::int64_t> link = start;
        for (std::int64_t i = 0; i < depth; ++i) link = After(db, link);
        if (!link) db.AbortAsDamaged();
        return link;
      };
      ReadEach(db, starts, follow, [&](std::int64_t start, std::optional<std::int64_t> end) {
        answers += end == start + depth ? 1 : 0;
      });
    }));
    EXPECT_EQ(answers, starts.size());
  }
  Must(ledger().store().Read([&](sql::Connection& db) {
    const auto all = [&] {
      std::int64_t sum = 0;
      for (std::int64_t link = 1; link <= 3000; ++link) sum += After(db, link).value_or(0) - link;
      return sum;
    };
    EXPECT_EQ(db.Rehearse([&] { all(); }), sql::kMostRehearsed);
    EXPECT_EQ(all(), 3000);
  }));
}

TEST_F(Rehearsal, ALongAnswerIsStillWholeAndAFailureIsTold) {
  Chain(3000);
  Must(ledger().store().Read([&](sql::Connection& db) {
    const auto count = [&] {
      std::int64_t rows = 0;
      for (sql::Rows all = db.Query("SELECT since FROM observed"); all.Next();) ++rows;
      return rows;
    };
    db.Rehearse([&] { count(); });
    EXPECT_EQ(count(), 3000);
  }));
  EXPECT_FALSE(ledger().store().Read(
      [](sql::Connection& db) { db.Rehearse([&] { db.Number("SELECT 1 FROM absent"); }); }));
}

TEST(PostgresParameters, DifferInTheirKeyIfInAnything) {
  using Type = sql::Value::Type;
  const auto text = [](std::string_view bytes) {
    return sql::Value{Type::kText, false, 0, 0, bytes};
  };
  const std::vector<std::vector<sql::Value>> lists = {{},
                                                      {{Type::kText}},
                                                      {text("")},
                                                      {{Type::kWhole, false}},
                                                      {{Type::kReal, false}},
                                                      {text("ab")},
                                                      {text("a"), text("b")},
                                                      {text("ab"), text("")}};
  std::set<std::string> keys;
  for (const std::vector<sql::Value>& values : lists) {
    sql::PostgresParameters parameters;
    for (const sql::Value& value : values) parameters.Add(value);
    keys.insert(parameters.Key());
  }
  EXPECT_EQ(keys.size(), lists.size());
}

TEST_F(LedgerTest, AQueryGivesAllItsRowsAlsoWithinAnother) {
  constexpr std::int64_t kRows = 4100;
  Must(ledger().store().Write([](sql::Connection& db) {
    for (std::int64_t i = 1; i <= kRows; ++i) {
      db.Run("INSERT INTO observed (cluster, since, until) VALUES (0, $1, $2)", -i, i);
    }
    const auto query = [&](std::int64_t last) {
      return db.Query("SELECT since FROM observed WHERE until <= $1 ORDER BY until", last);
    };
    sql::Rows outer = query(kRows);
    std::int64_t since = 0;
    for (const std::int64_t last : {0, 256, 257, 2048, 2049, 4096}) {
      EXPECT_TRUE(outer.Next(since));
      std::int64_t count = 0;
      for (sql::Rows inner = query(last); inner.Next(since);) EXPECT_EQ(since, -++count);
      EXPECT_EQ(count, last);
    }
    while (outer.Next(since)) continue;
    EXPECT_EQ(since, -kRows);
  }));
}

TEST_F(LedgerTest, AConnectionServesMoreTransactionsThanItKeepsAPlanFor) {
  Observe(0, 10);
  for (int i = 0; i < 4200; ++i) ASSERT_EQ(Must(ledger().LastObserved()), 10);
}

TEST_F(LedgerTest, LongNamesKeepNoJobOffTheRecord) {
  std::string noise;
  while (noise.size() < 6000) noise += HexDigestOf(noise);
  const auto owned = [&](const std::string& name) {
    PodFact pod = Of(BatchJob(noise + name), Running(name, 0, {Named(noise, 1, noise)}));
    pod.labels = Label(kJobIdLabel, noise);
    pod.job.webhook = "https://" + noise;
    return pod;
  };
  Tell({.nodes = {NodeWith(1, {noise})},
        .groups = {{"n1", "uid-n1", 0, noise}},
        .pods = {owned("a"), owned("b")}});
  Tell(Hours(1), Ended(owned("a"), Hours(1)));
  EXPECT_EQ(Get("uid-a").card_hours, 1);
  EXPECT_EQ(Ask({{{By::kJob}}}).rows.size(), 2);
  Must(ledger().RecordAssignments({{noise, noise, noise, "n1", 1, 2, {Named(noise + "2")}, true}}));
  Must(ledger().RecordViolations({.opened = {{noise, "it is long"}}}));
  Must(ledger().RecordViolations({.ended = {noise}}));
  EXPECT_TRUE(Must(ledger().OpenViolations()).empty());
  Must(ledger().RecordDeletions("n1", {.order = noise, .items = {{.name = noise}}}));
  EXPECT_EQ(Must(ledger().Deletions({})).size(), 1);
}

TEST_F(LedgerTest, TextOfAnyBytesIsKept) {
  const std::string odd("a\0b\xff'$1\\", 8);
  Tell(0, Running("w", 0));
  Must(ledger().RecordRequests("uid-w", {{odd, 0, {}, 1, State::kFailed, odd}}));
  EXPECT_EQ(Get(odd).reason, odd);
  EXPECT_EQ(Found("a"), "");
}

}  // namespace
}  // namespace xpuview::ledger
