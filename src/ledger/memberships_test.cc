#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

class Groups : public LedgerTest {
 protected:
  void SetUp() override {
    Tell({.nodes = {NodeWith(8)}, .groups = {{"n1", "uid-n1", 0, "a"}}});
    Tell(0, Running("p", 0, {Unnamed(2)}));
  }
  void Move(Time at, const std::string& group, std::optional<Time> sighted = std::nullopt) {
    Tell({.at = at, .groups = {{"n1", "uid-n1", 0, group, sighted}}});
  }
  std::string ByGroup() { return Text(Ask({{{By::kGroup}}})); }
  std::string JobsIn(const std::string& group, std::optional<Time> since = std::nullopt) {
    return Each(Must(ledger().Search({.since = since, .groups = {group}})).jobs,
                [](const JobStatus& job) { return job.owner.name; });
  }
  // Such as `2/8, ?`: held and total, for each two hours.
  std::string LevelsOf(std::size_t points, std::vector<std::string> groups = {}) {
    return Each(Must(ledger().Levels({0, Hours(2), points, std::move(groups)})),
                [](const std::optional<Level>& level) {
                  if (!level) return std::string("?");
                  return (level->held_is_bound ? ">=" : "") + Text(level->held) + '/' +
                         Text(level->total);
                });
  }
};

TEST_F(Groups, HoursAndCapacityCountForTheGroupOfTheirTime) {
  Move(Hours(1), "b");
  Move(Hours(4), "a");
  Observe(0, Hours(6));
  const Report report = Ask({{{By::kGroup}}});
  EXPECT_EQ(Text(report), "a 6, b 6");
  EXPECT_EQ(Text(*report.rows[1].capacity),
            "24 = 6 held + 18 unheld + 0 unavailable + 0 unobserved");
  EXPECT_EQ(Text(report.capacity), Text(Ask().capacity));
  const Report part = Ask({.keys = {{By::kNode}}, .since = Hours(3), .groups = {"b"}});
  EXPECT_EQ(Text(part), "n1 2");
  EXPECT_EQ(part.capacity.capacity, 8);
}

TEST_F(Groups, UseIsDividedAtTheMove) {
  Tell({.at = Hours(2),
        .usage = {{"uid-p", Hours(1), Hours(1), 1.0}, {"uid-p", Hours(2), Hours(1), 0.25}}});
  Tell(Hours(2), Ended(Running("p", 0, {Unnamed(2)}), Hours(2)));
  Move(Hours(1), "b");
  const Report report = Ask({{{By::kGroup}}});
  EXPECT_EQ(report.rows.at(0).busy_hours, 2);
  EXPECT_EQ(report.rows.at(1).busy_hours, 0.5);
}

TEST_F(Groups, AMoveThatNobodySawLeavesAGapAndStayingDoesNot) {
  Move(Hours(3), "a", Hours(1));
  Move(Hours(7), "b", Hours(4));
  now = Hours(8);
  EXPECT_EQ(ByGroup(), " 6, a 8, b 2");
  const GroupRecord record = Must(ledger().Groups());
  EXPECT_EQ(record.names.size(), 2);
  EXPECT_EQ(record.ungrouped_until, Hours(7));
}

TEST_F(Groups, WhileItIsUnknownTheGapGrowsAndOnlyTheSameGroupClosesIt) {
  Move(Hours(2), "", Hours(1));
  now = Hours(3);
  EXPECT_EQ(ByGroup(), " 4, a 2");
  EXPECT_EQ(Ask({.groups = {"a"}}).ungrouped->card_hours, 4);
  Move(Hours(4), "a");
  Move(Hours(5), "");
  Move(Hours(6), "b");
  now = Hours(7);
  EXPECT_EQ(ByGroup(), " 2, a 10, b 2");
  EXPECT_EQ(Ask({{{By::kGroup}}}).presumed_hours, 0);
}

TEST_F(Groups, BatchesThatAreToldAgainChangeNothing) {
  Move(Hours(1), "b");
  Move(Hours(2), "c");
  Move(Hours(2), "d");
  Move(Hours(1), "b");
  now = Hours(3);
  EXPECT_EQ(ByGroup(), "a 2, b 2, d 2");
}

TEST_F(Groups, ANodeOfTheSameNameHasItsOwnGroupFromItsCreation) {
  Tell({.at = Hours(1), .gone_members = {"n1"}});
  EXPECT_TRUE(Must(ledger().StillOpen()).members.empty());
  Tell({.at = Hours(5), .groups = {{"n1", "another", Hours(3), "b", Hours(2)}}});
  const Report report = Ask({{{By::kGroup}}});
  EXPECT_EQ(Text(report), "a 6, b 4");
  EXPECT_EQ(report.presumed_hours, 4);
}

