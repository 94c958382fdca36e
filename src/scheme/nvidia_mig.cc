// NVIDIA MIG under the device plugin: `single` advertises instances as nvidia.com/gpu, and `mixed`
// as one resource for each profile.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "scheme/hardware.h"
#include "scheme/mig_profile.h"
#include "scheme/nvidia.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

using namespace nvidia;

constexpr std::string_view kMigPrefix = "nvidia.com/mig-";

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
  std::string garbled;  // A label.
  double count = 0;
  double compute = 0;
  double memory = 0;
  double volume = 0;
  double fewest_cards = 0;  // That the most crowded profile needs.
  double unhealthy_count = 0;
  double unhealthy_cards = 0;
  double unhealthy_memory = 0;

  // Returns the share that one unit is, if that can be told.
  std::optional<double> Add(const Tally& tally, const std::string& resource,
                            std::string_view model) {
    const std::string_view single = SingleProfile(tally);
    const std::string_view profile =
        single.empty() ? std::string_view(resource).substr(kMigPrefix.size()) : single;
    std::string_view label_prefix = resource;
    ConsumeSuffix(label_prefix, ".shared");
    // With both names advertised, the replicas are the renamed one's.
    const Replicas said =
        tally.Advertises(resource + ".shared") ? Replicas() : ReplicasOf(tally, label_prefix);
    const std::int64_t replicas = said.count;
    const std::optional<MigInstance> instance = ParseMigProfile(profile, model);
    const Supply supply = tally.SupplyOf(resource).value_or(Supply());
    const bool fits =
        instance && said.garbled.empty() && supply.capacity > 0 && supply.capacity % replicas == 0;
    understood = understood && fits;
    if (garbled.empty()) garbled = said.garbled;
    if (!fits) return std::nullopt;
    const double offered = Ratio(supply.capacity, replicas);
    const double lost = Ratio(supply.unhealthy, replicas);
    const auto per_card = static_cast<double>(instance->most_per_card);
    count += offered;
    compute += offered * instance->compute;
    memory += offered * instance->memory;
    volume += offered * instance->Share();
    fewest_cards = std::max(fewest_cards, offered / per_card);
    unhealthy_count += lost;
    unhealthy_cards = std::max(unhealthy_cards, lost / per_card);
    unhealthy_memory += lost * instance->memory;
    return instance->Share() / static_cast<double>(replicas);
  }

  std::int64_t Fewest() const { return CardsToHold(std::max({compute, memory, fewest_cards})); }

  // A card that fails takes all its instances along. Any others may each be on a card of their own.
  void CountUnhealthy(Pool& pool) const {
    const std::int64_t fewest = CardsToHold(std::max(unhealthy_cards, unhealthy_memory));
    pool.unhealthy = unhealthy_count == count ? *pool.total : std::min(*pool.total, fewest);
    const auto is_all_of_them = [&](double cards) {
      return std::abs(cards - static_cast<double>(fewest)) < kShareNoise;
    };
    if (!is_all_of_them(unhealthy_cards) && !is_all_of_them(unhealthy_memory) &&
        !is_all_of_them(unhealthy_count / count * static_cast<double>(*pool.total))) {
      pool.most_unhealthy = CardsToHold(unhealthy_count);
    }
  }
};

// The cards that are advertised whole or as replicas, beside the split ones.
std::int64_t UnsplitCards(const Tally& tally, bool has_leftover) {
  const std::int64_t replicas = ReplicasOf(tally, kNvidiaGpu).count;
  const std::int64_t shared = tally.Capacity(kRenamedGpu);
  const std::int64_t plain = has_leftover ? 0 : tally.Capacity(kNvidiaGpu);
  return shared > 0 ? plain + shared / replicas : plain / replicas;
}

