// Reports, meters, and the nodes' cards that make up capacity.
#include <cmath>

#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

using Reports = LedgerTest;

TEST_F(Reports, GroupByAnyKeysAndAPodsLabelGoesBeforeItsJobs) {
  PodFact a = Of(BatchJob("j"), Running("a", 0));
  a.job.labels = Label("payer", "job");
  a.job.queue = "q";
  PodFact b = Of(a.job, Running("b", 0, {Unnamed(2), Unnamed(0.5, "H100")}));
  b.labels = Label("payer", "pod");
  Tell({.at = Hours(1), .pods = {a, b, In("other", Running("c", 0, {Unnamed(8)}))}});
  EXPECT_EQ(Text(Ask({{{By::kLabel, "payer"}}})), " 8, job 1, pod 2.5");
  EXPECT_EQ(Text(Ask({{{By::kQueue}, {By::kModel}}})), "/A100 8, q/A100 3, q/H100 0.5");
  EXPECT_EQ(Text(Ask({.keys = {{By::kJob}}, .namespaces = {"team"}})), "team/j 3.5");
  EXPECT_EQ(Text(Ask({.keys = {{By::kJob}}, .nodes = {"n2"}})), "");
}

TEST_F(Reports, LabelsAndQueuesThatAreLearntLaterCountForPodsThatHaveEnded) {
  const PodFact a = Of(BatchJob("j"), Running("a", 0));
  PodFact b = Of(a.job, Running("b", 0, {Unnamed(2)}));
  Tell({.at = Hours(1), .pods = {Ended(a, Hours(1)), b}});
  const ReportQuestion question{{{By::kQueue}, {By::kLabel, "payer"}}};
  EXPECT_EQ(Text(Ask(question)), "/ 3");
  b.job.queue = "q";
  Tell(Hours(1), b.job);
  EXPECT_EQ(Text(Ask(question)), "q/ 3");
  b.job.labels = Label("payer", "job");
  Tell(Hours(1), b);
  EXPECT_EQ(Text(Ask(question)), "q/job 3");
  b.labels = Label("payer", "pod");
  Tell(Hours(1), b);
  EXPECT_EQ(Text(Ask(question)), "q/job 1, q/pod 2");
}

TEST_F(Reports, APodThatMovesToItsTrueJobTakesThatJobsLabels) {
  const PodFact pod = Ended(Running("a", 0), Hours(1));
  Tell(Hours(1), pod);
  JobFact job = BatchJob("j");
  job.labels = Label("payer", "job");
  Tell(Hours(2), Of(job, pod));
  EXPECT_EQ(Text(Ask({{{By::kLabel, "payer"}}})), "job 1");
}

TEST_F(Reports, GroupByLabelsThatRepeatANameOrLookLikeTheMarkForOne) {
  Batch batch{.at = Hours(1)};
  for (const char* name : {"a", "b", "c"}) {
    batch.pods.push_back(Running(name, 0));
    batch.pods.back().labels = Label("app", *name == 'c' ? "?" : name);
  }
  Tell(batch);
  EXPECT_EQ(Text(Ask({{{By::kLabel, "app"}}})), "? 1, a 1, b 1");
}

TEST_F(Reports, APodThatOutlivesTheRetentionKeepsItsLabels) {
  options.retention = Days(2);
  PodFact pod = Running("a", 0);
  pod.labels = Label("payer", "pod");
  Tell(0, pod);
  now = Days(10);
  PruneAll();
  EXPECT_EQ(Text(Ask({{{By::kLabel, "payer"}}})), "pod 240");
}

TEST_F(Reports, ATenantSeesItsOwnRowsAndTheClustersTotals) {
  Tell({.nodes = {NodeWith(4)}, .pods = {Running("a", 0), In("other", Running("b", 0))}});
  Observe(0, Hours(1));
  const Report report = Ask({.keys = {{By::kNode}}, .sight = Only("team")});
  EXPECT_EQ(Text(report), "n1 1");
  EXPECT_FALSE(report.rows.at(0).capacity);
  EXPECT_EQ(Text(report.capacity), "4 = 2 held + 2 unheld + 0 unavailable + 0 unobserved");
}

