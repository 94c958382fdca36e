// NVIDIA MIG under the device plugin: `single` advertises instances as nvidia.com/gpu, and `mixed`
// as one resource for each profile.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kMigPrefix = "nvidia.com/mig-";

// The larger of the instance's parts of the card's compute slices and memory slices.
// `profile` starts like `3g.40gb`.
std::optional<double> InstanceShare(std::string_view profile, std::string_view model) {
  const std::size_t dot = profile.find("g.");
  const std::size_t unit = profile.find("gb");
  if (dot == std::string_view::npos || unit == std::string_view::npos || unit < dot) {
    return std::nullopt;
  }
  const std::int64_t slices = ParseInt(profile.substr(0, dot)).value_or(0);
  const std::int64_t gigabytes = ParseInt(profile.substr(dot + 2, unit - dot - 2)).value_or(0);
  if (slices < 1 || slices > 7 || gigabytes < 1) return std::nullopt;
  if (Contains(model, "A30") || Contains(model, "RTX PRO 6000")) {
    return std::min(1.0, static_cast<double>(slices) / 4);
  }
  // Seven compute slices share eight of memory: a 3g takes four, and the larger 1g takes two.
  const bool is_40gb_card = Contains(model, "40GB") || model == "nvidia-tesla-a100";
  const bool is_larger_1g = (gigabytes == 10 && is_40gb_card) || gigabytes == 20 ||
                            gigabytes == 24 || (gigabytes == 35 && !Contains(model, "B300")) ||
                            gigabytes >= 45;
  if (slices == 1 && is_larger_1g) return 2.0 / 8;
  return slices == 3 ? 4.0 / 8 : static_cast<double>(slices) / 7;
}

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
  double volume = 0;
  double cards_if_unmixed = 0;  // One profile may leave a remainder that none of its kind can use.
  double unhealthy_volume = 0;
  std::optional<std::int64_t> held_units = 0;

  void Add(Tally& tally, Pool& pool, const std::string& resource, std::string_view profile) {
    std::string_view label_prefix = resource;
    ConsumeSuffix(label_prefix, ".shared");
    // With both names advertised, the replicas are the renamed one's.
    const bool is_shared = !tally.Advertises(resource + ".shared");
    const std::int64_t replicas = is_shared ? ReplicasOf(tally.node(), label_prefix) : 1;
    const std::optional<double> share = InstanceShare(profile, NvidiaModel(tally.node()));
    const std::optional<Supply> supply = tally.SupplyOf(resource);
    const bool fits = share && supply && supply->capacity > 0 && supply->capacity % replicas == 0;
    const auto unit = fits ? std::optional(*share / static_cast<double>(replicas)) : std::nullopt;
    Accumulate(held_units, tally.HoldUnits(pool, resource, unit));
    understood = understood && fits;
    if (!fits) return;
    const double count = static_cast<double>(supply->capacity) / static_cast<double>(replicas);
    volume += count * *share;
    cards_if_unmixed += count / std::floor(1 / *share + 1e-9);
    unhealthy_volume += static_cast<double>(supply->unhealthy) * *unit;
  }
};

std::int64_t RoundUp(double cards) { return static_cast<std::int64_t>(std::ceil(cards - 1e-9)); }

}  // namespace

bool IsMigResource(std::string_view name) { return name.starts_with(kMigPrefix); }

void CountMig(Tally& tally) {
  const std::string_view single = SingleProfile(tally);
  std::vector<std::string> resources = tally.Unclaimed();
  std::erase_if(resources, [&](const std::string& name) {
    return single.empty() ? !IsMigResource(name)
                          : name != kNvidiaGpu && name != "nvidia.com/gpu.shared";
  });
  if (resources.empty() && single != "INVALID") return;

  Pool& pool = tally.AddPool("mig", "nvidia", NvidiaModel(tally.node()));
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
  // A full card of mixed profiles sums to at most 7.5/7, as a 3g counts for half.
  std::int64_t cards = resources.size() == 1 ? RoundUp(instances.cards_if_unmixed)
                                             : RoundUp(instances.volume * 7 / 7.5);
  std::int64_t whole = Units(tally.node().capacity, kNvidiaGpu).value_or(0);
  const std::int64_t shared = Units(tally.node().capacity, "nvidia.com/gpu.shared").value_or(0);
  const std::int64_t replicas = ReplicasOf(tally.node(), kNvidiaGpu);
  whole = shared > 0 ? whole + shared / replicas : whole / replicas;
  const std::int64_t split = tally.CountLabel("nvidia.com/gpu.count").value_or(0) - whole;
  pool.total_is_estimate = !single.empty() || split < 1;
  if (!pool.total_is_estimate) cards = split;

  pool.unheld = 0;
  AddCut(pool, {cards, std::min(cards, RoundUp(instances.unhealthy_volume)), instances.held_units},
         /*units_are_whole_cards=*/false);
}

}  // namespace xpuview::scheme
