// Pods, their holdings, and the jobs that they make up.
#include <cmath>

#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

using Pods = LedgerTest;

TEST_F(Pods, OneThatEndedBeforeTheFirstLookHasItsOwnTimes) {
  PodFact pod = Ended(Running("p", 100, {Unnamed(2)}), 100 + Hours(3), State::kFailed);
  pod.created = 40;
  pod.started = 130;
  pod.reason = "OOMKilled";
  Tell(Hours(50), pod);
  const JobStatus job = Get("uid-p");
  EXPECT_EQ(Outcome(job), "FAILED OOMKilled");
  EXPECT_EQ(job.card_hours, 6);
  EXPECT_EQ(job.delay, 90'000);
  EXPECT_EQ(job.execution, (Hours(3) - 30) * 1000);
}

TEST_F(Pods, WhatIsLearntLaterFillsInFromTheStart) {
  Tell(0, Running("p", 0, {}));
  now = Hours(1);
  EXPECT_EQ(Get("uid-p").card_hours, std::nullopt);
  Tell(Hours(1), Holding(Running("p", 0), {Unnamed(2, "")}, Hours(1)));
  Tell(Hours(2), Holding(Running("p", 0), {Unnamed(2)}, Hours(2)));
  Tell(Hours(3), Holding(Running("p", 0), {Named("GPU-a"), Unnamed(1)}, Hours(3)));
  EXPECT_EQ(CardsOf("uid-p"), "1 A100 GPU-a, 1 A100");
  EXPECT_EQ(Text(Ask({{{By::kModel}}})), "A100 6");
}

TEST_F(Pods, UnknownReplacesNothing) {
  PodFact pod = Running("p", 0, {Named("GPU-a", 0.5)});
  pod.cards[0].card.driver = "550";
  pod.labels = Label("app", "x");
  pod.restarts = 2;
  Tell(0, pod);
  for (const auto& cards : std::vector<std::vector<HeldCard>>{
           {}, {HeldCard{}}, {Unnamed(0.5, "")}, {Named("GPU-a", {}, "")}, {Unnamed(NAN)}}) {
    Tell(now + Hours(1), PodFact{.uid = "uid-p", .cards = cards, .cards_since = now + Hours(1)});
  }
  const Attempt attempt = Get("uid-p").attempts.at(0);
  EXPECT_EQ(Text(attempt.cards), "0.5 A100 GPU-a");
  EXPECT_EQ(attempt.cards.at(0).card.driver, "550");
  EXPECT_EQ(attempt.labels, pod.labels);
  EXPECT_EQ(attempt.restarts, 2);
  EXPECT_EQ(attempt.state, State::kInProgress);
  EXPECT_EQ(Text(Ask({{{By::kNamespace}, {By::kNode}, {By::kModel}}})), "team/n1/A100 2.5");
}

TEST_F(Pods, NamesWithoutSharesNeitherLoseNorGuessTheAmount) {
  const PodFact pod = Running("p", 0);
  Tell(0, pod);
  Tell(Hours(1), Holding(pod, {Named("GPU-a", {}), Unnamed({})}, Hours(1)));
  EXPECT_EQ(CardsOf("uid-p"), "1 A100");
  Tell(Hours(2), Holding(pod, {Named("GPU-a", {}), Named("GPU-b", {})}, Hours(2)));
  now = Hours(3);
  EXPECT_EQ(Get("uid-p").card_hours, 3);
  Tell(Hours(3), Holding(pod, {Named("GPU-a", {})}, Hours(3)));
  EXPECT_EQ(CardsOf("uid-p"), "1 A100 GPU-a");
}

TEST_F(Pods, AChangeOfShareStartsAnInterval) {
  const PodFact pod = Running("p", 0);
  Tell(0, pod);
  Tell(Hours(2), Holding(pod, {Unnamed(0.25)}, Hours(1)));
  Tell(Hours(6), Ended(Holding(pod, {Unnamed(8)}, Hours(4)), Hours(5)));
  EXPECT_EQ(Get("uid-p").card_hours, 2);
  EXPECT_EQ(Ask({.since = Hours(0.5), .until = Hours(2)}).total.card_hours, 0.75);
}

TEST_F(Pods, AChangeAfterTheEndIsDropped) {
  const PodFact pod = Running("p", 0);
  Tell(0, pod);
  Tell(Hours(2), Holding(pod, {Unnamed(4)}, Hours(2)));
  Tell(Hours(3), Ended(pod, Hours(1)));
  EXPECT_EQ(Ask().total.card_hours, 1);
  EXPECT_EQ(CardsOf("uid-p"), "1 A100");
}

TEST_F(Pods, AnEndBeforeTheStartGivesNoNegativeHours) {
  Tell(200, Ended(Running("p", 100), 90));
  EXPECT_EQ(Get("uid-p").card_hours, 0);
}

TEST_F(Pods, AnOldBatchToldAgainDescribesNothingLater) {
  PodFact old = Of(BatchJob("j"), Running("p", 0, {Named("GPU-a")}));
  old.job.schedule = "old";
  Tell(0, old);
  PodFact pod = old;
  pod.job.schedule = "new";
  Tell(10, Holding(pod, {Unnamed(2)}, 10));
  Tell(20, Holding(pod, {Unnamed(1)}, 20));
  Observe(0, 20);
  Tell(0, old);
  EXPECT_EQ(CardsOf("uid-p"), "1 A100");
  EXPECT_EQ(Get("uid-j").schedule, "new");
}

TEST_F(Pods, LabelsStayAsTheyWereWhileItRan) {
  PodFact pod = Running("p", 0);
  pod.labels = Label("payer", "a\"\\\n");
  Tell(0, pod);
  pod.labels = Label("payer", "b");
  Tell(20, Ended(pod, 10));
  Tell(30, Ended(pod, 10));
  EXPECT_EQ(Get("uid-p").attempts.at(0).labels.Get("payer"), "a\"\\\n");
}

TEST_F(Pods, RelabellingOneThatRunsMovesNoHours) {
  PodFact pod = Of(BatchJob("j"), Running("p", 0));
  pod.labels = Label("team", "red");
  pod.job.labels = Label("payer", "a");
  pod.job.queue = "first";
  Tell(0, pod);
  pod.labels = StringMap({{"team", "blue"}, {"late", "yes"}});
  pod.job.labels = Label("payer", "b");
  pod.job.queue = "second";
  Tell(Hours(1), pod);
  pod.labels = Label("late", "no");
  Tell(Hours(2), pod);
  EXPECT_EQ(
      Text(
          Ask({{{By::kLabel, "team"}, {By::kLabel, "payer"}, {By::kLabel, "late"}, {By::kQueue}}})),
      "red/a/yes/first 2");
}

TEST_F(Pods, OneThatWaitsTakesNewLabels) {
  PodFact waiting = Running("p", 0, {});
  waiting.state = State::kInQueue;
  waiting.scheduled = waiting.started = std::nullopt;
  waiting.labels = Label("team", "red");
  Tell(0, waiting);
  PodFact pod = Running("p", 10);
  pod.labels = Label("team", "blue");
  Tell(10, pod);
  EXPECT_EQ(Get("uid-p").attempts.at(0).labels, pod.labels);
}

TEST_F(Pods, AGuessedStartReplacesNoTrueOne) {
  PodFact pod = Running("p", 0);
  pod.started = 30;
  Tell(30, pod);
  pod.started = 0;
  pod.started_is_guess = true;
  Tell(100, pod);
  EXPECT_EQ(Get("uid-p").delay, 30'000);
}

TEST_F(Pods, ALabelThatIsNoUtf8LeavesItReadable) {
  PodFact pod = Running("p", 0);
  pod.labels = Label("payer", "\xff");
  Tell(0, pod);
  EXPECT_EQ(Found("uid-p"), "uid-p");
}

class VanishedPod : public LedgerTest {
 protected:
  void SetUp() override {
    Tell(0, pod);
    Observe(0, Hours(2));
  }
  void Vanish() {
    Tell({.at = Hours(9), .vanished_pods = {"uid-p"}, .observed = {{Hours(9), Hours(9)}}});
  }
  const PodFact pod = Running("p", 0);
};

TEST_F(VanishedPod, EndsAtItsLastSighting) {
  EXPECT_EQ(Must(ledger().StillOpen()).pod_uids, std::vector<std::string>{"uid-p"});
  Vanish();
  EXPECT_EQ(Outcome(Get("uid-p")), "CANCELLED Vanished (estimated)");
  EXPECT_EQ(Ask().total.card_hours, 2);
  EXPECT_EQ(Ask().total.estimated_hours, 2);
  EXPECT_TRUE(Must(ledger().StillOpen()).pod_uids.empty());
}

TEST_F(VanishedPod, IsCorrectedByItsTrueEnd) {
  Vanish();
  Tell(Hours(10), Ended(pod, Hours(5)));
  EXPECT_EQ(Outcome(Get("uid-p")), "COMPLETED");
  EXPECT_EQ(Ask().total.card_hours, 5);
  EXPECT_EQ(Ask().total.estimated_hours, 0);
}

TEST_F(VanishedPod, RunsOnIfItIsSeenAgain) {
  Vanish();
  Tell(Hours(10), pod);
  EXPECT_EQ(Outcome(Get("uid-p")), "IN_PROGRESS");
  EXPECT_EQ(Get("uid-p").card_hours, 10);
}

TEST_F(VanishedPod, KeepsAShareThatBeganAtItsLastSighting) {
  Tell(Hours(2), Holding(pod, {Unnamed(4)}, Hours(2)));
  Vanish();
  EXPECT_EQ(Ask().total.card_hours, 2);
  Tell(Hours(10), Ended(Holding(pod, {Unnamed(4)}, Hours(10)), Hours(5)));
  EXPECT_EQ(Ask().total.card_hours, 2 + 3 * 4);
}

TEST_F(VanishedPod, IsNotOneThatHadEnded) {
  Tell(Hours(2), Ended(pod, Hours(1)));
  Vanish();
  EXPECT_EQ(Outcome(Get("uid-p")), "COMPLETED");
}

using Jobs = LedgerTest;

PodFact PodOfJob(const std::string& name, Time since) {
  return Of(BatchJob("j"), Running(name, since));
}

TEST_F(Jobs, AFailureThatALaterPodMadeGoodIsARetry) {
  Tell(100, Ended(PodOfJob("a", 0), 100, State::kFailed));
  EXPECT_EQ(Outcome(Get("uid-j")), "FAILED");
  Tell(110, PodOfJob("b", 110));
  EXPECT_EQ(Outcome(Get("uid-j")), "IN_PROGRESS");
  EXPECT_EQ(Get("uid-j").execution, std::nullopt);
  Tell(200, Ended(PodOfJob("b", 110), 200));
  const JobStatus job = Get("uid-j");
  EXPECT_EQ(Outcome(job), "COMPLETED");
  EXPECT_TRUE(job.attempts.at(0).is_replaced);
  EXPECT_FALSE(job.attempts.at(1).is_replaced);
  EXPECT_EQ(Outcome(Get("uid-a")), "FAILED");
}

TEST_F(Jobs, APeerMakesNoFailureGood) {
  Tell(100, Ended(PodOfJob("a", 0), 100, State::kTimedOut));
  Tell(200, Ended(PodOfJob("b", 1), 200));
  EXPECT_EQ(Outcome(Get("uid-j")), "TIMED_OUT");
}

TEST_F(Jobs, TheControllerHasTheLastWord) {
  Tell(0, BatchJob("j", State::kInQueue));
  EXPECT_EQ(Outcome(Get("uid-j")), "IN_QUEUE");
  PodFact pod = Of(BatchJob("j", State::kInProgress), Running("a", 10));
  pod.reason = "OOMKilled";
  Tell(100, Ended(pod, 100, State::kFailed));
  EXPECT_EQ(Outcome(Get("uid-j")), "IN_QUEUE");
  EXPECT_EQ(Must(ledger().StillOpen()).jobs.at(0).owner.name, "j");
  Tell(110, BatchJob("j", State::kFailed));
  Tell(120, BatchJob("j", State::kCancelled));
  EXPECT_EQ(Outcome(Get("uid-j")), "FAILED OOMKilled");
  EXPECT_EQ(Get("uid-j").ended, 100'000);
  EXPECT_TRUE(Must(ledger().StillOpen()).jobs.empty());
}

TEST_F(Jobs, OneThatNeverAskedForCardsIsNotRecorded) {
  Tell(0, BatchJob("j", State::kCompleted));
  EXPECT_EQ(Found("uid-j"), "");
}

TEST_F(Jobs, AnOwnerLearntLaterTakesThePodsAndTheirHours) {
  const JobFact replicas{"team", {"apps/v1", "ReplicaSet", "web-1", "uid-rs"}};
  const JobFact deployment{"team", {"apps/v1", "Deployment", "web", "uid-web"}, true};
  Tell(Hours(1), Ended(Of(replicas, Running("a", 0)), Hours(1)));
  Tell(Hours(1), Of(replicas, Running("b", 0)));
  Tell(Hours(2), Ended(Of(deployment, Running("a", 0)), Hours(1)));
  EXPECT_EQ(Get("uid-rs").card_hours, 2);
  Tell(Hours(2), Of(deployment, Running("b", 0)));
  EXPECT_EQ(Found("uid-rs"), "");
  // Its owners are deleted before it is.
  Tell(Hours(3), Running("b", 0));
  EXPECT_EQ(Text(Ask({{{By::kJob}}})), "team/web 4");
  EXPECT_EQ(Get("uid-web").card_hours, 4);
}

TEST_F(Jobs, OneThatOnlyALabelNamedGainsItsUid) {
  Tell(0, Of({"team", {"batch/v1", "Job", "j"}}, Running("a", 0)));
  Tell(10, PodOfJob("b", 10));
  EXPECT_EQ(Get("uid-j").all_attempts, 2);
}

TEST_F(Jobs, AnOwnerOfPodsInTwoNamespacesIsAJobInEach) {
  Tell(0, PodOfJob("a", 0));
  PodFact other = In("other", PodOfJob("b", 0));
  other.job.queue = "theirs";
  Tell(Hours(1), other);
  const JobStatus job = Must(ledger().Find("uid-j", "", Only("team"))).at(0);
  EXPECT_EQ(job.all_attempts, 1);
  EXPECT_EQ(job.queue, "");
  EXPECT_EQ(Found("uid-j"), "uid-j, uid-j");
  EXPECT_EQ(Get("uid-j", "other").attempts.at(0).pod, "b");
  EXPECT_EQ(Text(Ask({{{By::kJob}}})), "other/j 1, team/j 1");
}

TEST_F(Jobs, AVeryLargeOneShowsItsNewestPodsAndCountsAll) {
  Batch batch{.at = Hours(2)};
  for (Time i = 0; i < 201; ++i) {
    batch.pods.push_back(Ended(PodOfJob(std::to_string(i), i), i + Hours(1)));
  }
  Tell(batch);
  const JobStatus job = Get("uid-j");
  EXPECT_EQ(job.attempts.at(0).pod, "1");
  EXPECT_EQ(job.all_attempts, 201);
  EXPECT_EQ(job.card_hours, 201);
}

class Retention : public LedgerTest {
 protected:
  Retention() { options.retention = Days(10); }
};

TEST_F(Retention, DropsWhatEndedLongAgoAndReportsSaySo) {
  Tell(0, Running("open", 0));
  Tell(Days(1), Ended(Running("old", 0), Days(1)));
  Tell(Days(2), Ended(Running("new", 0), Days(2)));
  now = Days(12);
  PruneAll();
  Tell(now, Ended(Running("old", 0), Days(1)));
  EXPECT_EQ(Found("team/old"), "");
  EXPECT_EQ(Text(Ask({{{By::kJob}}})), "team/new 48, team/open 288");
  EXPECT_EQ(Ask().kept_since, Days(1));
  EXPECT_EQ(Ask({.since = Days(1)}).kept_since, std::nullopt);
}

TEST_F(Retention, KeepsWhatALastingNodeAndTheLastSightingNeed) {
  Tell(0, NodeWith(8));
  Tell(10, NodeWith(7));
  Observe(0, 20);
  now = Days(30);
  PruneAll();
  EXPECT_EQ(Text(Must(ledger().Inventory({.since = 0}))), "7 present 10-, 1 missing 10-");
  EXPECT_EQ(Must(ledger().StillOpen()).observed_until, 20);
}

TEST_F(Retention, AJobKeepsTheHoursOfItsDroppedPodsThroughACorrection) {
  Tell(Days(1), Ended(PodOfJob("old", 0), Days(1)));
  Tell(Days(1), PodOfJob("new", Days(1)));
  Observe(0, Days(12));
  PruneAll();
  Tell({.at = Days(13), .vanished_pods = {"uid-new"}});
  Tell(Days(14), Ended(PodOfJob("new", Days(1)), Days(13)));
  const JobStatus job = Get("uid-j");
  EXPECT_EQ(Outcome(job), "COMPLETED");
  EXPECT_EQ(job.card_hours, 13 * 24);
  EXPECT_EQ(job.all_attempts, 2);
  EXPECT_EQ(job.started, 0);
}

}  // namespace
}  // namespace xpuview::ledger
