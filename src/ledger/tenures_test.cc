#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

using Holdings = LedgerTest;

// Such as `p 0.5 GPU-a 0-10 shared`.
std::string TextOf(const Tenures& tenures) {
  return Each(tenures.items, [](const Tenure& held) {
    return fmt::format("{} {} {} {}-{} {}", held.pod, Text(held.share), held.card.uuid, held.since,
                       held.until ? std::to_string(*held.until) : "",
                       !held.is_shared   ? "?"
                       : *held.is_shared ? "shared"
                                         : "alone");
  });
}

TEST_F(Holdings, ACardIsSharedOnlyWhileAnotherPodHasIt) {
  Tell({.at = 50,
        .pods = {Ended(Running("a", 0, {Named("GPU-a", 0.5)}), 10),
                 Ended(Running("b", 10, {Named("GPU-a", 0.5)}), 30),
                 In("other", Running("c", 20, {Named("GPU-a", 0.25)})),
                 Running("d", 25, {Named("GPU-b", 0.5)})},
        .observed = {{5, 50}}});
  const Tenures all = Must(ledger().TenuresOnNode("n1", 0, 40, Only("team")));
  EXPECT_EQ(TextOf(all),
            "a 0.5 GPU-a 0-10 alone, b 0.5 GPU-a 10-30 shared,  0.25 GPU-a 20- shared, "
            "d 0.5 GPU-b 25- alone");
  EXPECT_EQ(all.items[2].namespace_name + all.items[2].pod_uid, "");
  EXPECT_EQ(all.observed, (std::vector<std::pair<Time, Time>>{{5, 40}}));
  EXPECT_EQ(TextOf(Must(ledger().TenuresOfJob("team/b", "", {}))), "b 0.5 GPU-a 10-30 shared");
  EXPECT_EQ(TextOf(Must(ledger().TenuresOfJob("uid-a", "", {}))), "a 0.5 GPU-a 0-10 alone");
  const JobTenures hidden = Must(ledger().TenuresOfJob("uid-c", "", Only("team")));
  EXPECT_TRUE(hidden.found.empty() && hidden.items.empty());
}

TEST_F(Holdings, SharingIsUnknownBesideAnUnnamedCardOrInAListCutShort) {
  Tell({.at = 50,
        .pods = {Ended(Running("a", 0, {Named("GPU-a", 0.5)}), 10),
                 Ended(Running("b", 1, {Unnamed(0.25)}), 9),
                 Running("c", 20, {Named("GPU-a", 0.5)}), Running("d", 21, {Named("GPU-b")})}});
  EXPECT_EQ(TextOf(Must(ledger().TenuresOnNode("n1", 0, 15, {}))),
            "a 0.5 GPU-a 0-10 ?, b 0.25  1-9 ?");
  const Tenures newest = Must(ledger().TenuresOnNode("n1", 0, 50, {}, 2));
  EXPECT_TRUE(newest.is_cut);
  EXPECT_EQ(TextOf(newest), "c 0.5 GPU-a 20- ?, d 1 GPU-b 21- alone");
}

TEST_F(Holdings, AJobHasEachIntervalAndARequestItsOwnTime) {
  const PodFact pod = Running("p", 0, {Named("GPU-a", 0.5)});
  Tell(0, pod);
  Tell(20, Holding(pod, {Named("GPU-a", 0.25)}, 20));
  EXPECT_EQ(TextOf(Must(ledger().TenuresOfJob("uid-p", "", {}))),
            "p 0.5 GPU-a 0-20 alone, p 0.25 GPU-a 20- alone");
  Must(ledger().RecordRequests(
      "uid-p", {{.id = "r", .started = 5000, .ended = 7500, .state = State::kCompleted}}));
  EXPECT_EQ(TextOf(Must(ledger().TenuresOfJob("r", "", {}))), "p 0.5 GPU-a 5-8 alone");
}

}  // namespace
}  // namespace xpuview::ledger
