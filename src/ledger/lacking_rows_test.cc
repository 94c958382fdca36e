// A query finds no rows after a failure, and in a rehearsal. Every reader must bear that anywhere.
#include "ledger/fault_jobs.h"
#include "ledger/faults.h"
#include "ledger/find.h"
#include "ledger/inventory.h"
#include "ledger/levels.h"
#include "ledger/lookup.h"
#include "ledger/report.h"
#include "ledger/search.h"
#include "ledger/store.h"
#include "ledger/tenures.h"
#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

// Passes queries on, but for a range of them, which find nothing.
class Forgetful final : public sql::Connection {
 public:
  Forgetful(sql::Connection& real, int first, int last) : real_(real), first_(first), last_(last) {}

  int queries() const { return queries_; }

  void Begin() override {}
  Status End() override { return TakeOutcome(); }
  void AbortAsDamaged() override { Abort({.message = "damaged"}); }
  void Define(std::string_view /*text*/) override {}
  void LockSchema() override {}

 private:
  struct Opener : sql::Connection {
    using sql::Connection::Start;
  };

  sql::Statement* Start(std::string_view text) override {
    ++queries_;
    return queries_ >= first_ && queries_ <= last_ ? nullptr : (real_.*&Opener::Start)(text);
  }
  std::string_view ColumnsQuery() const override { return ""; }

  sql::Connection& real_;
  const int first_;
  const int last_;
  int queries_ = 0;
};

class LackingRows : public LedgerTest {
 protected:
  void SetUp() override {
    const PodFact open = Of(BatchJob("job"), Running("open", 0, {Named("GPU-a", 0.5)}));
    Tell({.at = 10,
          .nodes = {NodeWith(2, {"GPU-a", "GPU-b"})},
          .groups = {{"n1", "uid-n1", 0, "blue"}},
          .pods = {open, Ended(Running("over", 0), 5)}});
    Tell(20, Holding(open, {Named("GPU-b", 0.5)}, 20));
    Tell({.at = 100,
          .usage = {{.pod_uid = "uid-open",
                     .at = 100,
                     .seconds = 60,
                     .cards = {{.uuid = "GPU-b", .busy = 1}}}}});
    Observe(0, 100);
    Must(ledger().RecordRequests("uid-open", {{"request", 30'000}}));
    const Fault sign{.node = "n1",
                     .card = {"nvidia", "GPU-b"},
                     .kind = "xid",
                     .code = "79",
                     .witnesses = {{.source = "nvml", .first = 50, .last = 50}}};
    Must(ledger().RecordFaults({{sign}, Telling::kEvent}));
  }

  // `question` gives the size of its answer, which must be some while no row is lacking.
  void AskWithEachLack(const std::function<std::size_t(const Scope&)>& question) {
    Must(ledger().store().Read([&](sql::Connection& db) {
      Forgetful whole(db, 0, 0);
      EXPECT_GT(question({whole, 0, now}), 0);
      EXPECT_TRUE(whole.End());
      for (int first = 1; first <= whole.queries(); ++first) {
        for (const int last : {first, whole.queries()}) {
          Forgetful lacking(db, first, last);
          question({lacking, 0, now});
        }
      }
    }));
  }
};

TEST_F(LackingRows, EndNoStatusOrSearch) {
  for (const char* id : {"uid-job", "uid-open", "team/over", "request"}) {
    AskWithEachLack([&](const Scope& scope) {
      const std::vector<JobStatus> found = FindById(scope, id, "", {});
      return found.empty() ? 0 : ListTenuresOfJob(scope, found[0]).items.size();
    });
  }
  AskWithEachLack([](const Scope& scope) {
    const JobPage page = SearchJobs(scope, {.names = {"job"}});
    return page.jobs.empty() ? 0 : page.jobs[0].faults.size();
  });
  AskWithEachLack([](const Scope& scope) {
    JobSearch search;
    search.uuids = {"GPU-b"};
    search.groups = {"blue"};
    return SearchJobs(scope, search).jobs.size();
  });
  AskWithEachLack([](const Scope& scope) { return FindMentions(scope, "o", {}, 5).size(); });
}

TEST_F(LackingRows, EndNoReportOrList) {
  for (const By by : {By::kJob, By::kQueue, By::kGroup}) {
    AskWithEachLack([&](const Scope& scope) {
      ReportQuestion question{{{by}}};
      question.until = 90;
      return CompileReport(scope, question).rows.size();
    });
  }
  AskWithEachLack([](const Scope& scope) {
    return MeasureLevels(scope, {0, 10, 5, {"blue"}}).size();
  });
  AskWithEachLack([](const Scope& scope) { return ListCards(scope, {}).size(); });
  AskWithEachLack(
      [](const Scope& scope) { return ListTenuresOnNode(scope, "n1", {}, {}, 9).items.size(); });
  AskWithEachLack([](const Scope& scope) {
    const std::vector<Fault> faults = SearchFaults(scope, {});
    return faults.empty() ? 0 : JobsDuring(scope, faults[0]).size();
  });
}

TEST_F(LackingRows, AreNotLackingInAPageOfJobsWithFaults) {
  const JobPage page = Must(ledger().Search({.names = {"job"}}));
  EXPECT_EQ(page.jobs.at(0).faults.at(0).fault.witnesses.size(), 1);
}

}  // namespace
}  // namespace xpuview::ledger
