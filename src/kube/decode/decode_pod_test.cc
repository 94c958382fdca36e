#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/recording_sink.h"

namespace xpuview::kube {
namespace {

// Each is the inside of a flow mapping.
Pod PodOf(std::string_view spec, std::string_view status = "") {
  const std::string text = fmt::format(
      "{{kind: Pod, metadata: {{name: p}}, spec: {{{}}}, status: {{{}}}}}", spec, status);
  return std::get<Pod>(ReadRecords(text).value().at(0));
}

std::string Gpus(int count, bool sidecar = false) {
  return fmt::format("{{resources: {{limits: {{nvidia.com/gpu: {}}}}}, restartPolicy: {}}},", count,
                     sidecar ? "Always" : "~");
}

// Plays the pod's life through, one container at a time.
RC_GTEST_PROP(PodRequests, AreTheMostThatEverRunsAtOnce,
              (const std::vector<std::pair<std::uint8_t, bool>>& inits, std::uint8_t app)) {
  std::string listed;
  std::int64_t running = 0;
  std::int64_t most = 0;
  for (const auto& [count, sidecar] : inits) {
    listed += Gpus(count, sidecar);
    most = std::max(most, running + count);
    if (sidecar) running += count;
  }
  const Pod pod =
      PodOf(fmt::format("initContainers: [{}], containers: [{}{}]", listed, Gpus(app), Gpus(1)));
  RC_ASSERT(pod.requests.Get("nvidia.com/gpu") == Quantity(std::max(most, running + app + 1)));
}

TEST(PodRequests, OverheadIsAddedToLimitsOnlyWhereThereIsOne) {
  const Pod pod =
      PodOf("overhead: {cpu: 250m, memory: 1Mi}, containers: [{resources: {limits: {cpu: 1}}}]");
  EXPECT_EQ(pod.requests.Get("memory").ToString(), "1Mi");
  EXPECT_EQ(pod.limits.Get("cpu").ToString(), "1250m");
  EXPECT_FALSE(pod.limits.Has("memory"));
}

TEST(PodRequests, ARefusedResizeCountsWhatThePodHas) {
  const Pod pod =
      PodOf("containers: [{name: a, resources: {limits: {cpu: 900, nvidia.com/gpu: 2}}}]",
            "conditions: [{type: PodResizePending, reason: Infeasible}],"
            "containerStatuses: [{name: a, resources: {requests: {cpu: 3}}}]");
  EXPECT_EQ(pod.requests.Get("cpu"), Quantity(3));
  EXPECT_EQ(pod.requests.Get("nvidia.com/gpu"), Quantity(2));
}

TEST(PodFlaws, ABadAmountIsUnknownAndTheOthersStand) {
  const Pod pod = PodOf("containers: [{resources: {limits: {cpu: 1, nvidia.com/gpu: -1}}}]");
  EXPECT_FALSE(pod.requests.Get("nvidia.com/gpu").known());
  EXPECT_EQ(pod.requests.Get("cpu"), Quantity(1));
  EXPECT_FALSE(pod.meta.unreadable);
  EXPECT_NE(pod.meta.flaw, "");
}

TEST(PodFlaws, ABadShapeLeavesAllInDoubt) {
  for (const char* spec :
       {"containers: main", "containers: [{resources: {limits: [1]}}]", "containers: []"}) {
    EXPECT_TRUE(PodOf(spec).meta.unreadable) << spec;
  }
  EXPECT_TRUE(PodOf("containers: [{}]", "phase: Finished").meta.unreadable);
}

}  // namespace
}  // namespace xpuview::kube
