// Alibaba's gpushare: pods request units of a card's memory, and the scheduler notes the card.
#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kCardCount = "aliyun.com/gpu-count";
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
  const auto hold = [&](std::string card, double memory_units, double core_units) {
    const double share =
        std::max(memory_units / size.memory, size.compute > 0 ? core_units / size.compute : 0);
    pool.holdings.push_back({&pod, std::move(card), share, memory_units, core_units});
  };

  if (memory->empty()) {
    const std::int64_t index = ParseInt(notes.Get(kIndexRecord)).value_or(-1);
    if (index < 0 || index >= cards) {
      hold("", static_cast<double>(*wanted_memory), static_cast<double>(*wanted_cores));
      return std::max<std::int64_t>(
          1, DivideUp(*wanted_memory,
                      std::max<std::int64_t>(1, static_cast<std::int64_t>(size.memory))));
    }
    (*memory)[index] = static_cast<double>(*wanted_memory);
  }
  if (cores->empty() && memory->size() == 1) {
    (*cores)[memory->begin()->first] = static_cast<double>(*wanted_cores);
  }
  for (const auto& entry : *cores) memory->try_emplace(entry.first, 0);
  for (const auto& [index, units] : *memory) hold(std::to_string(index), units, (*cores)[index]);
  return 0;
}

}  // namespace

void CountGpuShare(Tally& tally) {
  if (!tally.IsUnclaimed(kGpuShareMemory)) return;
  Pool& pool = tally.AddPool(kGpuShare, "nvidia", NvidiaModel(tally.node()));
  tally.Claim(pool, kGpuShareCore);
  tally.Claim(pool, kCardCount);
  const std::optional<Supply> memory = tally.SupplyOf(kGpuShareMemory);
  const std::int64_t cards = Units(tally.node().capacity, kCardCount).value_or(0);
  // The same cards may be advertised whole as well.
  const std::optional<std::int64_t> whole = tally.HoldUnits(pool, kNvidiaGpu, 1);
  constexpr std::int64_t kMostCards = 1024;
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
