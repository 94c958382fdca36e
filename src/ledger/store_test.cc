// The file, and the webhooks that wait in it.
#include "ledger/store.h"

#include <fstream>

#include "ledger/migrate.h"
#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

class LedgerFile : public LedgerTest {
 protected:
  LedgerFile() { options.path = folder / "new/ledger"; }
  ~LedgerFile() override { Close(); }

  // The message with which it cannot be opened, or `opened`.
  std::string Refusal(bool read_only) {
    LedgerOptions other = options;
    other.read_only = read_only;
    const auto opened = Ledger::Open(other);
    return opened ? "opened" : opened.error().message;
  }
  void ExpectRefusals(std::string_view words) {
    const std::string before = Bytes();
    for (const bool read_only : {false, true}) {
      const std::string refusal = Refusal(read_only);
      EXPECT_TRUE(Contains(refusal, words)) << refusal;
    }
    EXPECT_TRUE(Bytes() == before);
  }
  std::string Bytes() const {
    std::string bytes(std::filesystem::file_size(options.path), 0);
    std::ifstream(options.path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }
  void Overwrite(const std::string& bytes) const {
    std::ofstream(options.path, std::ios::binary) << bytes;
  }
  void WriteOneJob() {
    Tell(Hours(1), Ended(Running("p", 0), Hours(1)));
    Close();
  }
  void Edit(std::string_view statement) {
    Close();
    Must(Must(Store::Open(options.path, false))->Write([&](sql::Connection& db) {
      db.Define(statement);
    }));
  }
  Status MigrateWith(std::string_view next) const {
    std::vector<std::string_view> all(ReleasedMigrations().begin(), ReleasedMigrations().end());
    all.push_back(next);
    return Migrate(*Must(Store::Open(options.path, false)), all);
  }

  ScratchFolder folder;
};

TEST_F(LedgerFile, IsPrivateAndOutlastsItsWriter) {
  WriteOneJob();
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(options.path).permissions(),
            perms::owner_read | perms::owner_write);
  options.read_only = true;
  EXPECT_EQ(Get("uid-p").card_hours, 1);
  EXPECT_EQ(KindOfError(ledger().Record({})), ErrorKind::kFailed);
}

TEST_F(LedgerFile, HasOneWriterUnderAnyNameAndAnyNumberOfReaders) {
  EXPECT_TRUE(Contains(Refusal(/*read_only=*/true), "there is no ledger"));
  ledger();
  TestLedger reader;
  reader.options = {.path = options.path, .read_only = true};
  EXPECT_EQ(reader.Found("uid-p"), "");
  Tell(0, Running("p", 0));
  EXPECT_EQ(reader.Found("uid-p"), "uid-p");
  std::filesystem::create_symlink(options.path, folder / "link");
  options.path = folder / "link";
  EXPECT_TRUE(Contains(Refusal(/*read_only=*/false), "another xpuview is writing"));
}

TEST_F(LedgerFile, OtherFilesAreRefusedAndLeftAlone) {
  WriteOneJob();
  Overwrite(Bytes().replace(68, 4, "else"));
  ExpectRefusals("another program's database");
  Overwrite("notes");
  ExpectRefusals("not a ledger");
}

TEST_F(LedgerFile, OneThatIsCutShortIsRefused) {
  WriteOneJob();
  const std::string whole = Bytes();
  for (const std::size_t size : {whole.size() - 1, whole.size() - 4096, std::size_t{100}}) {
    Overwrite(whole.substr(0, size));
    ExpectRefusals("is damaged");
  }
}

TEST_F(LedgerFile, AWipedPageGivesAnErrorOrTheRightAnswer) {
  WriteOneJob();
  const std::string whole = Bytes();
  options.read_only = true;
  int errors = 0;
  for (std::size_t page = 0; page < whole.size(); page += 4096) {
    Overwrite(std::string(whole).replace(page, 4096, 4096, '\0'));
    const auto report = Ledger::Open(options).and_then([](const auto& opened) {
      return opened->MakeReport({{{By::kJob}}, 0, Hours(1)});
    });
    if (report) {
      EXPECT_EQ(Text(*report), "team/p 1") << page;
    }
    errors += report ? 0 : 1;
  }
  EXPECT_GT(errors, 0);
}