TEST_F(Reports, EachHourHasThePriceOfItsTimeOrIsUnpriced) {
  Tell(Hours(4), Running("p", 0, {Unnamed(2), Unnamed(1, "H100")}));
  const Report report =
      Ask({.keys = {{By::kModel}}, .rates = [](std::string_view, std::string_view model) {
             return model == "A100" ? std::vector<Rate>{{Hours(1), 10}, {Hours(3), 1}}
                                    : std::vector<Rate>{};
           }});
  EXPECT_EQ(report.rows.at(0).cost, 2 * (2 * 10 + 1));
  EXPECT_EQ(report.rows.at(0).unpriced_hours, 2);
  EXPECT_EQ(report.rows.at(1).cost, std::nullopt);
  EXPECT_EQ(report.total.unpriced_hours, 6);
}

TEST_F(Reports, HoursAfterTheLastObservationAreEstimatedAndNoneAreInTheFuture) {
  Tell(0, Running("p", 0));
  Observe(0, Hours(1));
  now = Hours(3);
  const Report report = Ask({.until = Hours(9)});
  EXPECT_EQ(report.until, Hours(3));
  EXPECT_EQ(report.total.card_hours, 3);
  EXPECT_EQ(report.total.estimated_hours, 2);
}

TEST_F(Reports, AnUnknownShareIsNeitherZeroNorLeavesCardsUnheld) {
  Tell({.nodes = {NodeWith(4)}, .pods = {Running("p", 0, {Unnamed({}), Unnamed({}, "H100")})}});
  Observe(0, Hours(1));
  EXPECT_EQ(Ask().total.uncounted_pod_hours, 1);
  EXPECT_EQ(Text(Ask().capacity), "4 = 0 held + 0 unheld + 0 unavailable + 4 unobserved");
}

TEST_F(Reports, AHoldingOfNoKnownModelIsStillOnItsNodesCards) {
  Tell({.nodes = {NodeWith(4)}, .pods = {Running("p", 0, {Unnamed(1, "")})}});
  Observe(0, Hours(1));
  EXPECT_EQ(Text(Ask().capacity), "4 = 1 held + 3 unheld + 0 unavailable + 0 unobserved");
}

TEST_F(Reports, FindHoldingsOfEveryLength) {
  for (const Time length : {Days(1), Days(1) + 1, Days(8), Days(64), Days(64) + 1, Days(300)}) {
    Tell(Days(300), Ended(Running(std::to_string(length), 0), length));
  }
  EXPECT_EQ(Ask({.until = Hours(1)}).total.card_hours, 6);
}

class Meters : public LedgerTest {
 protected:
  void SetUp() override { Tell(0, pod); }
  void Measure(Time since, Time until, std::optional<double> busy,
               std::vector<UsageFact::OnCard> cards = {}) {
    Tell({.at = until, .usage = {{"uid-p", until, until - since, busy, std::move(cards)}}});
  }
  std::string Busy(Time since = 0, Time until = 0) {
    const ReportRow total = Ask({.since = since, .until = until}).total;
    return Text(total.busy_hours) + " of " + Text(total.measured_hours);
  }
  const PodFact pod = Running("p", 0, {Named("GPU-a"), Named("GPU-b")});
};

TEST_F(Meters, WhatWasNotMeasuredIsNotIdle) {
  Measure(0, Hours(1), std::nullopt);
  Measure(Hours(1), Hours(2), NAN);
  Measure(Hours(2), Hours(3), -1, {{"GPU-a", {}, -1, -1}});
  EXPECT_EQ(Busy(), "? of 0");
  EXPECT_EQ(Get("uid-p").attempts.at(0).cards.at(0).mean_busy, std::nullopt);
  EXPECT_EQ(Get("uid-p").attempts.at(0).cards.at(0).peak_memory_bytes, std::nullopt);
  Measure(Hours(3), Hours(4), 0);
  EXPECT_EQ(Busy(), "0 of 2");
}

