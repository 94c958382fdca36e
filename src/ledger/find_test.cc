// Finding one job or request, and searching for many.
#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

using Finding = LedgerTest;

PodFact WithJobId(std::string_view id, PodFact pod) {
  pod.labels = Label(kJobIdLabel, id);
  return pod;
}

TEST_F(Finding, TakesEveryKindOfId) {
  PodFact pod = Of(BatchJob("j"), Running("p", 0));
  pod.job.labels = Label(kJobIdLabel, "order");
  Tell(0, pod);
  for (const char* id : {"uid-j", "team/j", "order", "team/order"}) {
    EXPECT_EQ(Get(id).owner.kind, "Job") << id;
    EXPECT_EQ(Get(id).id, id);
  }
  for (const char* id : {"uid-p", "team/p"}) EXPECT_EQ(Get(id).owner.kind, "Pod") << id;
  EXPECT_EQ(Found("j", "team"), "j");
  for (const char* id : {"", "/", "j", "team/", "other/j", "team/uid-j", "%"}) {
    EXPECT_EQ(Found(id), "") << id;
  }
}

TEST_F(Finding, ANamespaceAndASightEachHideTheOthersWhateverTheId) {
  Tell(0, WithJobId("order", Of(BatchJob("j"), Running("p", 0))));
  Must(ledger().RecordRequests("uid-p", {{"request"}}));
  for (const char* id : {"uid-j", "uid-p", "team/j", "team/p", "order", "request"}) {
    EXPECT_EQ(Found(id, "team", Only("team")), id);
    EXPECT_EQ(Found(id, "other"), "");
    EXPECT_EQ(Found(id, "", Only("other")), "");
  }
}

TEST_F(Finding, ANameThatWasUsedAgainIsAmbiguous) {
  PodFact pod = Running("p", 0);
  for (int i = 0; i < 22; ++i) {
    pod.uid = pod.job.owner.uid = std::to_string(i);
    pod.created = i;
    Tell(i, pod);
    if (i == 1) {
      EXPECT_EQ(Found("team/p"), "1, 0");
    }
  }
  const std::vector<JobStatus> found = Must(ledger().Find("team/p", "", {}));
  EXPECT_EQ(found.size(), 20U);
  EXPECT_EQ(found.at(0).id, "21");
}

TEST_F(Finding, WhatIsOutOfSightMakesNothingAmbiguous) {
  Tell(0, WithJobId("order", Running("a", 0)));
  Tell(1, WithJobId("order", In("other", Running("b", 1))));
  EXPECT_EQ(Found("order"), "uid-b, uid-a");
  EXPECT_EQ(Found("order", "", Only("team")), "order");
}

TEST_F(Finding, ALabelOnSomePodsStandsForThoseAlone) {
  Tell(0, Of(BatchJob("j"), Running("a", 0)));
  Tell(Hours(2), Ended(WithJobId("order", Of(BatchJob("j"), Running("b", 0))), Hours(1)));
  EXPECT_EQ(Outcome(Get("order")), "COMPLETED");
  EXPECT_EQ(Get("order").card_hours, 1);
}

class Searching : public LedgerTest {
 protected:
  void SetUp() override {
    PodFact moved = Running("moved", 200, {Named("GPU-ab")});
    moved.cards[0].card.index = 3;
    moved.job.labels = Label("app", "x");
    PodFact far = In("other", Running("far", 300, {Unnamed(1, "H100")}));
    far.node = "n2";
    Tell({.at = 300,
          .pods = {Ended(Running("first", 100, {Named("GPU-ab")}), 200, State::kFailed), moved, far,
                   Running("vague", 300)}});
    Tell(400, Holding(moved, {Named("GPU-cd")}, 400));
  }
  static std::string Names(const JobPage& page) {
    return Each(page.jobs, [](const JobStatus& job) { return job.owner.name; });
  }
  std::string Names(const JobSearch& search) { return Names(Must(ledger().Search(search))); }
};

TEST_F(Searching, EachFilterNarrows) {
  const auto is_h100 = [](std::string_view, std::string_view model) { return model == "H100"; };
  const auto has_app = [](const StringMap& labels) { return labels.Get("app") == "x"; };
  EXPECT_EQ(Names(JobSearch{}), "vague, far, moved, first");
  EXPECT_EQ(Names({.namespaces = {"other"}}), "far");
  EXPECT_EQ(Names({.names = {"first", "far"}}), "far, first");
  EXPECT_EQ(Names({.states = {State::kFailed}}), "first");
  EXPECT_EQ(Names({.states = {State::kInProgress}}), "vague, far, moved");
  EXPECT_EQ(Names({.model = is_h100}), "far");
  EXPECT_EQ(Names({.nodes = {"n2", "n2"}}), "far");
  EXPECT_EQ(Names({.uuids = {"A"}}), "moved, first");
  EXPECT_EQ(Names({.index = 3}), "moved");
  EXPECT_EQ(Names({.since = 150, .until = 250}), "moved, first");
  EXPECT_EQ(Names({.labels = has_app}), "moved");
  EXPECT_EQ(Names({.sight = Only("other")}), "far");
  EXPECT_EQ(Names({.names = {"far"}, .sight = Only("team")}), "");
}

TEST_F(Searching, CardAndTimeMustBeMetByOneHolding) {
  const auto on_card_at = [&](Time at) {
    return Names({.uuids = {"GPU-ab"}, .since = at, .until = at});
  };
  EXPECT_EQ(on_card_at(99), "");
  EXPECT_EQ(on_card_at(199), "first");
  EXPECT_EQ(on_card_at(200), "moved");
  EXPECT_EQ(on_card_at(400), "");
}

