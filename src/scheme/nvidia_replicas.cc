// NVIDIA time-slicing and MPS: the plugin advertises each card several times.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kRenamed = "nvidia.com/gpu.shared";

bool UsesMps(const Tally& tally) {
  return tally.Label("nvidia.com/gpu.sharing-strategy") == "mps" ||
         tally.Label("cloud.google.com/gke-gpu-sharing-strategy") == "mps";
}

}  // namespace

std::int64_t ReplicasOf(const Node& node, std::string_view prefix) {
  constexpr std::int64_t kMostReplicas = 1'000'000;
  std::int64_t replicas = 1;
  for (const std::string& key : {fmt::format("{}.replicas", prefix),
                                 std::string("cloud.google.com/gke-max-shared-clients-per-gpu")}) {
    replicas = std::max(replicas, ParseInt(node.meta.labels.Get(key)).value_or(1));
  }
  return std::min(replicas, kMostReplicas);
}

void CountReplicas(Tally& tally) {
  const bool renamed = tally.IsUnclaimed(kRenamed);
  const std::string_view resource = renamed ? kRenamed : kNvidiaGpu;
  if (!tally.IsUnclaimed(resource)) return;
  const std::int64_t capacity = tally.Capacity(resource);
  // With both names advertised, only some of the labelled cards are shared.
  const std::int64_t unshared = renamed ? tally.Capacity(kNvidiaGpu) : 0;
  const std::int64_t labelled = tally.CountLabel("nvidia.com/gpu.count").value_or(0) - unshared;

  std::int64_t replicas = ReplicasOf(tally.node(), kNvidiaGpu);
  const bool marked = renamed || tally.Label("nvidia.com/gpu.product").ends_with("-SHARED");
  const bool inferred = replicas == 1 && labelled > 0 && capacity > labelled &&
                        capacity % labelled == 0 && (marked || capacity > kMostPlausibleCards / 2);
  if (inferred) replicas = capacity / labelled;
  if (replicas == 1 && !marked) return;

  Pool& pool = tally.AddPool(UsesMps(tally) ? "mps" : "time-slicing", "nvidia");
  // Labels lag behind a change of the plugin's settings.
  const bool explained = replicas > 1 && capacity != labelled;
  tally.CountEqualParts(pool, resource, explained ? std::optional(replicas) : std::nullopt,
                        "the labels (replicas, count) do not explain that capacity");
  pool.total_is_estimate = pool.total && (inferred || (labelled > 0 && labelled != pool.total));
  if (labelled > 0 && labelled < pool.total) pool.described = labelled;
}

}  // namespace xpuview::scheme