TEST_F(Meters, KeepEachHourAcrossDaysAndThePodsEnd) {
  Measure(0, Hours(1), 1);
  Measure(Hours(23), Hours(25), 0.5);
  Measure(Hours(23), Hours(25), 0.5);
  Measure(Hours(50), Hours(52), 0.25);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Busy(0, Hours(51)), "4.5 of 8");
    EXPECT_EQ(Busy(Hours(1), Hours(23)), "? of 0");
    EXPECT_EQ(Busy(Hours(23.5), Hours(49)), "1.5 of 3");
    Tell(Hours(52), Ended(pod, Hours(51)));
  }
  EXPECT_EQ(Busy(), "4.5 of 8");
}

TEST_F(Meters, WeighUseByTheShareOfItsTime) {
  Measure(0, Hours(0.5), 1);
  Tell(Hours(0.5), Holding(pod, {Unnamed(8)}, Hours(0.5)));
  Measure(Hours(0.5), Hours(1), 0);
  EXPECT_EQ(Busy(), "1 of 5");
}

TEST_F(Meters, EachCardHasItsOwnMeanAndPeak) {
  Measure(0, 30, {}, {{"GPU-a", {}, 1, 900, /*busy_is_shared=*/true}});
  Measure(30, 120, {}, {{"GPU-a", {}, 0, 100}});
  Tell(130, Ended(pod, 130));
  const std::vector<UsedCard> cards = Get("uid-p").attempts.at(0).cards;
  EXPECT_EQ(cards.at(0).mean_busy, 0.25);
  EXPECT_EQ(cards.at(0).peak_memory_bytes, 900);
  EXPECT_TRUE(cards.at(0).busy_is_shared);
  EXPECT_EQ(cards.at(1).mean_busy, std::nullopt);
}

class NodeCardsOverTime : public LedgerTest {
 protected:
  std::string Lasting() { return Text(Must(ledger().Inventory({}))); }
  std::string Missing() { return Text(Must(ledger().MissingCards())); }
  std::string Past(const std::string& uuid) {
    return Text(Must(ledger().Inventory({.uuids = {uuid}, .since = 0})));
  }
};

TEST_F(NodeCardsOverTime, EightDoNotQuietlyBecomeSeven) {
  Tell(0, NodeWith(8));
  Tell(Hours(1), NodeWith(7));
  Observe(0, Hours(2));
  EXPECT_EQ(Missing(), "1 missing 3600-");
  EXPECT_EQ(Text(Ask().capacity), "16 = 0 held + 15 unheld + 1 unavailable + 0 unobserved");
  Tell(Hours(2), NodeFact{"n1", "uid-n1"});
  EXPECT_EQ(Missing(), "8 missing 7200-");
}

TEST_F(NodeCardsOverTime, ANamedOneIsMissingUntilItReturns) {
  Tell(0, NodeWith(2, {"GPU-a", "GPU-b"}));
  Tell(10, NodeWith(1, {"GPU-a"}));
  EXPECT_EQ(Missing(), "GPU-b missing 10-");
  Tell(20, NodeWith(2, {"GPU-a", "GPU-b"}));
  EXPECT_EQ(Past("b"), "GPU-b present 0-10, GPU-b missing 10-20, GPU-b present 20-");
}

TEST_F(NodeCardsOverTime, ASilentExporterLosesNone) {
  Tell(0, NodeWith(2, {"GPU-a", "GPU-b"}));
  Tell(10, NodeWith(2));
  EXPECT_EQ(Lasting(), "GPU-a present 0-, GPU-b present 0-");
}

