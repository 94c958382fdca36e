// Huawei Ascend under MindCluster: whole chips and mixed insertion, and the way to the other modes.
#include "scheme/ascend.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "scheme/hardware.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace ascend {
namespace {

// The scheduler counts the request, so a record that names other than that many is not believed.
void HoldChips(Tally& tally, Pool& pool, const Pod& pod, const std::string& resource,
               const std::function<bool(const DeviceId&)>& belongs) {
  Holding request = UnplacedUnits(pod, resource, 1);
  std::set<std::int64_t> chips;
  for (const DeviceId& id : DevicesOf(tally, pool, pod, resource)) {
    if (belongs(id)) chips.insert(id.chip);
  }
  if (request.spread != static_cast<std::int64_t>(chips.size())) {
    return pool.holdings.push_back(std::move(request));
  }
  for (const std::int64_t chip : chips) {
    pool.holdings.push_back(
        {.pod = &pod, .card = CardAt(pool, chip).id, .share = 1, .container = request.container});
  }
}

void CountChips(Tally& tally, const Offer& offer, const Devices& devices, bool is_only_offer) {
  std::set<std::int64_t> cut;  // Into static vNPUs.
  for (const DeviceId& id : devices.all) {
    if (id.is_vnpu && !is_only_offer) cut.insert(id.chip);
  }
  // Devices can be renamed, which does not matter when there is just one sort.
  const auto belongs = [&](const DeviceId& id) {
    return !id.is_vnpu && !cut.contains(id.chip) &&
           (is_only_offer || id.type == WithoutDomain(offer.spellings.front()));
  };
  Pool& pool = AddChipPool(tally, kWhole, offer.unit);
  for (const std::string& resource : offer.spellings) {
    tally.Claim(pool, resource);
    for (const Pod* pod : tally.pods()) {
      if (pod->requests.Has(resource)) HoldChips(tally, pool, *pod, resource, belongs);
    }
  }
  tally.DoubtClashes(pool);
  tally.CountWholeCards(pool, offer.spellings.front(), SupplyOf(tally, offer));
  ApplyDevices(tally, pool, devices, belongs);
}

}  // namespace

Pool& AddChipPool(Tally& tally, std::string_view scheme, const Unit& unit) {
  Pool& pool = tally.AddPool(scheme, "ascend");
  if (!unit.board.empty()) pool.model = unit.board;
  if (pool.model.empty() && unit.chip != "npu") pool.model = AscendModel(unit.chip);
  return pool;
}

std::optional<Supply> SupplyOf(const Tally& tally, const Offer& offer) {
  Supply largest;
  for (const std::string& name : offer.spellings) {
    const std::optional<Supply> supply = tally.SupplyOf(name);
    if (!supply) return std::nullopt;
    if (std::tie(supply->capacity, supply->unhealthy) >
        std::tie(largest.capacity, largest.unhealthy)) {
      largest = *supply;
    }
  }
  return largest;
}

}  // namespace ascend

void CountAscend(Tally& tally) {
  using namespace ascend;
  const std::vector<std::string> names = tally.Unclaimed();
  std::map<std::string_view, Offer> offers;
  for (const std::string& name : names) {
    if (const std::optional<Unit> unit = ParseUnit(name)) {
      offers.try_emplace(WithoutDomain(name), Offer{*unit}).first->second.spellings.push_back(name);
    }
  }
  if (offers.empty() && !tally.IsUnclaimed(kCoreResource)) return;
  const Devices devices = ReadDevices(tally);
  CountDynamicVnpus(tally, devices);
  std::vector<Offer> vnpus;
  for (const auto& [bare_name, offer] : offers) {
    if (!tally.IsUnclaimed(offer.spellings.front())) continue;
    if (offer.unit.cores > 0) {
      vnpus.push_back(offer);
    } else if (!CountSharedChips(tally, offer, devices)) {
      CountChips(tally, offer, devices, offers.size() == 1);
    }
  }
  if (!vnpus.empty()) CountStaticVnpus(tally, vnpus, devices);
}

}  // namespace xpuview::scheme
