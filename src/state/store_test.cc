#include "state/store.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace xpuview::state {
namespace {

Pod GpuPod(std::string name, int version) {
  Pod pod{.meta = {.name = std::move(name), .version = std::to_string(version)}};
  pod.requests.Set("nvidia.com/gpu", Quantity(1));
  return pod;
}

using Versions = std::map<std::string, std::string>;

Versions VersionsIn(const Store::Contents& contents) {
  Versions versions;
  for (const SharedRecord& record : contents.records) {
    versions[MetaOf(*record).name] = MetaOf(*record).version;
  }
  return versions;
}

// A watch applies each event, or misses some and lists again. Either way its changes add up.
RC_GTEST_PROP(Store, AWatchEndsWhereAListWould,
              (const std::vector<std::tuple<std::uint8_t, bool, bool>>& events)) {
  Store store({.subject = Needs::Subject::kPods, .follow = true});
  kube::Sink& sink = store.AddSink();
  Versions truth;
  const auto list = [&] {
    sink.BeginSync();
    for (const auto& [name, version] : truth) sink.Upsert(GpuPod(name, std::stoi(version)));
    sink.CommitSync();
  };
  list();
  int version = 0;
  for (const auto& [number, deleted, missed] : events) {
    const Pod pod = GpuPod(std::to_string(number % 5), ++version);
    truth[pod.meta.name] = pod.meta.version;
    if (deleted) truth.erase(pod.meta.name);
    if (missed) {
      list();
    } else if (deleted) {
      sink.Erase(pod);
    } else {
      sink.Upsert(pod);
    }
  }
  const Store::Contents contents = store.Take();
  Versions replayed;
  for (const Change& change : contents.changes) {
    replayed[change.pod().meta.name] = change.pod().meta.version;
    if (change.deleted) replayed.erase(change.pod().meta.name);
  }
  RC_ASSERT(VersionsIn(contents) == truth);
  RC_ASSERT(replayed == truth);
}

TEST(Store, AnUnfinishedListIsNeverSeen) {
  Store store({});
  kube::Sink& sink = store.AddSink();
  sink.Upsert(GpuPod("old", 1));
  sink.BeginSync();
  sink.Upsert(GpuPod("half", 2));
  EXPECT_EQ(VersionsIn(store.Take()), (Versions{{"old", "1"}}));
  sink.BeginSync();
  sink.CommitSync();
  EXPECT_TRUE(store.Take().records.empty());
}

TEST(Store, APodInTwoSetsCountsOnceAtItsNewest) {
  Store store({});
  store.AddSink().Upsert(GpuPod("p", 10));
  store.AddSink().Upsert(GpuPod("p", 9));
  EXPECT_EQ(store.Take().records.size(), 1U);
  EXPECT_EQ(VersionsIn(store.Take()), (Versions{{"p", "10"}}));
}

TEST(Store, KeepsOtherPodsOnlyIfTheyAreNeeded) {
  for (const bool every_pod : {false, true}) {
    Store store({.every_pod = every_pod});
    store.AddSink().Upsert(Pod{.meta = {.name = "web"}});
    EXPECT_EQ(store.Take().records.empty(), !every_pod);
  }
}

}  // namespace
}  // namespace xpuview::state