TEST_F(NodeCardsOverTime, AFallInAnEstimateLosesNone) {
  Tell(0, NodeWith(8));
  NodeFact guess = NodeWith(6);
  guess.is_estimate = true;
  Tell(10, guess);
  EXPECT_EQ(Missing(), "");
  Tell(20, NodeWith(7));
  EXPECT_EQ(Missing(), "1 missing 20-");
}

TEST_F(NodeCardsOverTime, AReplacedOneIsGone) {
  Tell(0, NodeWith(2, {"GPU-a", "GPU-b"}));
  Tell(10, NodeWith(2, {"GPU-a", "GPU-c"}));
  EXPECT_EQ(Lasting(), "GPU-a present 0-, GPU-c present 10-");
  EXPECT_EQ(Past("b"), "GPU-b present 0-10, GPU-b gone 10-10");
}

TEST_F(NodeCardsOverTime, ARetiredOneIsNoLongerExpectedOrCounted) {
  Tell(0, NodeWith(3, {"GPU-a", "GPU-b1", "GPU-b2"}));
  Tell(Hours(1), NodeWith(1, {"GPU-a"}));
  EXPECT_EQ(KindOfError(ledger().Retire("n1", "a", "me")), ErrorKind::kNotFound);
  EXPECT_EQ(KindOfError(ledger().Retire("n2", "", "me")), ErrorKind::kNotFound);
  EXPECT_EQ(KindOfError(ledger().Retire("n1", "b", "me")), ErrorKind::kAmbiguous);
  EXPECT_EQ(Text(Must(ledger().Retire("n1", "b1", "me"))), "GPU-b1 retired 3600-");
  Tell(Hours(2), NodeWith(1, {"GPU-a"}));
  Observe(0, Hours(2));
  EXPECT_EQ(Missing(), "GPU-b2 missing 3600-");
  EXPECT_EQ(Must(ledger().Inventory({.uuids = {"b1"}})).at(0).retired_by, "me");
  EXPECT_EQ(Text(Ask().capacity), "5 = 0 held + 4 unheld + 1 unavailable + 0 unobserved");
}

TEST_F(NodeCardsOverTime, AnotherNodeOfTheSameNameLacksNothing) {
  Tell(0, NodeWith(8));
  NodeFact next = NodeWith(2);
  next.uid = "uid-next";
  next.created = Hours(1);
  Tell({.at = Hours(2), .nodes = {next}, .gone_nodes = {"n1"}});
  EXPECT_EQ(Lasting(), "2 present 7200-");
  EXPECT_EQ(Ask().capacity.capacity, 8 + 2);
}

TEST_F(NodeCardsOverTime, ANodeCountsFromItsCreationToItsLastSighting) {
  Tell(Hours(1), NodeWith(2));
  Observe(Hours(1), Hours(3));
  Tell({.at = Hours(9), .vanished_nodes = {"n1"}});
  EXPECT_EQ(Text(Ask().capacity), "6 = 0 held + 4 unheld + 0 unavailable + 2 unobserved");
  EXPECT_EQ(Lasting(), "");
  EXPECT_TRUE(Must(ledger().StillOpen()).nodes.empty());
}

TEST_F(NodeCardsOverTime, ANodeCanVanishInTheSecondOfItsLastChange) {
  Tell(Hours(1), NodeWith(2));
  Tell({.at = Hours(1), .vanished_nodes = {"n1"}});
  EXPECT_EQ(Lasting(), "");
}

TEST_F(NodeCardsOverTime, AModelThatIsLearntLateOrForgottenAppliesThroughout) {
  NodeFact vague = NodeWith(2);
  vague.stocks[0].model = "";
  Tell(0, vague);
  Tell(Hours(1), NodeWith(2));
  Tell(Hours(2), vague);
  now = Hours(3);
  const Report report = Ask({{{By::kModel}}});
  EXPECT_EQ(Text(report), "A100 0");
  EXPECT_EQ(report.rows.at(0).capacity.value().capacity, 6);
}

}  // namespace
}  // namespace xpuview::ledger
