// Alibaba's gpushare: pods request units of a card's memory, and the scheduler notes the card.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kMemoryRecord = "scheduler.framework.gpushare.allocation";
constexpr std::string_view kCoreRecord = "gpushare.alibabacloud.com/core-percentage";
constexpr std::string_view kIndexRecord = "ALIYUN_COM_GPU_MEM_IDX";

using UnitsByCard = std::map<std::int64_t, double>;

// JSON of container index -> card index -> units. Empty when the pod has no such record.
std::optional<UnitsByCard> ParseRecord(std::string_view text, std::int64_t cards) {
  UnitsByCard units;
  if (Trim(text).empty()) return units;
  JsonParser parser;
  const Json record = parser.Parse(text).value_or(Json());
  bool sound = record.IsObject();
  record.ForEachMember([&](std::string_view /*container*/, Json by_card) {
    sound &= by_card.IsObject();
    by_card.ForEachMember([&](std::string_view card, Json amount) {
      const std::int64_t index = ParseInt(card).value_or(-1);
      const std::int64_t count = amount.AsInt().value_or(-1);
      sound &= index >= 0 && index < cards && count >= 0;
      units[index] += static_cast<double>(count);
    });
  });
  return sound ? std::optional(std::move(units)) : std::nullopt;
}

// Returns how many cards the pod may be on that its records do not name.
std::int64_t HoldShare(Tally& tally, Pool& pool, const Pod& pod) {
  const auto cards = static_cast<std::int64_t>(pool.cards.size());
  const StringMap& notes = pod.meta.annotations;
  std::optional<UnitsByCard> memory = ParseRecord(notes.Get(kMemoryRecord), cards);
  std::optional<UnitsByCard> cores = ParseRecord(notes.Get(kCoreRecord), cards);
  const std::optional<std::int64_t> wanted_memory = Units(pod.requests, kGpuShareMemory);
  const std::optional<std::int64_t> wanted_cores = Units(pod.requests, kGpuShareCore);
  if (!memory || !cores || !wanted_memory || !wanted_cores) {
    if (!memory || !cores) tally.WarnGarbled(pool, pod.meta, memory ? kCoreRecord : kMemoryRecord);
    pool.holdings.push_back({.pod = &pod});
    return 0;
  }
  const Card& size = pool.cards.front();
  const auto hold = [&](std::string card, double some_memory, double some_cores) {
    const double share =
        std::max(some_memory / size.memory, size.compute > 0 ? some_cores / size.compute : 0);
    pool.holdings.push_back({&pod, std::move(card), share, some_memory, some_cores});
  };

  const auto memory_units = static_cast<double>(*wanted_memory);
  const auto core_units = static_cast<double>(*wanted_cores);
  const std::int64_t index = ParseInt(notes.Get(kIndexRecord)).value_or(-1);
  if (memory->empty() && index >= 0 && index < cards && memory_units <= size.memory) {
    (*memory)[index] = memory_units;
  }
  if (cores->empty()) {
    for (const auto& entry : *memory) {
      (*cores)[entry.first] = core_units / static_cast<double>(memory->size());
    }
  }
  for (const auto& entry : *cores) memory->try_emplace(entry.first, 0);

  // The scheduler counts the request, so what the records fall short of it is held somewhere.
  double memory_left = memory_units;
  double cores_left = core_units;
  for (const auto& [card, units] : *memory) {
    hold(std::to_string(card), units, (*cores)[card]);
    memory_left -= units;
    cores_left -= (*cores)[card];
  }
  constexpr double kLeastUnit = 0.5;
  if (memory_left < kLeastUnit && cores_left < kLeastUnit) return 0;
  hold("", std::max(0.0, memory_left), std::max(0.0, cores_left));
  // Each container may have a card of its own.
  const std::int64_t containers =
      std::count_if(pod.containers.begin(), pod.containers.end(), [](const Container& container) {
        return container.role != ContainerRole::kInit && container.extended.Has(kGpuShareMemory);
      });
  const auto filled = static_cast<std::int64_t>(std::ceil(pool.holdings.back().share.value_or(0)));
  return std::max<std::int64_t>(1, filled + std::max<std::int64_t>(0, containers - 1));
}

}  // namespace

void CountGpuShare(Tally& tally) {
  if (!tally.IsUnclaimed(kGpuShareMemory)) return;
  Pool& pool = tally.AddPool(kGpuShare, "nvidia", NvidiaModel(tally.node()));
  tally.Claim(pool, kGpuShareCore);
  tally.Claim(pool, kGpuShareCount);
  const std::optional<Supply> memory = tally.SupplyOf(kGpuShareMemory);
  const std::int64_t cards = Units(tally.node().capacity, kGpuShareCount).value_or(0);
  // The same cards may be advertised whole as well.
  const std::optional<std::int64_t> whole = tally.HoldUnits(pool, kNvidiaGpu, 1);

  if (!memory || memory->capacity == 0 || cards == 0 || cards > kMostCards) {
    tally.HoldUnits(pool, kGpuShareMemory, std::nullopt);
    return tally.Warn("uncounted", pool,
                      "it does not advertise both aliyun.com/gpu-mem and aliyun.com/gpu-count, so "
                      "its cards are not counted");
  }
  tally.Claim(pool, kGpuShareMemory);

  const auto per_card = [&](std::int64_t units) {
    return static_cast<double>(units) / static_cast<double>(cards);
  };
  const double cores = per_card(Units(tally.node().capacity, kGpuShareCore).value_or(0));
  for (std::int64_t index = 0; index < cards; ++index) {
    pool.cards.push_back({std::to_string(index), std::nullopt, per_card(memory->capacity), cores});
  }
  // The API does not record the unit, but no card has under 1 GiB or as much as 1 TiB.
  pool.memory_unit_bytes = per_card(memory->capacity) < 1024 ? 1 << 30 : 1 << 20;
  pool.total = cards;
  pool.unhealthy = DivideUp(cards * memory->unhealthy, memory->capacity);

  for (Holding& holding : pool.holdings) {
    holding.memory = holding.share.value_or(0) * per_card(memory->capacity);
  }
  std::int64_t unplaced = whole.value_or(0);
  for (const Pod* pod : tally.pods()) {
    if (pod->requests.Has(kGpuShareMemory) || pod->requests.Has(kGpuShareCore)) {
      unplaced += HoldShare(tally, pool, *pod);
    }
  }
  ScaleOversubscribed(pool);
  CountUnheldCards(pool, unplaced);
}

bool IsGpuShareAnnotation(std::string_view key) {
  return key == kMemoryRecord || key == kCoreRecord || key == kIndexRecord;
}

}  // namespace xpuview::scheme
