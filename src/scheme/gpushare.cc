// Alibaba's gpushare: pods request units of a card's memory, and the scheduler notes the card.
#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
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

// What a pod asks for in all, and what its records place on each card.
struct Reservation {
  double memory = 0;
  double cores = 0;
  UnitsByCard memory_by_card;
  UnitsByCard cores_by_card;
};

std::optional<Reservation> ReservationOf(Tally& tally, const Pool& pool, const Pod& pod) {
  const auto cards = static_cast<std::int64_t>(pool.cards.size());
  const StringMap& notes = pod.meta.annotations;
  std::optional<UnitsByCard> memory = ParseRecord(notes.Get(kMemoryRecord), cards);
  std::optional<UnitsByCard> cores = ParseRecord(notes.Get(kCoreRecord), cards);
  const std::optional<std::int64_t> wanted_memory = Units(pod.requests, kGpuShareMemory);
  const std::optional<std::int64_t> wanted_cores = Units(pod.requests, kGpuShareCore);
  if (!memory || !cores) tally.WarnGarbled(pool, pod.meta, memory ? kCoreRecord : kMemoryRecord);
  if (!memory || !cores || !wanted_memory || !wanted_cores) return std::nullopt;

  const auto memory_units = static_cast<double>(*wanted_memory);
  const auto core_units = static_cast<double>(*wanted_cores);
  const std::int64_t index = ParseInt(notes.Get(kIndexRecord)).value_or(-1);
  if (memory->empty() && index >= 0 && index < cards && memory_units <= pool.cards[0].memory) {
    (*memory)[index] = memory_units;
  }
  if (cores->empty()) {
    for (const auto& entry : *memory) {
      (*cores)[entry.first] = core_units / static_cast<double>(memory->size());
    }
  }
  for (const auto& entry : *cores) memory->try_emplace(entry.first, 0);
  return Reservation{memory_units, core_units, std::move(*memory), std::move(*cores)};
}

void Hold(Pool& pool, const Pod& pod, Reservation reservation) {
  const Card& size = pool.cards.front();
  const auto hold = [&](std::string card, double memory, double cores) -> Holding& {
    const double share =
        std::max(memory / size.memory, size.compute > 0 ? cores / size.compute : 0);
    Holding& holding =
        pool.holdings.emplace_back(Holding{&pod, std::move(card), share, memory, cores});
    holding.container = SoleContainer(pod, kGpuShareMemory);
    return holding;
  };
  // The scheduler counts the request, so what the records fall short of it is held somewhere.
  for (const auto& [card, units] : reservation.memory_by_card) {
    hold(std::to_string(card), units, reservation.cores_by_card[card]);
    reservation.memory -= units;
    reservation.cores -= reservation.cores_by_card[card];
  }
  constexpr double kLeastUnit = 0.5;
  if (reservation.memory < kLeastUnit && reservation.cores < kLeastUnit) return;
  Holding& rest = hold("", std::max(0.0, reservation.memory), std::max(0.0, reservation.cores));
  // Each container may have a card of its own.
  const std::int64_t containers =
      std::count_if(pod.containers.begin(), pod.containers.end(), [](const Container& container) {
        return container.role != ContainerRole::kInit && container.extended.Has(kGpuShareMemory);
      });
  rest.spread = std::max<std::int64_t>(1, CardsToHold(rest.share.value_or(0))) +
                std::max<std::int64_t>(0, containers - 1);
}

}  // namespace

void CountGpuShare(Tally& tally) {
  if (!tally.IsUnclaimed(kGpuShareMemory)) return;
  Pool& pool = tally.AddPool(kGpuShare, "nvidia");
  tally.Claim(pool, kGpuShareCore);
  tally.Claim(pool, kGpuShareCount);
  const std::optional<Supply> memory = tally.SupplyOf(kGpuShareMemory);
  const std::int64_t cards = tally.Capacity(kGpuShareCount);
  // The same cards may be advertised whole as well.
  tally.HoldUnits(pool, kNvidiaGpu, 1);

  if (!memory || memory->capacity == 0 || cards == 0 || cards > kMostCards) {
    tally.HoldUnits(pool, kGpuShareMemory, std::nullopt);
    return tally.Warn("uncounted", pool,
                      "it does not advertise both aliyun.com/gpu-mem and aliyun.com/gpu-count, so "
                      "its cards are not counted");
  }
  tally.Claim(pool, kGpuShareMemory);

  const double card_memory = Ratio(memory->capacity, cards);
  for (std::int64_t index = 0; index < cards; ++index) {
    Card& card = CardAt(pool, index);
    card.memory = card_memory;
    card.compute = Ratio(tally.Capacity(kGpuShareCore), cards);
  }
  // The API does not record the unit, but no card has under 1 GiB or as much as 1 TiB.
  pool.memory_unit_bytes = card_memory < 1024 ? 1 << 30 : 1 << 20;
  if (!pool.memory_bytes) {
    pool.memory_bytes = static_cast<std::int64_t>(card_memory * *pool.memory_unit_bytes);
  }
  pool.total = cards;
  pool.unhealthy = DivideUp(cards * memory->unhealthy, memory->capacity);

  for (Holding& holding : pool.holdings) holding.memory = holding.share.value_or(0) * card_memory;
  for (const Pod* pod : tally.pods()) {
    if (!pod->requests.Has(kGpuShareMemory) && !pod->requests.Has(kGpuShareCore)) continue;
    if (std::optional<Reservation> reservation = ReservationOf(tally, pool, *pod)) {
      Hold(pool, *pod, std::move(*reservation));
    } else {
      pool.holdings.push_back({.pod = pod});
    }
  }
}

bool IsGpuShareAnnotation(std::string_view key) {
  return key == kMemoryRecord || key == kCoreRecord || key == kIndexRecord;
}

}  // namespace xpuview::scheme
