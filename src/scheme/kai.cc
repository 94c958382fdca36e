// KAI Scheduler's fractions. A reservation pod takes a whole card from the device plugin, and the
// pods that share it have no GPU limit, only an annotation and the label of the card's group.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/schemes.h"
#include "scheme/shares.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kFraction = "gpu-fraction";
constexpr std::string_view kMemory = "gpu-memory";
constexpr std::string_view kDevices = "gpu-fraction-num-devices";
constexpr std::string_view kContainer = "gpu-fraction-container-name";
constexpr std::string_view kUuid = "run.ai/reserve_for_gpu_index";
constexpr std::string_view kGroup = "runai-gpu-group";

bool IsReservation(const Pod& pod) {
  return pod.requests.Has(kNvidiaGpu) && pod.meta.labels.Find(kGroup);
}

// One for each of its cards.
std::vector<std::string> GroupsOf(const Pod& pod) {
  std::vector<std::string> groups;
  for (auto [key, value] : pod.meta.labels.Entries()) {
    if (key == kGroup) AddUnique(groups, value);
    if (ConsumePrefix(key, kGroup) && ConsumePrefix(key, "/")) AddUnique(groups, key);
  }
  return groups;
}

struct Fraction {
  std::optional<double> share;  // Of each card.
  std::optional<std::int64_t> cards;
};

// Either number is absent if it is garbled.
struct Request {
  std::string_view key;
  std::optional<double> amount;
  std::optional<std::int64_t> cards;
};

Request RequestOf(const Pod& pod) {
  const StringMap& notes = pod.meta.annotations;
  const std::string_view key = notes.Find(kFraction) ? kFraction : kMemory;
  const std::optional<double> amount = ParseDouble(Trim(notes.Get(key)));
  const std::optional<std::int64_t> cards = ParseInt(Trim(notes.Find(kDevices).value_or("1")));
  return {key, amount > 0 && (key == kMemory || amount <= 1) ? amount : std::nullopt,
          cards > 0 && cards <= kMostCards ? cards : std::nullopt};
}

Fraction FractionOf(Tally& tally, const Pool& pool, const Pod& pod) {
  const auto [key, amount, cards] = RequestOf(pod);
  if (!amount || !cards) {
    tally.WarnGarbled(pool, pod.meta, amount ? kDevices : key);
    return {};
  }
  if (key == kFraction) return {amount, cards};
  if (pool.memory_bytes) {
    return {std::min(1.0, *amount / Ratio(*pool.memory_bytes, kMebibyte)), cards};
  }
  tally.Warn("uncounted", pool,
             fmt::format("pod {} asks for {}, but no label gives the memory of a card",
                         pod.meta.Key(), kMemory));
  return {std::nullopt, cards};
}

// The card of each group, by its UUID once the reservation pod has reported it.
std::map<std::string, std::string> NameCards(const Tally& tally, Pool& pool) {
  std::map<std::string, std::string> uuids;
  for (const Pod* pod : tally.pods()) {
    if (!IsReservation(*pod) && !AsksForFraction(*pod)) continue;
    for (const std::string& group : GroupsOf(*pod)) {
      std::string& uuid = uuids[group];
      const std::string_view reported = Trim(pod->meta.annotations.Get(kUuid));
      if (IsReservation(*pod)) uuid = std::max(uuid, std::string(reported));
    }
  }
  std::map<std::string, std::string> cards;
  for (const auto& [group, uuid] : uuids) {
    const std::string& id = cards[group] = uuid.empty() ? group : uuid;
    if (pool.FindCard(id) != nullptr) continue;
    // Early releases report an index, as the key says.
    const std::optional<std::int64_t> index = ParseInt(uuid);
    pool.cards.push_back({.id = id, .uuid = index ? "" : uuid, .index = index});
  }
  return cards;
}

void HoldFraction(Tally& tally, Pool& pool, const Pod& pod,
                  const std::map<std::string, std::string>& cards) {
  const Fraction fraction = FractionOf(tally, pool, pod);
  const std::string container(pod.meta.annotations.Get(kContainer));
  const std::vector<std::string> groups = GroupsOf(pod);
  for (const std::string& group : groups) {
    pool.holdings.push_back(
        {.pod = &pod, .card = cards.at(group), .share = fraction.share, .container = container});
  }
  const auto named = static_cast<std::int64_t>(groups.size());
  if (fraction.cards && fraction.cards <= named) return;
  Holding& rest = pool.holdings.emplace_back(Holding{.pod = &pod, .container = container});
  if (fraction.cards) rest.spread = *fraction.cards - named;
  if (fraction.share) rest.share = *fraction.share * static_cast<double>(*rest.spread);
}

