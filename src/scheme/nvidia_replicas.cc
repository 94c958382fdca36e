// NVIDIA time-slicing and MPS: the plugin advertises each card several times.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/nvidia.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace nvidia {
namespace {

// Empty when the labels name none.
std::string_view StrategyOf(const Tally& tally) {
  for (const std::string_view key :
       {"nvidia.com/gpu.sharing-strategy", "cloud.google.com/gke-gpu-sharing-strategy"}) {
    if (tally.Label(key) == "mps") return "mps";
    if (tally.Label(key).starts_with("time-")) return "time-slicing";
  }
  return {};
}

// Unlike feature discovery, a cloud counts the cards of every model.
std::int64_t CloudCount(const Tally& tally) {
  for (const std::string_view key :
       {"karpenter.k8s.aws/instance-gpu-count", "eks.amazonaws.com/instance-gpu-count",
        "karpenter.azure.com/sku-gpu-count", "aliyun.accelerator/nvidia_count"}) {
    if (const auto count = tally.CountLabel(key)) return *count;
  }
  return 0;
}

}  // namespace

Replicas ReplicasOf(const Tally& tally, std::string_view prefix) {
  constexpr std::int64_t kMostReplicas = 1'000'000;
  Replicas replicas;
  for (const std::string& key : {fmt::format("{}.replicas", prefix),
                                 std::string("cloud.google.com/gke-max-shared-clients-per-gpu")}) {
    const auto count = ParseInt(tally.node().meta.labels.Find(key).value_or("1"));
    if (!(count >= 0) || count > kMostReplicas) return {.garbled = key};
    replicas.count = std::max(replicas.count, *count);
  }
  return replicas;
}

bool AbsorbLeftover(Tally& tally, Pool& pool, std::int64_t cards) {
  const std::optional<std::int64_t> labelled = tally.CountLabel(kCountLabel);
  const std::int64_t replicas =
      tally.Advertises(kRenamedGpu) ? 1 : ReplicasOf(tally, kNvidiaGpu).count;
  const bool has_room = !labelled || cards + tally.Capacity(kNvidiaGpu) / replicas <= labelled;
  if (!tally.IsUnclaimed(kNvidiaGpu) || tally.node().allocatable.Has(kNvidiaGpu) ||
      (tally.Advertises(kNvidiaGpu) && has_room)) {
    return false;
  }
  const std::size_t before = pool.holdings.size();
  tally.HoldUnits(pool, kNvidiaGpu, std::nullopt);
  if (pool.holdings.size() > before) {
    tally.Warn("uncounted", pool,
               "it no longer offers nvidia.com/gpu, so the share of a pod that has it is unknown");
  }
  return true;
}

}  // namespace nvidia

void CountReplicas(Tally& tally) {
  using namespace nvidia;
  const bool renamed = tally.IsUnclaimed(kRenamedGpu);
  const std::string_view resource = renamed ? kRenamedGpu : kNvidiaGpu;
  if (!tally.IsUnclaimed(resource)) return;

  const std::int64_t capacity = tally.Capacity(resource);
  const Replicas said = ReplicasOf(tally, kNvidiaGpu);
  const std::string_view strategy = StrategyOf(tally);
  Pool pool = tally.NewPool(strategy.empty() ? "time-slicing" : strategy, "nvidia");
  // With both names advertised, or beside MIG, only some of the cards are shared.
  std::int64_t unshared = renamed && !AbsorbLeftover(tally, pool, capacity / said.count)
                              ? tally.Capacity(kNvidiaGpu)
                              : 0;
  for (const Pool& other : tally.pools()) {
    if (other.scheme == "mig") unshared += other.total.value_or(0);
  }
  const std::int64_t labelled = tally.CountLabel(kCountLabel).value_or(0) - unshared;
  const std::int64_t in_cloud = CloudCount(tally) - unshared;
  const std::int64_t cards = in_cloud > 0 ? in_cloud : labelled;
  const bool is_shared = renamed || !strategy.empty() || !said.garbled.empty() ||
                         tally.Label("nvidia.com/gpu.product").ends_with("-SHARED") ||
                         (in_cloud > 0 && capacity > in_cloud);
  const bool inferred = said.count == 1 && said.garbled.empty() && cards > 0 && capacity > cards &&
                        capacity % cards == 0 && (is_shared || capacity > kMostPlausibleCards / 2);
  const std::int64_t replicas = inferred ? capacity / cards : said.count;
  if (replicas == 1 && !is_shared) return;

  if (said.garbled.empty()) {
    // Labels lag behind a change of the plugin's settings.
    const bool explained = replicas > 1 && capacity != cards;
    tally.CountEqualParts(pool, resource, explained ? std::optional(replicas) : std::nullopt,
                          "the labels (replicas, count) do not explain that capacity");
  } else {
    tally.HoldUnits(pool, resource, std::nullopt);
    tally.WarnGarbled(pool, tally.node().meta, said.garbled);
  }
  pool.total_is_estimate = pool.total && (inferred || (cards > 0 && cards != pool.total));
  if (labelled > 0 && labelled < pool.total) pool.described = labelled;
  tally.pools().push_back(std::move(pool));
}

}  // namespace xpuview::scheme