TEST_F(LedgerFile, RowsThatMakeNoSenseAreErrors) {
  WriteOneJob();
  const std::string whole = Bytes();
  for (const char* damage : {"UPDATE pods SET state = 6", "UPDATE jobs SET said_state = -1",
                             "UPDATE pods SET labels = '{'", "UPDATE pods SET meter = '['"}) {
    Edit(damage);
    EXPECT_EQ(KindOfError(ledger().Find("uid-p", "", {})), ErrorKind::kFailed) << damage;
    Close();
    Overwrite(whole);
  }
  Edit("DELETE FROM jobs");
  EXPECT_EQ(KindOfError(ledger().MakeReport({{{By::kJob}}, 0, Hours(1)})), ErrorKind::kFailed);
}

TEST_F(LedgerFile, AMigrationKeepsTheRowsAndShutsOutOlderPrograms) {
  WriteOneJob();
  const std::string_view next =
      "ALTER TABLE pods ADD COLUMN extra BIGINT; UPDATE pods SET extra = ended;";
  Must(MigrateWith(next));
  Must(MigrateWith(next));
  Must(Must(Store::Open(options.path, true))->Read([](sql::Connection& db) {
    EXPECT_EQ(db.Number("SELECT extra FROM pods"), Hours(1));
  }));
  ExpectRefusals(fmt::format("has version {}", ReleasedMigrations().size() + 1));
}

TEST_F(LedgerFile, AMigrationThatFailsChangesNothing) {
  WriteOneJob();
  EXPECT_FALSE(MigrateWith("DELETE FROM pods; DROP TABLE absent;"));
  EXPECT_EQ(Get("uid-p").all_attempts, 1);
}

TEST_F(LedgerFile, AReaderAnswersFromVersion1WithoutMigrating) {
  WriteOneJob();
  for (const char* undo : {"DROP TABLE faults", "DROP TABLE witnesses", "DROP TABLE deletions",
                           "DROP TABLE memberships", "DROP TABLE violations",
                           "DELETE FROM migrations WHERE version > 1"}) {
    Edit(undo);
  }
  const std::string before = Bytes();
  options.read_only = true;
  EXPECT_EQ(Get("uid-p").card_hours, 1);
  EXPECT_TRUE(Must(ledger().Faults({})).empty());
  EXPECT_TRUE(Must(ledger().Deletions({})).empty());
  Close();
  EXPECT_EQ(Bytes(), before);
}

TEST_F(LedgerFile, TwoClustersShareNothing) {
  options.subscribers = {{"hook"}};
  Tell({.nodes = {NodeWith(8)}, .pods = {Running("p", 0)}});
  WriteOneJob();
  options.cluster = "second";
  EXPECT_EQ(Found("uid-p") + Due() + Text(Must(ledger().Inventory({}))), "");
  Tell({.at = Days(500), .nodes = {NodeWith(2)}, .pods = {Running("p", 0, {Unnamed(2)})}});
  PruneAll();
  EXPECT_EQ(Ask({.until = Hours(1)}).capacity.capacity, 2);
  Close();
  options.read_only = true;
  options.cluster = "";
  EXPECT_TRUE(Contains(Refusal(/*read_only=*/true), "default, second"));
  options.cluster = "default";
  EXPECT_EQ(Ask().total.card_hours, 1);
}

TEST_F(LedgerFile, ABatchAndItsWebhooksAreStoredTogetherOrNotAtAll) {
  options.subscribers = {{"hook"}};
  ledger();
  const Batch batch{.pods = {Running("p", 0)}, .observed = {{0, 0}}};
  for (const char* table : {"outbox", "observed"}) {
    Edit(fmt::format(
        "CREATE TRIGGER refuse BEFORE INSERT ON {} BEGIN SELECT RAISE(FAIL, 'no'); END", table));
    EXPECT_FALSE(ledger().Record(batch));
    EXPECT_EQ(Found("uid-p") + Due(), "");
    Edit("DROP TRIGGER refuse");
  }
  Tell(batch);
  const std::string id = Must(ledger().DueDeliveries(1)).at(0).id;
  Close();
  Tell(batch);
  EXPECT_EQ(Must(ledger().Outbox()).waiting, 1);
  EXPECT_EQ(Must(ledger().DueDeliveries(1)).at(0).id, id);
}