// A reservation pod counts only while no pod of its group does.
void DropReservations(Pool& pool, const std::map<std::string, std::string>& cards) {
  std::vector<std::string> shared;
  for (Holding& holding : pool.holdings) {
    if (!IsReservation(*holding.pod)) {
      AddUnique(shared, holding.card);
    } else if (const auto card = cards.find(std::string(holding.pod->meta.labels.Get(kGroup)));
               card != cards.end() && holding.spread == 1) {
      holding.card = card->second;
    }
  }
  std::erase_if(pool.holdings, [&](const Holding& holding) {
    return IsReservation(*holding.pod) &&
           std::count(shared.begin(), shared.end(), holding.card) > 0;
  });
}

// For cards that another scheme has cut up already, or none has found.
void HoldUnknown(Tally& tally, Pool& pool) {
  for (const Pod* pod : tally.pods()) {
    if (AsksForFraction(*pod)) pool.holdings.push_back({.pod = pod});
  }
  tally.Warn("uncounted", pool,
             "it has pods with KAI's fractions, but no whole NVIDIA cards for them to be parts of");
}

}  // namespace

void CountKai(Tally& tally) {
  const std::vector<const Pod*>& pods = tally.pods();
  const auto any = [&](bool (*is)(const Pod&)) {
    return std::any_of(pods.begin(), pods.end(), [&](const Pod* pod) { return is(*pod); });
  };
  if (!any(AsksForFraction) && !any(IsReservation)) return;
  std::vector<Pool>& pools = tally.pools();
  const auto whole = std::find_if(pools.begin(), pools.end(), [](const Pool& pool) {
    return pool.scheme == kWhole && pool.vendor == "nvidia";
  });
  if (whole == pools.end()) {
    if (!any(AsksForFraction)) return;
    Pool* other = tally.PoolOf("nvidia");
    return HoldUnknown(tally, other != nullptr ? *other : tally.AddPool("kai", "nvidia"));
  }
  whole->scheme = "kai";
  const std::map<std::string, std::string> cards = NameCards(tally, *whole);
  for (const Pod* pod : pods) {
    if (AsksForFraction(*pod)) HoldFraction(tally, *whole, *pod, cards);
  }
  DropReservations(*whole, cards);
}

std::optional<ShareDemand> KaiDemand(const Pool& pool, const Pod& pod) {
  // A shared card's reservation pod has one of the node's units, until its last sharer ends.
  ShareDemand demand{.resources = {std::string(kNvidiaGpu)}, .by_share = true};
  if (!AsksForFraction(pod)) {
    const std::int64_t cards = Units(pod.requests, kNvidiaGpu).value_or(0);
    demand.asks = {{.cards = cards, .memory = 1, .alone = true}};
    return cards > 0 ? std::optional(demand) : std::nullopt;
  }
  const auto [key, amount, cards] = RequestOf(pod);
  if (!amount || !cards) {
    demand.refusal = fmt::format("KAI cannot read the annotation {}", amount ? kDevices : key);
  } else if (key == kFraction) {
    demand.asks = {{.cards = *cards, .memory = *amount}};
  } else if (pool.memory_bytes) {
    demand.asks = {{.cards = *cards, .memory = *amount / Ratio(*pool.memory_bytes, kMebibyte)}};
  } else {
    demand.asks = {{.cards = *cards}};
    demand.unevaluated = "KAI's gpu-memory, on cards whose memory no label gives";
  }
  return demand;
}

// KAI refuses a fraction beside a limit, so such a pod is not one of its own.
bool AsksForFraction(const Pod& pod) {
  const StringMap& notes = pod.meta.annotations;
  return (notes.Find(kFraction) || notes.Find(kMemory)) && !pod.requests.Has(kNvidiaGpu);
}

bool IsPlaceholderPod(const Pod& pod) {
  return IsReservation(pod) || (pod.meta.labels.Get("app") == "scaling-pod" &&
                                pod.meta.namespace_name.ends_with("-scale-adjust"));
}

bool IsKaiAnnotation(std::string_view key) {
  return key == kFraction || key == kMemory || key == kDevices || key == kContainer || key == kUuid;
}

}  // namespace xpuview::scheme