TEST_F(Searching, CountsHoldingsThatMayHaveBeenOnTheCard) {
  EXPECT_EQ(Must(ledger().Search({.uuids = {"GPU-ab"}})).unplaced, 1);
  EXPECT_EQ(Must(ledger().Search({.uuids = {"GPU-ab"}, .until = 250})).unplaced, 0);
  EXPECT_EQ(Must(ledger().Search({.uuids = {"GPU-ab"}, .sight = Only("other")})).unplaced, 0);
}

TEST_F(Searching, PagesGiveEachJobOnceThoughNewOnesCome) {
  for (JobSearch search : {JobSearch{}, JobSearch{.nodes = {"n1", "n2"}}}) {
    const std::string all = Names(search);
    search.limit = 1;
    std::vector<std::string> pages;
    do {
      const JobPage page = Must(ledger().Search(search));
      pages.push_back(Names(page));
      search.after = page.next;
      Tell(now + 1, Running(std::to_string(now), now));
    } while (!search.after.empty());
    EXPECT_EQ(Join(pages, ", "), all);
  }
  EXPECT_EQ(KindOfError(ledger().Search({.after = "1.x"})), ErrorKind::kUsage);
}

class Requests : public LedgerTest {
 protected:
  void SetUp() override { Tell(0, worker); }
  void Say(const RequestFact& request, const std::string& worker_uid = "uid-w") {
    Must(ledger().RecordRequests(worker_uid, {request}));
  }
  const PodFact worker = Running("w", 0, {Named("GPU-a")});
};

TEST_F(Requests, NameTheCardsThatTheWorkerHadThenAndAddNoHours) {
  Tell(Hours(1), Holding(worker, {Named("GPU-b")}, Hours(1)));
  Say({"a/b", 1250, 1000, 2000, State::kCompleted});
  const JobStatus request = Get("a/b");
  EXPECT_EQ(Text(request.attempts.at(0).cards), "1 A100 GPU-a");
  EXPECT_EQ(request.delay, 250);
  EXPECT_EQ(request.execution, 750);
  EXPECT_EQ(Ask().total.card_hours, 1);
  EXPECT_EQ(Must(ledger().Search({})).jobs.size(), 1U);
}

TEST_F(Requests, ReportsOfOneAttemptJoinInAnyOrderAndNumber) {
  for (int round = 0; round < 2; ++round) {
    Say({.id = "r", .ended = 2000, .state = State::kFailed, .error = "oom"});
    Say({"r", 1000});
  }
  EXPECT_EQ(Outcome(Get("r")), "FAILED oom");
  EXPECT_EQ(Get("r").execution, 1000);
  EXPECT_EQ(Get("r").all_attempts, 1);
}

TEST_F(Requests, ARetryAddsAnAttemptAndTheLatestCounts) {
  Tell(0, Running("second", 0));
  Say({"r", 3000, {}, 4000, State::kCompleted}, "uid-second");
  Say({"r", 1000, {}, 2000, State::kFailed});
  EXPECT_EQ(Outcome(Get("r")), "COMPLETED");
  EXPECT_EQ(Each(Get("r").attempts, [](const Attempt& a) { return a.pod; }), "w, second");
}

TEST_F(Requests, WithoutStartsAnotherOutcomeIsARetryAndTheSameARepeat) {
  for (const Milliseconds sent : {1000, 5000}) {
    Say({.id = "r", .ended = sent, .state = State::kFailed});
    Say({.id = "r", .ended = sent + 1, .state = State::kCompleted});
    EXPECT_EQ(Outcome(Get("r")), "COMPLETED");
    EXPECT_EQ(Get("r").all_attempts, 2);
  }
}

TEST_F(Requests, IdsAreScopedToTheWorkersNamespace) {
  Tell(0, In("other", Running("theirs", 0)));
  Say({"r", 1000});
  Say({"r", 2000}, "uid-theirs");
  EXPECT_EQ(Found("r"), "other/r, team/r");
  EXPECT_EQ(Get("team/r").attempts.at(0).pod, "w");
  EXPECT_EQ(KindOfError(ledger().RecordRequests("uid-none", {{"r"}})), ErrorKind::kNotFound);
}

TEST_F(Requests, OneWhoseWorkerEndsTimesOutUntilItsOwnEndIsHeard) {
  Say({"r", 1000});
  Tell(10, Ended(worker, 10));
  EXPECT_EQ(Outcome(Get("r")), "TIMED_OUT WorkerEnded (estimated)");
  Say({"r", 1000, {}, 9000, State::kCompleted});
  EXPECT_EQ(Outcome(Get("r")), "COMPLETED");
}

TEST_F(Requests, AreKeptForAWeekOrWhileTheyRun) {
  std::vector<RequestFact> done(501, {"", 1000, {}, 2000, State::kCompleted});
  for (std::size_t i = 0; i < done.size(); ++i) done[i].id = std::to_string(i);
  Must(ledger().RecordRequests("uid-w", done));
  Say({"running", 1000});
  now = Days(7);
  PruneAll();
  EXPECT_EQ(Found("99"), "99");
  ++now;
  PruneAll();
  EXPECT_EQ(Found("0") + Found("99") + Found("500"), "");
  EXPECT_EQ(Found("running"), "running");
}

}  // namespace
}  // namespace xpuview::ledger
