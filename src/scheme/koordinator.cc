// Koordinator: a card is 100 of gpu-core and of gpu-memory-ratio, and the scheduler notes the minor
// numbers on the pod. Its Device object adds UUIDs, and the unhealthy cards, which leave capacity.
#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"
#include "scheme/shares.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kRecord = "scheduling.koordinator.sh/device-allocated";
constexpr std::string_view kBoth = "koordinator.sh/gpu";
constexpr std::string_view kCore = "koordinator.sh/gpu-core";
constexpr std::string_view kRatio = "koordinator.sh/gpu-memory-ratio";
constexpr std::string_view kBytes = "koordinator.sh/gpu-memory";
constexpr std::string_view kSpread = "koordinator.sh/gpu.shared";

bool AnyOurs(const Resources& resources) {
  return std::any_of(resources.begin(), resources.end(), [](const Resources::Entry& entry) {
    return entry.name.starts_with(kBoth) && !entry.amount.IsZero();
  });
}

// With amounts in percent. The share is unknown if they cannot be read, or there are none.
Holding HoldingOf(const Pod& pod, const Resources& amounts,
                  std::optional<std::int64_t> card_bytes) {
  Holding holding{.pod = &pod};
  const auto both = Units(amounts, kBoth);
  const auto core = Units(amounts, kCore);
  const auto ratio = Units(amounts, kRatio);
  const auto bytes = amounts.Get(kBytes).Whole();
  if (!both || !core || !ratio || !bytes) return holding;
  holding.compute = static_cast<double>(std::max(*both, *core));
  holding.memory = static_cast<double>(std::max(*both, *ratio));
  if (holding.memory == 0 && bytes > 0) {
    if (!(card_bytes > 0)) return holding;
    holding.memory = Ratio(*bytes, *card_bytes) * kPercent;
  }
  const double larger = std::max(holding.compute, holding.memory);
  if (larger > 0) holding.share = larger / kPercent;
  return holding;
}

struct Part {
  std::int64_t minor = 0;
  std::string uuid;
  Resources amounts;
};

// Empty when the pod has no GPU in its record, which may list other devices.
std::optional<std::vector<Part>> ParseRecord(std::string_view text) {
  JsonParser parser;
  const Json record = parser.Parse(text).value_or(Json());
  bool sound = record.IsObject() && (record["gpu"].IsArray() || record["gpu"].IsNull());
  std::vector<Part> parts;
  record["gpu"].ForEachElement([&](Json entry) {
    // A minor of 0 may be left out.
    Part& part =
        parts.emplace_back(Part{entry["minor"].IsNull() ? 0 : entry["minor"].AsInt().value_or(-1),
                                std::string(entry["id"].StringOrEmpty())});
    sound &= part.minor >= 0 && part.minor < kMostCards && entry["resources"].IsObject();
    entry["resources"].ForEachMember([&](std::string_view name, Json amount) {
      const auto parsed = Quantity::Parse(amount.AsString() ? std::string(amount.StringOrEmpty())
                                                            : amount.Serialize());
      sound &= parsed && !parsed->IsNegative();
      part.amounts.Set(name, parsed.value_or(Quantity()));
    });
  });
  return sound ? std::optional(std::move(parts)) : std::nullopt;
}

Card& AddCard(Pool& pool, std::int64_t minor, const std::string& uuid) {
  Card& card = CardAt(pool, minor);
  card.memory = card.compute = kPercent;
  if (card.uuid.empty()) card.uuid = uuid;
  return card;
}

// Returns whether the record could be understood.
bool HoldRecorded(Pool& pool, const Pod& pod, const std::vector<Part>& parts, bool cards_listed) {
  std::vector<Holding> holdings;
  for (const Part& part : parts) {
    if (cards_listed && pool.FindCard(std::to_string(part.minor)) == nullptr) return false;
    holdings.push_back(HoldingOf(pod, part.amounts, pool.memory_bytes));
    if (!holdings.back().share) return false;
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    holdings[i].card = AddCard(pool, parts[i].minor, parts[i].uuid).id;
  }
  pool.holdings.insert(pool.holdings.end(), holdings.begin(), holdings.end());
  return true;
}

void HoldRequested(Tally& tally, Pool& pool, const Pod& pod, std::string_view plain) {
  if (pod.requests.Has(plain)) pool.holdings.push_back(UnplacedUnits(pod, plain, 1));
  if (!AnyOurs(pod.requests)) return;
  Holding& holding = pool.holdings.emplace_back(HoldingOf(pod, pod.requests, pool.memory_bytes));
  if (!holding.share) return tally.WarnGarbled(pool, pod.meta, "the request");
  holding.spread = std::max(CardsToHold(*holding.share), Units(pod.requests, kSpread).value_or(0));
}

void CountFromInventory(Tally& tally, Pool& pool, const Inventory& inventory) {
  const bool sound = std::all_of(inventory.gpus.begin(), inventory.gpus.end(), [](const auto& gpu) {
    return gpu.minor >= 0 && gpu.minor < kMostCards;
  });
  if (inventory.meta.unreadable || !sound) {
    return tally.WarnGarbled(pool, inventory.meta, "spec.devices");
  }
  for (const Inventory::Gpu& gpu : inventory.gpus) {
    Card& card = AddCard(pool, gpu.minor, gpu.uuid);
    card.healthy = gpu.healthy;
    if (const auto bytes = gpu.resources.Get(kBytes).Whole(); bytes > 0) {
      pool.memory_bytes = card.memory_bytes = bytes;
    }
  }
  pool.total = static_cast<std::int64_t>(pool.cards.size());
  pool.unhealthy = std::count_if(pool.cards.begin(), pool.cards.end(),
                                 [](const Card& card) { return card.healthy == false; });
}

