// AWS Neuron, whose plugin advertises the same silicon as chips and as cores.
#include <bit>

#include "scheme/hami.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kCores = "aws.amazon.com/neuroncore";
constexpr std::string_view kHamiRecord = "hami.io/aws-neuron-devices-allocated";

// HAMi names the chips, with a mask of the cores on each. Returns whether that was understood.
bool HoldRecorded(Tally& tally, Pool& pool, const Pod& pod, std::int64_t cores_per_chip) {
  constexpr double kLargestMask = 1 << 30;
  const auto parts = hami::ParseAllocation(pod, pod.meta.annotations.Get(kHamiRecord), {});
  if (!parts) return false;
  std::vector<Holding> holdings;
  for (const hami::Part& part : *parts) {
    const std::optional<std::int64_t> index = hami::IndexInId(part.card, tally.node().meta.name);
    if (!index || index >= pool.total || part.cores > kLargestMask) return false;
    const int cores = std::popcount(static_cast<std::uint32_t>(part.cores));
    holdings.push_back({.pod = &pod,
                        .card = CardAt(pool, *index).id,
                        .share = Ratio(cores, cores_per_chip),
                        .container = part.container});
  }
  pool.holdings.insert(pool.holdings.end(), holdings.begin(), holdings.end());
  return true;
}

}  // namespace

void CountNeuron(Tally& tally) {
  std::vector<std::string_view> chip_names;
  std::string_view advertised;
  for (const std::string_view name : {"aws.amazon.com/neurondevice", "aws.amazon.com/neuron"}) {
    if (tally.IsUnclaimed(name)) chip_names.push_back(name);
    if (tally.IsUnclaimed(name) && (advertised.empty() || tally.Advertises(name))) {
      advertised = name;
    }
  }
  if (chip_names.empty()) return;
  const bool has_cores = tally.IsUnclaimed(kCores);
  Pool& pool = tally.AddPool(has_cores ? "neuron" : kWhole, "aws");
  tally.CountWholeCards(pool, advertised, tally.SupplyOf(advertised));
  for (const std::string_view name : chip_names) tally.HoldUnits(pool, name, 1);
  if (!has_cores) return;

  const std::int64_t chips = pool.total.value_or(0);
  const Supply cores = tally.SupplyOf(kCores).value_or(Supply());
  if (chips == 0 || cores.capacity == 0 || cores.capacity % chips != 0) return;
  const std::int64_t cores_per_chip = cores.capacity / chips;
  if (pool.unhealthy) {
    pool.unhealthy = std::max(*pool.unhealthy, DivideUp(cores.unhealthy, cores_per_chip));
  }
  tally.HoldUnits(pool, kCores, Ratio(1, cores_per_chip));
  for (const Pod* pod : tally.pods()) {
    if (!pod->meta.annotations.Find(kHamiRecord)) continue;
    std::erase_if(pool.holdings, [&](const Holding& holding) { return holding.pod == pod; });
    if (HoldRecorded(tally, pool, *pod, cores_per_chip)) continue;
    pool.holdings.push_back({.pod = pod});
    tally.WarnGarbled(pool, pod->meta, kHamiRecord);
  }
}

}  // namespace xpuview::scheme
