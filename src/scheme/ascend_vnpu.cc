// Ascend's vNPUs: static ones, advertised by template, and dynamic ones, advertised as AI cores.
#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "scheme/ascend.h"

namespace xpuview::scheme::ascend {
namespace {

constexpr std::string_view kNeedsCores =
    "that takes their capacity and a servertype label with the chip's AI cores, such as "
    "Ascend910-32";

// The AI cores of one chip: from `servertype` (Ascend910B-20), else from what is known of the chip,
// else from a template that only one size of chip has.
std::optional<std::int64_t> CoresPerChip(const Tally& tally, const Unit& unit) {
  const std::string_view type = tally.Label("servertype");
  const std::optional<std::int64_t> labelled = ParseInt(type.substr(type.rfind('-') + 1));
  const bool names_chip = type.starts_with("Ascend") || type.starts_with("npu-");
  if (names_chip && labelled > 0 && labelled >= unit.cores && labelled <= 1024) return labelled;
  const std::string_view chip = tally.Label("node.kubernetes.io/npu.chip.name");
  const auto template_of = [&](std::int64_t step) {
    return unit.cores > 0 && unit.cores % step == 0;
  };
  if (unit.chip == "Ascend310P" || chip.starts_with("310P")) return 8;
  if (chip.starts_with("910B3") || chip.starts_with("910B4") || template_of(5)) return 20;
  if (chip.starts_with("910B2") || template_of(3)) return 24;
  return std::nullopt;
}

// How many vNPUs there are of each size, largest first.
using Sizes = std::map<std::int64_t, std::int64_t, std::greater<>>;

// Fills one chip after another with the largest vNPUs that still fit.
std::int64_t ChipsToHold(Sizes sizes, std::int64_t chip_cores) {
  std::int64_t chips = 0;
  for (const auto& [cores, left] : sizes) {
    while (left > 0) {
      std::int64_t room = chip_cores;
      for (auto& size : sizes) {
        const std::int64_t placed = std::min(size.second, room / size.first);
        size.second -= placed;
        room -= placed * size.first;
      }
      ++chips;
    }
  }
  return chips;
}

// `3-vir02` for a slice of chip 3, or `0,1` for whole chips. Absent if it is garbled.
std::optional<std::set<std::int64_t>> ParseCoreRecord(std::string_view text) {
  std::set<std::int64_t> chips;
  for (const std::string_view entry : Split(text, ',')) {
    if (Trim(entry).empty()) continue;
    const std::size_t dash = entry.find('-');
    const std::int64_t chip = ParseInt(Trim(entry.substr(0, dash))).value_or(-1);
    const bool has_template =
        dash == std::string_view::npos || entry.substr(dash).starts_with("-vir");
    if (chip < 0 || chip >= kMostCards || !has_template) return std::nullopt;
    chips.insert(chip);
  }
  return chips;
}

// A request is one template's cores, on one chip, or all the cores of some chips.
void PlaceCores(Tally& tally, Pool& pool, Holding request) {
  const Pod& pod = *request.pod;
  if (request.share) request.spread = CardsToHold(*request.share);
  std::optional<std::set<std::int64_t>> chips =
      ParseCoreRecord(pod.meta.annotations.Get(kCoreResource));
  if (!chips) tally.WarnGarbled(pool, pod.meta, kCoreResource);
  if (const auto mounted = DevicesOf(tally, pool, pod, kCoreResource); !mounted.empty()) {
    chips.emplace();
    for (const DeviceId& id : mounted) chips->insert(id.chip);
  }
  if (!request.share || !chips || request.spread != static_cast<std::int64_t>(chips->size())) {
    return pool.holdings.push_back(std::move(request));
  }
  for (const std::int64_t chip : *chips) {
    pool.holdings.push_back({.pod = &pod,
                             .card = CardAt(pool, chip).id,
                             .share = *request.share / static_cast<double>(chips->size()),
                             .container = request.container});
  }
}

}  // namespace

void CountStaticVnpus(Tally& tally, const std::vector<Offer>& offers, const Devices& devices) {
  constexpr std::int64_t kMostVnpus = 4096;
  Pool& pool = AddChipPool(tally, "vnpu", offers.front().unit);
  std::optional<std::int64_t> chip_cores;
  for (const Offer& offer : offers) {
    chip_cores = std::max(chip_cores, CoresPerChip(tally, offer.unit));
  }

  Sizes all;
  Sizes unhealthy;
  std::int64_t vnpus = 0;
  std::int64_t cores = 0;
  bool understood = true;
  for (const Offer& offer : offers) {
    const Supply supply = SupplyOf(tally, offer).value_or(Supply());
    const std::int64_t size = offer.unit.cores;
    const bool fits = chip_cores >= size;
    for (const std::string& resource : offer.spellings) {
      tally.HoldUnits(pool, resource,
                      fits ? std::optional(Ratio(size, *chip_cores)) : std::nullopt);
    }
    understood = understood && fits && supply.capacity > 0 && supply.capacity <= kMostVnpus;
    if (!understood) continue;
    all[size] += supply.capacity;
    unhealthy[size] += supply.unhealthy;
    vnpus += supply.capacity;
    cores += supply.capacity * size;
  }
  if (!understood) {
    return tally.Warn("uncounted", pool,
                      "its vNPUs cannot be turned into chips: " + std::string(kNeedsCores));
  }
  // Unless the node lists just these vNPUs with their chips, as few chips as can be are assumed.
  std::set<std::int64_t> cut;
  std::int64_t listed = 0;
  for (const DeviceId& id : devices.all) {
    if (id.is_vnpu) cut.insert(id.chip);
    listed += id.is_vnpu ? 1 : 0;
  }
  const std::int64_t fewest = ChipsToHold(all, *chip_cores);
  if (listed != vnpus || static_cast<std::int64_t>(cut.size()) < fewest) cut.clear();
  pool.total = cut.empty() ? fewest : static_cast<std::int64_t>(cut.size());
  pool.total_is_estimate = cut.empty() && vnpus > 1;
  pool.unhealthy =
      unhealthy == all ? *pool.total : std::min(*pool.total, ChipsToHold(unhealthy, *chip_cores));
  pool.offered = Ratio(cores, *pool.total * *chip_cores);
  ApplyDevices(tally, pool, devices, [&](const DeviceId& id) { return cut.contains(id.chip); });
}

void CountDynamicVnpus(Tally& tally, const Devices& devices) {
  if (!tally.IsUnclaimed(kCoreResource)) return;
  // `huawei-Ascend310P` or `Ascend310P-8`.
  std::string_view chip = tally.Label("accelerator");
  if (!ConsumePrefix(chip, "huawei-")) chip = Split(tally.Label("servertype"), '-').front();
  const Unit unit{.chip = chip.starts_with("Ascend") ? chip : "npu"};
  Pool& pool = AddChipPool(tally, "vnpu", unit);
  tally.CountEqualParts(pool, kCoreResource, CoresPerChip(tally, unit), kNeedsCores);
  if (!pool.total) return;
  for (Holding& request : std::exchange(pool.holdings, {})) {
    PlaceCores(tally, pool, std::move(request));
  }
  // The same chips may be advertised whole as well.
  for (const std::string& resource : tally.Unclaimed()) {
    const std::optional<Unit> whole = ParseUnit(resource);
    if (whole && whole->cores == 0 && tally.Capacity(resource) == pool.total) {
      tally.HoldUnits(pool, resource, 1);
    }
  }
  ApplyDevices(tally, pool, devices, [](const DeviceId& /*id*/) { return true; });
}

}  // namespace xpuview::scheme::ascend
