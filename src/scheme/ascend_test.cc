#include <gtest/gtest.h>

#include "support/node_builder.h"

namespace xpuview::scheme {
namespace {

TEST(Ascend, WholeChipsTakeTheirModelFromTheLabel) {
  NodeBuilder node({{"node.kubernetes.io/npu.chip.name", "910B3"}});
  const Account account =
      node.Offer("huawei.com/Ascend910", 8, 1).Hold("huawei.com/Ascend910", 2).Count();
  EXPECT_EQ(SumsOf(account), (Sums{8, 2, 5, 1}));
  EXPECT_EQ(account.pools.at(0).Models(), std::vector<std::string>{"Ascend 910B3"});
}

TEST(Ascend, VnpusAreFoldedIntoChipsWithOrWithoutThePrefix) {
  for (const char* vnpu : {"huawei.com/Ascend310P-2c", "Ascend310P-2c"}) {
    NodeBuilder node;
    EXPECT_EQ(SumsOf(node.Offer("huawei.com/Ascend310P", 3).Offer(vnpu, 4).Hold(vnpu, 1).Count()),
              (Sums{4, 0.25, 3, 0}));
  }
}

TEST(Ascend, BothSpellingsAreTheSameVnpus) {
  NodeBuilder node;
  node.Offer("huawei.com/Ascend310P-4c", 4).Offer("Ascend310P-4c", 4);
  EXPECT_EQ(SumsOf(node.Hold("Ascend310P-4c", 1).Hold("huawei.com/Ascend310P-4c", 1).Count()),
            (Sums{2, 1, 0, 0}));
}

TEST(Ascend, VnpusOfSeveralSizesShareAChip) {
  NodeBuilder node;
  const Account account = node.Offer("huawei.com/Ascend310P-4c.3cpu", 1)
                              .Offer("huawei.com/Ascend310P-2c.1cpu", 2)
                              .Count();
  EXPECT_EQ(SumsOf(account), (Sums{1, 0, 1, 0}));
  EXPECT_TRUE(account.pools.at(0).total_is_estimate);
}

TEST(Ascend, A910sCoresComeFromItsLabelOrAreUnknown) {
  constexpr std::string_view kVnpu = "huawei.com/Ascend910-8c";
  EXPECT_EQ(
      SumsOf(NodeBuilder({{"servertype", "Ascend910-32"}}).Offer(kVnpu, 8).Hold(kVnpu, 1).Count()),
      (Sums{2, 0.25, 1, 0}));
  const Account unlabelled = NodeBuilder().Offer(kVnpu, 8).Hold(kVnpu, 1).Count();
  EXPECT_EQ(SumsOf(unlabelled), (Sums{-1, -1, -1, -1}));
  EXPECT_EQ(unlabelled.warnings.at(0).code, "uncounted");
}

TEST(Ascend, MixedInsertionGivesEachBoardItsModel) {
  NodeBuilder node;
  node.Offer("huawei.com/Ascend310P-V", 1)
      .Offer("huawei.com/Ascend310P-VPro", 2)
      .Offer("huawei.com/Ascend310P-IPro", 4);
  const Account account = node.Hold("huawei.com/Ascend310P-VPro", 1).Count();
  EXPECT_EQ(SumsOf(account), (Sums{7, 1, 6, 0}));
  EXPECT_EQ(account.pools.at(2).Models(), std::vector<std::string>{"Atlas 300V Pro"});
}

TEST(Ascend, ReplicasAreNotChips) {
  const auto count = [](std::string_view mounted) {
    NodeBuilder node;
    return SumsOf(node.Offer("huawei.com/Ascend310P", 16)
                      .Hold("huawei.com/Ascend310P", 1, {{"huawei.com/AscendReal", mounted}})
                      .Count());
  };
  EXPECT_EQ(count("Ascend310P-0-7"), (Sums{-1, -1, -1, -1}));
  EXPECT_EQ(count("Ascend310P-7"), (Sums{16, 1, 15, 0}));
  EXPECT_EQ(SumsOf(NodeBuilder().Offer("huawei.com/Ascend910", 800).Count()).total, -1);
}

TEST(Ascend, PercentagesOfASoftSharedChipAreNotChips) {
  NodeBuilder node({{"huawei.com/scheduler.chip1softsharedev.enable", "true"}});
  EXPECT_EQ(
      SumsOf(node.Offer("huawei.com/Ascend910", 800).Hold("huawei.com/Ascend910", 25).Count()),
      (Sums{8, 0.25, 7, 0}));
}

}  // namespace
}  // namespace xpuview::scheme
