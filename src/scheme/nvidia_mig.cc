// NVIDIA MIG under the device plugin: `single` advertises instances as nvidia.com/gpu, and `mixed`
// as one resource for each profile.
#include <algorithm>

#include "base/text.h"
#include "scheme/mig_profile.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kMigPrefix = "nvidia.com/mig-";
constexpr std::string_view kRenamedGpu = "nvidia.com/gpu.shared";

// The profile under `single`; empty when nvidia.com/gpu is not instances.
std::string_view SingleProfile(const Tally& tally) {
  const std::string_view product = tally.Label("nvidia.com/gpu.product");
  const std::size_t mark = product.find("-MIG-");
  if (mark != std::string_view::npos) return product.substr(mark + 5);
  return tally.Label("cloud.google.com/gke-gpu-partition-size");
}

// The instances of all profiles on a node, with amounts in cards.
struct Instances {
  bool understood = true;
  double compute = 0;
  double memory = 0;
  double volume = 0;
  double fewest_cards = 0;  // That the most crowded profile needs.
  double unhealthy_cards = 0;
  double unhealthy_memory = 0;

  void Add(Tally& tally, Pool& pool, const std::string& resource, std::string_view profile) {
    std::string_view label_prefix = resource;
    ConsumeSuffix(label_prefix, ".shared");
    // With both names advertised, the replicas are the renamed one's.
    const bool is_shared = !tally.Advertises(resource + ".shared");
    const std::int64_t replicas = is_shared ? ReplicasOf(tally.node(), label_prefix) : 1;
    const std::optional<MigInstance> instance = ParseMigProfile(profile, pool.model);
    const Supply supply = tally.SupplyOf(resource).value_or(Supply());
    const bool fits = instance && supply.capacity > 0 && supply.capacity % replicas == 0;
    understood = understood && fits;
    if (!fits) return tally.HoldUnits(pool, resource, std::nullopt);
    tally.HoldUnits(pool, resource, instance->Share() / static_cast<double>(replicas));
    const double count = Ratio(supply.capacity, replicas);
    compute += count * instance->compute;
    memory += count * instance->memory;
    volume += count * instance->Share();
    fewest_cards = std::max(fewest_cards, count / static_cast<double>(instance->most_per_card));
    unhealthy_cards =
        std::max(unhealthy_cards, Ratio(supply.unhealthy, replicas * instance->most_per_card));
    unhealthy_memory += Ratio(supply.unhealthy, replicas) * instance->memory;
  }
};

// The cards that are advertised whole or as replicas, beside the split ones.
std::int64_t UnsplitCards(const Tally& tally) {
  const std::int64_t replicas = ReplicasOf(tally.node(), kNvidiaGpu);
  const std::int64_t shared = tally.Capacity(kRenamedGpu);
  const std::int64_t plain = tally.Capacity(kNvidiaGpu);
  return shared > 0 ? plain + shared / replicas : plain / replicas;
}

// A full card of mixed profiles sums to as much as 7.5/7, because a 3g counts for half.
void ScaleToCards(Pool& pool, double volume) {
  double held = 0;
  for (const Holding& holding : pool.holdings) held += holding.share.value_or(0);
  const auto cards = static_cast<double>(*pool.total);
  if (held <= cards || held > volume + kShareNoise) return;
  for (Holding& holding : pool.holdings) {
    if (holding.share) *holding.share *= cards / held;
  }
}

}  // namespace

void CountMig(Tally& tally) {
  const std::string_view single = SingleProfile(tally);
  std::vector<std::string> resources = tally.Unclaimed();
  std::erase_if(resources, [&](const std::string& name) {
    return single.empty() ? !name.starts_with(kMigPrefix)
                          : name != kNvidiaGpu && name != kRenamedGpu;
  });
  if (resources.empty() && (single != "INVALID" || tally.PoolOf("nvidia") != nullptr)) return;

  Pool& pool = tally.AddPool("mig", "nvidia");
  Instances instances{.understood = !resources.empty()};
  for (const std::string& name : resources) {
    const std::string_view profile =
        single.empty() ? std::string_view(name).substr(kMigPrefix.size()) : single;
    instances.Add(tally, pool, name, profile);
  }
  if (!instances.understood) {
    return tally.Warn("uncounted", pool,
                      "its MIG labels and capacity do not agree, so its cards are not counted");
  }

  // Under `mixed` the label counts all cards, and those advertised whole are other schemes'.
  // Under `single` it counts instances, so the cards can only be worked out from their sizes.
  const std::int64_t fewest =
      CardsToHold(std::max({instances.compute, instances.memory, instances.fewest_cards}));
  const std::int64_t split =
      tally.CountLabel("nvidia.com/gpu.count").value_or(0) - UnsplitCards(tally);
  pool.total_is_estimate = !single.empty() || split < fewest;
  pool.total = pool.total_is_estimate ? fewest : split;
  pool.unhealthy = std::min(
      *pool.total, CardsToHold(std::max(instances.unhealthy_cards, instances.unhealthy_memory)));
  pool.offered = std::min(1.0, instances.volume / static_cast<double>(*pool.total));
  ScaleToCards(pool, instances.volume);
}

}  // namespace xpuview::scheme