TEST_F(Groups, AJobIsOfEachGroupThatItHeldCardsIn) {
  Tell(Hours(1), Ended(Running("early", 0), Hours(1)));
  Move(Hours(1), "b");
  Tell(Hours(2), Running("late", Hours(2)));
  EXPECT_EQ(JobsIn("a"), "early, p");
  EXPECT_EQ(JobsIn("b"), "late, p");
  EXPECT_EQ(JobsIn("a", Hours(1)), "");
  EXPECT_EQ(Get("uid-early").attempts[0].group + Get("uid-p").attempts[0].group, "ab");
}

TEST_F(Groups, TheSameHoldsAmongTooManyJobsToSort) {
  Batch many{.at = Hours(1)};
  for (int i = 0; i < 4001; ++i) many.pods.push_back(Ended(Running(std::to_string(i), 1), 2));
  Tell(many);
  Move(Hours(1), "b");
  Tell(Hours(2), Running("late", Hours(2)));
  EXPECT_EQ(Must(ledger().Search({.limit = 1, .groups = {"a"}})).jobs.at(0).owner.name, "4000");
}

TEST_F(Groups, CardsAndDeletionsAreOfTheGroupThen) {
  Must(ledger().RecordDeletions("n1", {.order = "1", .items = {{.name = "old", .at = 5}}}));
  Move(Hours(1), "b");
  EXPECT_EQ(Must(ledger().Deletions({.groups = {"a"}})).size(), 1);
  EXPECT_EQ(Must(ledger().Deletions({.groups = {"b"}})).size(), 0);
  EXPECT_EQ(Text(Must(ledger().Inventory({.groups = {"a"}}))), "");
  EXPECT_EQ(Text(Must(ledger().Inventory({.groups = {"b"}}))), "8 present 0-");
  EXPECT_EQ(Text(Must(ledger().Inventory({.since = 0, .groups = {"a"}}))), "8 present 0-");
}

TEST_F(Groups, AGroupIsKeptForAsLongAsAPodOfItsTime) {
  Move(Hours(1), "b");
  now = Days(500);
  PruneAll();
  EXPECT_EQ(Ask({.groups = {"a"}}).total.card_hours, 2);
  Tell({.at = now, .gone_nodes = {"n1"}, .gone_members = {"n1"}, .vanished_pods = {"uid-p"}});
  now = Days(1000);
  PruneAll();
  EXPECT_TRUE(Must(ledger().Groups()).names.empty());
}

TEST_F(Groups, LevelsAreMeansOfWhatWasObservedAndCounted) {
  Move(Hours(1), "b");
  Tell(Hours(3), Ended(Running("q", Hours(2), {Unnamed(4)}), Hours(3)));
  Tell(Hours(7), Ended(Running("uncounted", Hours(6), {Unnamed(std::nullopt)}), Hours(7)));
  Observe(0, Hours(4.5));
  Observe(Hours(6), Hours(9));
  EXPECT_EQ(LevelsOf(6), "2/8, 4/8, ?, >=2/8, 2/8, ?");
  EXPECT_EQ(LevelsOf(2, {"a"}), "1/4, 0/0");
  Move(Hours(9), "a", Hours(3));
  EXPECT_EQ(LevelsOf(2, {"b"}), "1/4, ?");
}

TEST_F(Groups, TheNewestLevelDoesNotWaitForTheRecordToCatchUp) {
  Observe(0, Hours(2) - 1);
  const auto watched_until = [&] {
    return Must(ledger().TenuresOnNode("n1", 0, now, {})).observed.back().second;
  };
  for (now = Hours(2) + 1; now < Hours(2) + kUsualLag; ++now) {
    EXPECT_EQ(LevelsOf(2), "2/8, 2/8");
    EXPECT_EQ(watched_until(), now);
  }
  EXPECT_EQ(LevelsOf(2), "2/8, ?");
  EXPECT_EQ(watched_until(), Hours(2) - 1);
}

TEST_F(LedgerTest, AViolationIsAnnouncedOnceUntilItEnds) {
  options.subscribers = {{.url = "all", .of_violations = true},
                         {.url = "tenant", .namespaces = {"other"}, .of_violations = true},
                         {.url = "jobs"}};
  const ViolationNews news{{{"key", "too long"}}, {}, [](std::size_t, const auto& namespaces) {
                             return std::string(namespaces.empty() ? "body" : "");
                           }};
  Must(ledger().RecordViolations(news));
  Must(ledger().RecordViolations(news));
  EXPECT_EQ(Due(), "all violation.opened body");
  Must(ledger().RecordViolations({.ended = {"key"}}));
  EXPECT_TRUE(Must(ledger().OpenViolations()).empty());
  Must(ledger().RecordViolations(news));
  EXPECT_EQ(Due(), "all violation.opened body, all violation.opened body");
  now = Days(500);
  PruneAll();
  EXPECT_EQ(Must(ledger().OpenViolations()).size(), 1);
}

}  // namespace
}  // namespace xpuview::ledger
