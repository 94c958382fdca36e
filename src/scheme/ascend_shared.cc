// Ascend chips that are advertised under the name of whole ones, but as replicas
// (-shareDevCount) or as 100 percent each (soft sharing).
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "scheme/ascend.h"
#include "scheme/model_name.h"

namespace xpuview::scheme::ascend {
namespace {

bool IsReplica(const DeviceId& id) { return id.replica.has_value(); }

std::int64_t ChipsAmong(const std::vector<DeviceId>& devices) {
  std::set<std::int64_t> chips;
  for (const DeviceId& id : devices) chips.insert(id.chip);
  return static_cast<std::int64_t>(chips.size());
}

// The label is set by hand, so it may be missing.
bool IsSoftShared(const Tally& tally, std::int64_t capacity, const Devices& devices) {
  return tally.Label("huawei.com/scheduler.chip1softsharedev.enable") == "true" ||
         std::any_of(tally.pods().begin(), tally.pods().end(),
                     [](const Pod* pod) { return pod->meta.annotations.Find(kCoreQuota); }) ||
         (!devices.all.empty() && capacity == kPercent * ChipsAmong(devices.all));
}

// Every replica that a record names: free, unhealthy or given to a pod.
std::vector<DeviceId> ReplicasSeen(const Tally& tally, std::string_view resource,
                                   const Devices& devices) {
  std::vector<DeviceId> seen;
  const auto add = [&](const std::vector<DeviceId>& list) {
    std::copy_if(list.begin(), list.end(), std::back_inserter(seen), IsReplica);
  };
  for (const auto* list : {&devices.all, &devices.free, &devices.unhealthy}) add(*list);
  for (const Pod* pod : tally.pods()) {
    for (const std::string_view key : {kMounted, kKubeletChoice, resource}) {
      add(ParseDeviceIds(pod->meta.annotations.Get(key)).value_or(std::vector<DeviceId>()));
    }
  }
  return seen;
}

// Known once the chips seen and the highest replica seen account for the whole capacity.
std::optional<std::int64_t> ReplicasPerChip(const std::vector<DeviceId>& seen,
                                            std::int64_t capacity) {
  std::int64_t replicas = 0;
  for (const DeviceId& id : seen) replicas = std::max(replicas, *id.replica + 1);
  return replicas > 0 && replicas * ChipsAmong(seen) == capacity ? std::optional(replicas)
                                                                 : std::nullopt;
}

void PlaceReplicas(Tally& tally, Pool& pool, std::string_view resource, std::int64_t per_chip) {
  for (Holding& request : std::exchange(pool.holdings, {})) {
    const std::vector<DeviceId> mounted = DevicesOf(tally, pool, *request.pod, resource);
    if (request.spread != static_cast<std::int64_t>(mounted.size()) ||
        !std::all_of(mounted.begin(), mounted.end(), IsReplica)) {
      pool.holdings.push_back(std::move(request));
      continue;
    }
    std::map<std::int64_t, std::int64_t> by_chip;
    for (const DeviceId& id : mounted) ++by_chip[id.chip];
    for (const auto& [chip, replicas] : by_chip) {
      pool.holdings.push_back({.pod = request.pod,
                               .card = CardAt(pool, chip).id,
                               .share = Ratio(replicas, per_chip),
                               .container = request.container});
    }
  }
}

// The request is the percentage of AI cores, all on one chip. The memory quota is in MiB.
void PlaceSoftShare(Tally& tally, Pool& pool, std::string_view resource, Holding& holding) {
  const Pod& pod = *holding.pod;
  if (!holding.share) return;
  holding.spread = CardsToHold(*holding.share);
  holding.compute = *holding.share;
  const std::optional<std::string_view> quota = pod.meta.annotations.Find(kMemoryQuota);
  const std::optional<double> mebibytes = ParseDouble(Trim(quota.value_or("0")));
  if (!(mebibytes >= 0)) {
    holding = {.pod = &pod};
    return tally.WarnGarbled(pool, pod.meta, kMemoryQuota);
  }
  // Of a chip of unknown size, the memory does not matter if it would not even on the smallest.
  constexpr std::int64_t kSmallestChip = std::int64_t{32} << 30;
  const std::optional<std::int64_t> chip_bytes =
      pool.memory_bytes ? pool.memory_bytes : NominalMemory(pool.model);
  holding.memory = std::min(1.0, *mebibytes / Ratio(chip_bytes.value_or(kSmallestChip), kMebibyte));
  holding.share = std::max(holding.compute, holding.memory);
  if (!chip_bytes && holding.memory > holding.compute) {
    holding.share.reset();
    tally.Warn("uncounted", pool,
               fmt::format("pod {} has a memory quota, but no label gives the memory of a chip",
                           pod.meta.Key()));
  }

  const std::vector<DeviceId> mounted = DevicesOf(tally, pool, pod, resource);
  if (holding.spread != 1 || ChipsAmong(mounted) != 1) return;
  Card& card = CardAt(pool, mounted.front().chip);
  card.memory = card.compute = 1;
  holding.card = card.id;
}

}  // namespace

bool CountSharedChips(Tally& tally, const Offer& offer, const Devices& devices) {
  const std::string& resource = offer.spellings.back();
  const std::int64_t capacity = tally.Capacity(resource);
  const DeclaredResource* declared = tally.Declared(resource);
  std::optional<std::int64_t> per_chip =
      declared != nullptr ? declared->units_per_card : std::nullopt;
  if (capacity == 0 || per_chip == 1) return false;
  const bool is_soft = IsSoftShared(tally, capacity, devices);
  const std::vector<DeviceId> replicas = ReplicasSeen(tally, resource, devices);
  if (!per_chip && !is_soft && replicas.empty() && capacity < kPercent) return false;
  if (!per_chip) per_chip = is_soft ? kPercent : ReplicasPerChip(replicas, capacity);

  Pool& pool = AddChipPool(tally, "shared", offer.unit);
  tally.CountEqualParts(
      pool, resource, per_chip,
      fmt::format("its chips are shared, and no record says how many ways; {}", kDeclareUnits));
  if (!pool.total) return true;
  if (is_soft) {
    for (Holding& holding : pool.holdings) PlaceSoftShare(tally, pool, resource, holding);
  } else {
    PlaceReplicas(tally, pool, resource, *per_chip);
  }
  ApplyDevices(tally, pool, devices, [](const DeviceId& id) { return !id.is_vnpu; });
  return true;
}

}  // namespace xpuview::scheme::ascend
