#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "state/cluster.h"

namespace xpuview::state {
namespace {

Provenance AllListed() {
  Provenance provenance;
  provenance.coverage.fill(Coverage::kAll);
  return provenance;
}

// One of a few objects of each kind, in one of a few states.
Record MadeUp(std::uint8_t kind, std::uint8_t number, std::uint8_t state) {
  const std::string node = state % 4 == 3 ? "" : fmt::format("n{}", state % 4);
  // Names whose order differs from that of namespace and name taken apart.
  const Meta meta{.name = fmt::format("o{}", number % 4),
                  .namespace_name = number % 8 < 4 ? "a" : "a-b"};
  switch (kind % 8) {
    case 0: {
      Node made{.meta = {.name = fmt::format("n{}", number % 3)}, .ready = true};
      made.capacity.Set("nvidia.com/gpu", Quantity(state % 5));
      made.allocatable = made.capacity;
      return made;
    }
    case 1:
      return Event{.meta = meta, .subject_kind = "Node", .subject_name = node};
    case 2:
      return Workload{.meta = meta, .api_version = "batch/v1", .kind = "Job"};
    case 3:
      return ResourceSlice{.meta = {.name = meta.name},
                           .driver = "gpu.nvidia.com",
                           .node_name = node,
                           .pool = meta.name,
                           .slice_count = 1,
                           .devices = {{.name = "gpu-0"}}};
    case 4:
      return ResourceClaim{
          .meta = meta,
          .allocations = {{"gpu.nvidia.com", fmt::format("o{}", state % 4), "gpu-0"}},
          .reserved_for = {{meta.name}}};
    default: {
      Pod pod{.meta = meta, .node_name = node, .phase = state % 7 == 0 ? "Succeeded" : "Running"};
      if (state % 9 == 0) pod.claims = {{.name = meta.name}};
      pod.requests.Set("nvidia.com/gpu", Quantity(state % 3));
      return pod;
    }
  }
}

// Addresses too, since one that is left over from an earlier cluster would dangle.
std::string Described(const NodeIndex& index, const Cluster& cluster) {
  const auto address = [](const void* object) { return fmt::format(" {}", object); };
  std::string text = std::string(index.name) + address(index.node);
  for (const Pod* pod : index.pods) text += address(pod);
  for (const Event* event : index.events) text += address(event);
  for (const Pool& pool : cluster.AccountOf(index).pools) {
    text +=
        fmt::format(" {} {} {}", pool.scheme, pool.total.value_or(-1), pool.unheld.value_or(-1));
    for (const Holding& holding : pool.holdings) {
      text += address(holding.pod) + address(holding.claim) +
              std::to_string(holding.share.value_or(-1));
    }
  }
  return text;
}

std::map<std::string, std::string> NodesOf(const Cluster& cluster) {
  std::map<std::string, std::string> nodes = {{"", Described(cluster.unattached(), cluster)}};
  for (const SharedNode& node : cluster.nodes()) {
    nodes[std::string(node->name)] = Described(*node, cluster);
  }
  return nodes;
}

using Step = std::tuple<std::uint8_t, std::uint8_t, std::uint8_t, std::uint8_t>;

RC_GTEST_PROP(ClusterUpdate, EndsWhereAFreshIndexWould, (const std::vector<Step>& steps)) {
  std::map<std::string, SharedRecord> truth;
  Cluster cluster = Cluster({}, AllListed()).WithAccounts(nullptr);
  std::vector<Change> changes;
  for (const auto& [kind, number, state, dice] : steps) {
    const auto record = std::make_shared<const Record>(MadeUp(kind, number, state));
    changes.push_back({record, /*deleted=*/dice % 4 == 0});
    truth[RecordKey(*record)] = record;
    if (changes.back().deleted) truth.erase(RecordKey(*record));
    if (dice % 3 == 0) continue;

    const Cluster earlier = cluster;
    std::map<std::string, std::string> before = NodesOf(earlier);
    cluster = earlier.After(std::exchange(changes, {}), AllListed());
    std::vector<SharedRecord> records;
    records.reserve(truth.size());
    for (const auto& entry : truth) records.push_back(entry.second);
    const Cluster fresh(records, AllListed());
    RC_ASSERT(cluster.records() == records);
    RC_ASSERT(cluster.pods() == fresh.pods() && cluster.workloads() == fresh.workloads());
    RC_ASSERT(NodesOf(cluster) == NodesOf(fresh));
    RC_ASSERT(NodesOf(earlier) == before);
    for (const Pod* pod : cluster.pods()) {
      RC_ASSERT(cluster.FindPod(pod->meta.namespace_name, pod->meta.name) == pod);
    }
  }
}

TEST(ClusterUpdate, APodsChangeCountsOnlyItsNodeAgain) {
  std::vector<SharedRecord> records;
  for (const std::uint8_t number : std::array<std::uint8_t, 3>{0, 1, 2}) {
    records.push_back(std::make_shared<const Record>(MadeUp(0, number, 4)));
  }
  const Cluster before = Cluster(records, AllListed()).WithAccounts(nullptr);
  for (const std::uint8_t kind : std::array<std::uint8_t, 2>{
           5, 3}) {  // A pod is patched in, and a slice has all indexed anew.
    const Cluster after =
        before.After({{std::make_shared<const Record>(MadeUp(kind, 0, 1))}}, AllListed());
    EXPECT_EQ(after.NodesChangedSince(before), std::vector<std::string>{"n1"});
    EXPECT_EQ(after.FindNode("n2")->account, before.FindNode("n2")->account);
  }
}

TEST(RecordSet, ACopyIsUntouchedByChangesAcrossManyChunks) {
  const auto node = [](int number) {
    return std::make_shared<const Record>(
        Node{.meta = {.name = fmt::format("{:04}", number * 7 % 1500)}});
  };
  RecordSet set({});
  for (int i = 0; i < 1500; ++i) set.Put(RecordKey(*node(i)), node(i));
  const RecordSet copy = set;
  for (int i = 0; i < 1499; ++i) set.Put(RecordKey(*node(i)), nullptr);
  ASSERT_EQ(set.All().size(), 1U);
  const std::vector<SharedRecord> all = copy.All();
  ASSERT_EQ(all.size(), 1500U);
  for (int i = 0; i < 1500; ++i) EXPECT_EQ(MetaOf(*all[i]).name, fmt::format("{:04}", i));
}

}  // namespace
}  // namespace xpuview::state
