#include "scheme/scheme.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "scheme/model_name.h"
#include "support/node_builder.h"

namespace xpuview::scheme {
namespace {

// Lays out real cards and replicas, of which the scheme is told only the sums.
RC_GTEST_PROP(Replicas, NeverPromiseMoreFreeCardsThanThereAre, ()) {
  const int cards = *rc::gen::inRange(1, 9);
  const int replicas = *rc::gen::element(1, 2, 4);
  const int unhealthy = *rc::gen::inRange(0, cards + 1);  // The first cards.
  const auto taken = *rc::gen::unique<std::vector<int>>(
      *rc::gen::inRange(0, cards * replicas / 2 + 1),
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, cards * replicas)));
  const std::string count_label = std::to_string(cards);
  const std::string replicas_label = std::to_string(replicas);
  NodeBuilder node(
      {{"nvidia.com/gpu.count", count_label}, {"nvidia.com/gpu.replicas", replicas_label}});
  node.Offer(kNvidiaGpu, std::int64_t{cards} * replicas, std::int64_t{unhealthy} * replicas);
  std::set<int> spoilt;
  for (int card = 0; card < unhealthy; ++card) spoilt.insert(card);
  for (const int replica : taken) {
    node.Hold(kNvidiaGpu, 1);
    spoilt.insert(replica / replicas);
  }

  const Account account = node.Count();
  const Sums sums = SumsOf(account);
  const std::int64_t truly_free = cards - static_cast<std::int64_t>(spoilt.size());
  RC_ASSERT(sums.total == cards);
  RC_ASSERT(sums.unhealthy == unhealthy);
  RC_ASSERT(sums.held == static_cast<double>(taken.size()) / replicas);
  RC_ASSERT(sums.unheld <= truly_free);
  RC_ASSERT(account.pools.at(0).unheld_is_bound || sums.unheld == truly_free);
}

TEST(Whole, OtherExtendedResourcesAreNotCards) {
  EXPECT_TRUE(NodeBuilder().Offer("rdma/hca", 1000).Hold("rdma/hca", 1).Count().pools.empty());
}

TEST(Whole, ANodeWhosePluginIsDownKeepsItsCardsAndHasNoneFree) {
  const Account account = NodeBuilder({{"nvidia.com/gpu.count", "8"}}).Hold(kNvidiaGpu, 2).Count();
  EXPECT_EQ(SumsOf(account), (Sums{8, 2, 0, -1}));
  EXPECT_EQ(account.warnings.at(0).code, "estimate");
}

TEST(Silent, AnySignOfCardsKeepsANodeFromReadingAsOneWithout) {
  for (const StringMap::Entry& label :
       NodeBuilder::Entries{{"cloud.google.com/gke-accelerator", "nvidia-l4"},
                            {"node.kubernetes.io/npu.chip.name", "910B3"},
                            {"ack.node.gpu.schedule", "topology"}}) {
    const Account account = NodeBuilder({label}).Count();
    EXPECT_EQ(SumsOf(account), (Sums{-1, 0, 0, -1})) << label.first;
    EXPECT_EQ(account.warnings.size(), 1U);
  }
  EXPECT_EQ(SumsOf(NodeBuilder().Offer(kGpuShareMemory, 0).Offer(kGpuShareCount, 4).Count()),
            (Sums{4, 0, 0, -1}));
  EXPECT_TRUE(NodeBuilder().Offer(kNvidiaGpu, 0).Count().pools.empty());
}

NodeBuilder ShareNode() {
  NodeBuilder node;
  node.Offer(kGpuShareMemory, 32).Offer(kGpuShareCount, 2).Offer(kGpuShareCore, 200);
  return node;
}

constexpr std::string_view kMemoryRecord = "scheduler.framework.gpushare.allocation";

TEST(GpuShare, AShareIsTheLargerFraction) {
  const Account account =
      ShareNode()
          .Hold(kGpuShareMemory, 4,
                {{kMemoryRecord, R"({"0":{"1":4}})"},
                 {"gpushare.alibabacloud.com/core-percentage", R"({"0":{"1":50}})"}})
          .Count();
  EXPECT_EQ(SumsOf(account), (Sums{2, 0.5, 1, 0}));
}

TEST(GpuShare, SharesOfOneCardSumToOneAtMost) {
  const NodeBuilder::Entries first_card = {{"ALIYUN_COM_GPU_MEM_IDX", "0"}};
  EXPECT_EQ(SumsOf(ShareNode()
                       .Hold(kGpuShareMemory, 16, first_card)
                       .Hold(kGpuShareMemory, 16, first_card)
                       .Count()),
            (Sums{2, 1, 1, 0}));
}

TEST(GpuShare, WhatARecordFallsShortOfTheRequestIsStillHeld) {
  EXPECT_EQ(
      SumsOf(ShareNode().Hold(kGpuShareMemory, 12, {{kMemoryRecord, R"({"0":{"1":4}})"}}).Count()),
      (Sums{2, 0.75, 0, 0}));
  EXPECT_EQ(
      SumsOf(ShareNode().Hold(kGpuShareMemory, 32, {{"ALIYUN_COM_GPU_MEM_IDX", "0"}}).Count()),
      (Sums{2, 2, 0, 0}));
  EXPECT_EQ(SumsOf(ShareNode().Hold(kGpuShareCore, 150).Count()), (Sums{2, 1.5, 0, 0}));
}

TEST(GpuShare, AGarbledRecordIsUnknownNotNothing) {
  for (const char* record : {"{", R"({"0":{"7":4}})", R"({"0":{"0":-4}})"}) {
    const Account account = ShareNode().Hold(kGpuShareMemory, 4, {{kMemoryRecord, record}}).Count();
    EXPECT_EQ(SumsOf(account), (Sums{2, -1, -1, 0})) << record;
    EXPECT_EQ(account.warnings.at(0).code, "bad-object");
  }
}

TEST(Topology, AHeldCardThatIsUnhealthyIsLostOnlyOnce) {
  NodeBuilder node;
  node.Offer(kTopologyGpu, 2, 1).Topology({{"devices", R"({"0":"Healthy","1":"Unhealthy"})"}});
  EXPECT_EQ(SumsOf(node.Hold(kTopologyGpu, 1, {{"topology.kubernetes.io/gpu-group", "1"}}).Count()),
            (Sums{2, 1, 1, 1}));
}

TEST(Topology, ACardThatTheNodeLacksIsNotBelieved) {
  NodeBuilder node;
  node.Offer(kTopologyGpu, 1).Topology({{"devices", R"({"0":"Healthy"})"}});
  EXPECT_EQ(node.Hold(kTopologyGpu, 1, {{"topology.kubernetes.io/gpu-group", "8"}})
                .Count()
                .pools.at(0)
                .holdings.at(0)
                .card,
            "");
}

TEST(ModelName, KnownSpellingsBecomeOne) {
  for (const char* reported :
       {"NVIDIA-A10", "NVIDIA-NVIDIA A10", "NVIDIA-A10-SHARED", "NVIDIA A10"}) {
    EXPECT_EQ(ModelName(reported), "NVIDIA A10");
  }
  EXPECT_EQ(ModelName("NVIDIA-A100-SXM4-40GB-MIG-1g.5gb"), "NVIDIA A100-SXM4-40GB");
  EXPECT_EQ(ModelName("Some-Other_card"), "Some-Other_card");
}

}  // namespace
}  // namespace xpuview::scheme