// The vendor's plugin may advertise the same cards, and keeps the unhealthy ones in its capacity.
void CountFromCapacity(Tally& tally, Pool& pool, std::string_view plain) {
  const std::string_view percent = tally.Advertises(kCore)    ? kCore
                                   : tally.Advertises(kRatio) ? kRatio
                                                              : kBoth;
  const std::optional<Supply> parts = tally.SupplyOf(percent);
  const std::optional<Supply> whole = tally.SupplyOf(plain);
  if (!parts || !whole || parts->capacity % kPercent != 0 ||
      parts->capacity + whole->capacity == 0) {
    return tally.Warn("uncounted", pool,
                      "its capacity of koordinator.sh/gpu-core is not 100 for each card");
  }
  const std::int64_t listed = parts->capacity / kPercent;
  pool.total = std::max(listed, whole->capacity);
  pool.unhealthy =
      std::max(whole->unhealthy,
               listed > 0 ? *pool.total - listed + DivideUp(parts->unhealthy, kPercent) : 0);
  if (const auto bytes = tally.node().capacity.Get(kBytes).Whole(); bytes > 0 && listed > 0) {
    pool.memory_bytes = *bytes / listed;
  }
}

bool IsInUse(const NodeRecords& records) {
  return AnyOurs(records.node->capacity) ||
         std::any_of(records.pods.begin(), records.pods.end(), [](const Pod* pod) {
           return !pod->Finished() && (AnyOurs(pod->requests) ||
                                       Contains(pod->meta.annotations.Get(kRecord), "\"gpu\""));
         });
}

}  // namespace

void CountKoordinator(Tally& tally) {
  const Inventory* inventory = tally.records().inventory;
  if (inventory != nullptr && inventory->gpus.empty() && !inventory->meta.unreadable) {
    inventory = nullptr;
  }
  // When every card is unhealthy, only the inventory is left.
  if (!IsInUse(tally.records()) && (inventory == nullptr || !ReadsInventory(tally.records()))) {
    return;
  }
  std::string vendor = Lowercase(tally.Label("node.koordinator.sh/gpu-vendor"));
  if (vendor.empty()) vendor = "nvidia";
  if (vendor == "huawei") vendor = "ascend";
  if (tally.PoolOf(vendor) != nullptr) return;

  Pool& pool = tally.AddPool("koordinator", vendor);
  if (pool.model.empty()) pool.model = ModelName(tally.Label("node.koordinator.sh/gpu-model"));
  std::string plain;
  for (const std::string& resource : tally.Unclaimed()) {
    const PlainResource* whole = FindPlainResource(resource);
    if (whole != nullptr && whole->vendor == vendor && plain.empty()) plain = resource;
    if (resource == plain || resource.starts_with(kBoth)) tally.Claim(pool, resource);
  }
  if (inventory != nullptr) {
    CountFromInventory(tally, pool, *inventory);
  } else {
    CountFromCapacity(tally, pool, plain);
  }
  for (const Pod* pod : tally.pods()) {
    const auto parts = ParseRecord(pod->meta.annotations.Find(kRecord).value_or("{}"));
    if (parts && parts->empty()) {
      HoldRequested(tally, pool, *pod, plain);
    } else if (!parts || !HoldRecorded(pool, *pod, *parts, inventory != nullptr && pool.total)) {
      pool.holdings.push_back({.pod = pod});
      tally.WarnGarbled(pool, pod->meta, kRecord);
    }
  }
  // Pods stay on a card that has fallen out of capacity.
  if (const auto named = static_cast<std::int64_t>(pool.cards.size());
      pool.total && named > pool.total) {
    Accumulate(pool.unhealthy, std::optional(named - *pool.total));
    pool.total = named;
    pool.total_is_estimate = true;
  }
}

std::optional<ShareDemand> KoordinatorDemand(const Pool& pool, const Pod& pod) {
  ShareDemand demand;
  for (const std::string_view name : {kBoth, kCore, kRatio, kBytes, kSpread}) {
    demand.resources.emplace_back(name);
  }
  if (!AnyOurs(pod.requests)) {
    for (const std::string& resource : pool.resources) {
      const std::int64_t cards = Units(pod.requests, resource).value_or(0);
      if (cards > 0) demand.asks.push_back({cards, kPercent, 0, kPercent, 0, /*alone=*/true});
    }
    return demand.asks.empty() ? std::nullopt : std::optional(demand);
  }
  const Holding all = HoldingOf(pod, pod.requests, pool.memory_bytes);
  const std::int64_t spread = Units(pod.requests, kSpread).value_or(0);
  const std::int64_t cards =
      std::max<std::int64_t>(1, spread > 0 ? spread : CardsToHold(all.share.value_or(0)));
  const auto each = static_cast<double>(cards);
  demand.asks = {{.cards = cards, .memory = all.memory / each, .compute = all.compute / each}};
  if (!all.share) demand.unevaluated = "Koordinator's gpu-memory, on cards of an unknown size";
  for (const std::string_view name : {kBoth, kCore, kRatio}) {
    const std::int64_t percent = Units(pod.requests, name).value_or(0);
    if (spread > 0 || percent <= kPercent || percent % kPercent == 0) continue;
    demand.refusal = fmt::format("above 100, Koordinator takes {} only in multiples of 100", name);
  }
  return demand;
}

bool ReadsInventory(const NodeRecords& records) {
  return records.node != nullptr &&
         (IsInUse(records) || records.node->meta.labels.Find("node.koordinator.sh/gpu-model"));
}

bool IsKoordinatorAnnotation(std::string_view key) { return key == kRecord; }

}  // namespace xpuview::scheme
