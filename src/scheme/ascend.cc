// Huawei Ascend under MindCluster: whole chips, mixed insertion and static vNPUs.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kPrefix = "huawei.com/";

// A resource name taken apart: `Ascend310P`, `Ascend310P-VPro` or `Ascend910-5c.1cpu.16g`.
struct Unit {
  std::string_view chip;
  std::string_view board;  // The product, under mixed insertion.
  std::int64_t cores = 0;  // Of a vNPU; 0 for a whole chip.
};

std::optional<Unit> ParseUnit(std::string_view name) {
  const bool prefixed = ConsumePrefix(name, kPrefix);
  const std::size_t dash = name.find('-');
  Unit unit{.chip = name.substr(0, dash)};
  if (unit.chip != "Ascend310" && unit.chip != "Ascend310P" && unit.chip != "Ascend910" &&
      !(prefixed && name == "npu")) {
    return std::nullopt;
  }
  if (dash == std::string_view::npos) return unit;
  const std::string_view variant = name.substr(dash + 1);
  if (variant == "V") unit.board = "Atlas 300V";
  if (variant == "VPro") unit.board = "Atlas 300V Pro";
  if (variant == "IPro") unit.board = "Atlas 300I Pro";
  if (!unit.board.empty()) return unit;

  constexpr std::int64_t kMostCores = 1024;
  std::string_view cores = variant.substr(0, variant.find('.'));
  unit.cores = ConsumeSuffix(cores, "c") ? ParseInt(cores).value_or(0) : 0;
  return unit.cores > 0 && unit.cores <= kMostCores ? std::optional(unit) : std::nullopt;
}

std::string ChipModel(const Tally& tally, const Unit& unit) {
  if (!unit.board.empty()) return std::string(unit.board);
  std::string_view chip = tally.Label("node.kubernetes.io/npu.chip.name");
  if (chip.empty() && unit.chip == "npu") return {};
  if (chip.empty()) chip = unit.chip;
  ConsumePrefix(chip, "Ascend");
  return ModelName(fmt::format("Ascend{}", chip));
}

// The AI cores of one chip: from `servertype` (Ascend910B-20), else from what is known of the chip,
// else from a template that only one size of chip has.
std::optional<std::int64_t> CoresPerChip(const Tally& tally, const Unit& unit) {
  const std::string_view type = tally.Label("servertype");
  const std::optional<std::int64_t> labelled = ParseInt(type.substr(type.rfind('-') + 1));
  const bool names_chip = type.starts_with("Ascend") || type.starts_with("npu-");
  if (names_chip && labelled >= unit.cores && labelled <= 1024) return labelled;
  const std::string_view chip = tally.Label("node.kubernetes.io/npu.chip.name");
  if (unit.chip == "Ascend310P") return 8;
  if (chip.starts_with("910B3") || chip.starts_with("910B4") || unit.cores % 5 == 0) return 20;
  if (chip.starts_with("910B2") || unit.cores % 3 == 0) return 24;
  return std::nullopt;
}

// The resources that name one kind of unit: with and without the prefix.
using Spellings = std::vector<std::string>;

// A node that lists both spellings lists the same devices twice.
std::optional<Supply> SupplyOf(const Tally& tally, const Spellings& spellings) {
  Supply largest;
  for (const std::string& name : spellings) {
    const std::optional<Supply> supply = tally.SupplyOf(name);
    if (!supply) return std::nullopt;
    if (std::tie(supply->capacity, supply->unhealthy) >
        std::tie(largest.capacity, largest.unhealthy)) {
      largest = *supply;
    }
  }
  return largest;
}

std::optional<std::int64_t> Hold(Tally& tally, Pool& pool, const Spellings& spellings,
                                 std::optional<double> share) {
  std::optional<std::int64_t> held = 0;
  for (const std::string& name : spellings) Accumulate(held, tally.HoldUnits(pool, name, share));
  return held;
}

void CountChips(Tally& tally, const Unit& unit, const Spellings& spellings) {
  Pool& pool = tally.AddPool(kWhole, "ascend", ChipModel(tally, unit));
  tally.CountWholeCards(pool, spellings.front(), SupplyOf(tally, spellings),
                        Hold(tally, pool, spellings, 1));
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

// The API does not say which chips the vNPUs were cut from, so as few as can be are assumed.
void CountVnpus(Tally& tally, const std::vector<std::pair<Unit, Spellings>>& kinds) {
  constexpr std::int64_t kMostVnpus = 4096;
  Pool& pool = tally.AddPool("vnpu", "ascend", ChipModel(tally, kinds.front().first));
  std::optional<std::int64_t> chip_cores;
  for (const auto& kind : kinds) chip_cores = std::max(chip_cores, CoresPerChip(tally, kind.first));

  Sizes all;
  Sizes unhealthy;
  std::optional<std::int64_t> held = 0;
  std::int64_t vnpus = 0;
  bool understood = true;
  for (const auto& [unit, spellings] : kinds) {
    const std::optional<Supply> supply = SupplyOf(tally, spellings);
    const bool fits = chip_cores >= unit.cores;
    const double share =
        static_cast<double>(unit.cores) / static_cast<double>(chip_cores.value_or(1));
    Accumulate(held, Hold(tally, pool, spellings, fits ? std::optional(share) : std::nullopt));
    understood =
        understood && fits && supply && supply->capacity > 0 && supply->capacity <= kMostVnpus;
    if (!understood) continue;
    all[unit.cores] += supply->capacity;
    unhealthy[unit.cores] += supply->unhealthy;
    vnpus += supply->capacity;
  }
  if (!understood) {
    return tally.Warn("uncounted", pool,
                      "its vNPUs cannot be turned into chips: that takes their capacity and a "
                      "servertype label with the chip's AI cores, such as Ascend910-32");
  }
  pool.unheld = 0;
  pool.total_is_estimate = vnpus > 1;
  AddCut(pool, {ChipsToHold(all, *chip_cores), ChipsToHold(unhealthy, *chip_cores), held},
         /*units_are_whole_cards=*/false);
}

}  // namespace

void CountAscend(Tally& tally) {
  const std::vector<std::string> names = tally.Unclaimed();
  std::map<std::string_view, std::pair<Unit, Spellings>> by_bare_name;
  for (const std::string& name : names) {
    const std::optional<Unit> unit = ParseUnit(name);
    if (!unit) continue;
    std::string_view bare = name;
    ConsumePrefix(bare, kPrefix);
    by_bare_name.try_emplace(bare, *unit, Spellings()).first->second.second.push_back(name);
  }
  std::vector<std::pair<Unit, Spellings>> vnpus;
  for (const auto& entry : by_bare_name) {
    const auto& [unit, spellings] = entry.second;
    if (unit.cores > 0) {
      vnpus.push_back(entry.second);
    } else {
      CountChips(tally, unit, spellings);
    }
  }
  if (!vnpus.empty()) CountVnpus(tally, vnpus);
}

bool IsAscendResource(std::string_view name) { return ParseUnit(name).has_value(); }

}  // namespace xpuview::scheme