// After a change of layout, the old resources linger with nothing allocatable. They are told from
// instances that are all unhealthy by there being no room for them.
void DropLeftovers(const Tally& tally, std::vector<std::string>& resources,
                   std::string_view model) {
  const auto is_dead = [&](std::string_view name) { return !tally.node().allocatable.Has(name); };
  const bool any_whole = !is_dead(kNvidiaGpu) || !is_dead(kRenamedGpu);
  if (!any_whole && std::all_of(resources.begin(), resources.end(), is_dead)) return;
  std::erase_if(resources, [&](const std::string& name) { return !tally.Advertises(name); });
  Instances all;
  for (const std::string& name : resources) all.Add(tally, name, model);
  const std::optional<std::int64_t> labelled = tally.CountLabel(kCountLabel);
  const std::int64_t needed = SingleProfile(tally).empty()
                                  ? all.Fewest() + UnsplitCards(tally, is_dead(kNvidiaGpu))
                                  : CardsToHold(all.count);
  if (labelled && needed > labelled) std::erase_if(resources, is_dead);
}

// Under `single` with the plugin down, the count label is all there is, and it counts instances.
void CountUnadvertised(Tally& tally, const MigInstance& instance) {
  Pool& pool = tally.AddPool("mig", "nvidia");
  const Replicas replicas = ReplicasOf(tally, kNvidiaGpu);
  for (const std::string_view resource : {kNvidiaGpu, kRenamedGpu}) {
    if (!tally.IsUnclaimed(resource)) continue;
    tally.HoldUnits(pool, resource,
                    replicas.garbled.empty()
                        ? std::optional(instance.Share() / static_cast<double>(replicas.count))
                        : std::nullopt);
  }
  tally.CountWholeCards(pool, kNvidiaGpu, Supply());
  if (pool.total) pool.total = DivideUp(*pool.total, instance.most_per_card);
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
  const std::string model = LabelledModel(tally.node(), "nvidia");
  const auto profile = ParseMigProfile(single, model);
  if (profile && !tally.Advertises(kNvidiaGpu) && !tally.Advertises(kRenamedGpu) &&
      tally.PoolOf("nvidia") == nullptr) {
    return CountUnadvertised(tally, *profile);
  }
  std::vector<std::string> resources = tally.Unclaimed();
  std::erase_if(resources, [&](const std::string& name) {
    return single.empty() ? !name.starts_with(kMigPrefix)
                          : name != kNvidiaGpu && name != kRenamedGpu;
  });
  DropLeftovers(tally, resources, model);
  if (resources.empty() && (single != "INVALID" || tally.PoolOf("nvidia") != nullptr)) return;

  Pool& pool = tally.AddPool("mig", "nvidia");
  Instances instances{.understood = !resources.empty()};
  for (const std::string& name : resources) {
    tally.HoldUnits(pool, name, instances.Add(tally, name, model));
  }
  if (!instances.garbled.empty()) {
    return tally.WarnGarbled(pool, tally.node().meta, instances.garbled);
  }
  if (!instances.understood) {
    return tally.Warn("uncounted", pool,
                      "its MIG labels and capacity do not agree, so its cards are not counted");
  }

  // Under `mixed` the label counts all cards, and those advertised whole are other schemes'.
  // Under `single` it counts instances, so the cards can only be worked out from their sizes.
  const std::int64_t fewest = instances.Fewest();
  const bool has_leftover = AbsorbLeftover(tally, pool, fewest);
  const std::int64_t split =
      tally.CountLabel(kCountLabel).value_or(0) - UnsplitCards(tally, has_leftover);
  pool.total_is_estimate = !single.empty() || split < fewest;
  pool.total = pool.total_is_estimate ? fewest : std::min(split, CardsToHold(instances.count));
  instances.CountUnhealthy(pool);
  pool.offered = std::min(1.0, instances.volume / static_cast<double>(*pool.total));
  ScaleToCards(pool, instances.volume);

  // A card with MIG on and no instances cannot be asked for.
  if (const std::int64_t bare = split - *pool.total; bare > 0 && !pool.total_is_estimate) {
    Pool& rest = tally.AddPool("mig", "nvidia");
    rest.total = bare;
    rest.unhealthy = 0;
    rest.advertised = false;
  }
}

}  // namespace xpuview::scheme