class Webhooks : public LedgerTest {
 protected:
  Webhooks() { options.subscribers = {{"hook"}}; }
  // Settles all, and returns them in the order in which they came due.
  std::string Drain() {
    std::vector<std::string> rounds;
    while (!Due().empty()) {
      rounds.push_back(Due());
      for (const Delivery& due : Must(ledger().DueDeliveries(100))) {
        Must(ledger().Settle({{due.id}}));
      }
    }
    return Join(rounds, ", ");
  }
};

TEST_F(Webhooks, AnEndWaitsForItsStartWhichKeepsItsId) {
  Tell(0, Running("p", 0));
  Tell(10, Ended(Running("p", 0), 10));
  const std::string id = Must(ledger().DueDeliveries(9)).at(0).id;
  Must(ledger().Settle({{id, 60}}));
  EXPECT_EQ(Due(), "");
  now = 60;
  const Delivery again = Must(ledger().DueDeliveries(9)).at(0);
  EXPECT_EQ(again.id, id);
  EXPECT_EQ(again.tries, 1);
  EXPECT_EQ(Drain(), "hook job.started p IN_PROGRESS, hook job.ended p COMPLETED");
  Tell(70, Ended(Running("p", 0), 10));
  EXPECT_EQ(Must(ledger().Outbox()).waiting, 0);
}

TEST_F(Webhooks, EachSubscriberGetsWhatItAskedFor) {
  options.subscribers = {{.url = "ends", .model_only = true, .of_start = false},
                         {.url = "theirs", .namespaces = {"other"}}};
  PodFact pod = Running("p", 0);
  pod.job.webhook = "own";
  Tell(0, pod);
  EXPECT_TRUE(Must(ledger().DueDeliveries(1)).at(0).is_own);
  Must(ledger().RecordRequests("uid-p", {{"r", 0, {}, 1, State::kCompleted}}));
  Tell(10, Ended(pod, 10));
  EXPECT_EQ(Drain(),
            "own job.started p IN_PROGRESS model, ends job.ended p COMPLETED model, "
            "own job.ended p COMPLETED model");
}

TEST_F(Webhooks, ABacklogForOneUrlHidesNoOther) {
  options.subscribers = {{"a"}, {.url = "b", .namespaces = {"other"}}};
  Tell({.pods = {Running("p", 0), Running("q", 0), In("other", Running("r", 0))}});
  EXPECT_EQ(Each(Must(ledger().DueDeliveries(1)), [](const Delivery& d) { return d.url + d.body; }),
            "ap IN_PROGRESS, br IN_PROGRESS");
}

TEST_F(Webhooks, WhatHappenedBeforeTheFirstLookIsNoNews) {
  Tell({.at = 100, .pods = {Ended(Running("old", 0), 50), Running("p", 0)}});
  Tell(110, Ended(Running("p", 0), 110));
  EXPECT_EQ(Drain(), "hook job.ended p COMPLETED");
}

TEST_F(Webhooks, ARetryInTheSameBatchOrANewOwnerIsNoEvent) {
  Tell(0, Running("a", 0));
  const PodFact owned = Of(BatchJob("j"), Running("a", 0));
  Tell(5, owned);
  Tell({.at = 10, .pods = {Ended(owned, 10, State::kFailed), Of(owned.job, Running("b", 10))}});
  Tell(20, Ended(Of(owned.job, Running("b", 10)), 20));
  EXPECT_EQ(Due(), "hook job.started a IN_PROGRESS");
  EXPECT_EQ(Drain(), "hook job.started a IN_PROGRESS, hook job.ended j COMPLETED");
}

TEST_F(Webhooks, ARequestEndsWithItsWorker) {
  options.subscribers = {{.url = "hook", .of_start = false, .of_requests = true}};
  Tell(0, Running("w", 0));
  Must(ledger().RecordRequests("uid-w", {{"r", 1000}}));
  Tell(10, Ended(Running("w", 0), 10));
  EXPECT_EQ(Drain(), "hook job.ended r TIMED_OUT, hook job.ended w COMPLETED");
}

}  // namespace
}  // namespace xpuview::ledger
