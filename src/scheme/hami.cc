// HAMi and Volcano vGPU: the node's register annotation lists the cards, and each pod's annotation
// its parts of them. The advertised resource counts slots.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

// Where one kind of card is recorded.
struct Keys {
  std::string scheme;
  std::string vendor;
  std::string register_key;
  std::string pod_key;
  std::string count_resource;  // The other resources of the kind start like this one...
  std::string family;          // ...up to here.
};

std::optional<Keys> KeysFor(std::string_view register_key) {
  const std::string key(register_key);
  const std::string gpu(kNvidiaGpu);
  if (key == "hami.io/node-nvidia-register") {
    return Keys{"hami", "nvidia", key, "hami.io/vgpu-devices-allocated", gpu, gpu};
  }
  if (key == "4pd.io/node-nvidia-register") {
    return Keys{"hami", "nvidia", key, "4pd.io/vgpu-ids-new", gpu, gpu};
  }
  if (key == "volcano.sh/node-vgpu-register") {
    return Keys{"volcano-vgpu",           "nvidia",          key, "volcano.sh/vgpu-ids-new",
                "volcano.sh/vgpu-number", "volcano.sh/vgpu-"};
  }
  if (std::string_view chip = register_key;
      ConsumePrefix(chip, "hami.io/node-register-") && chip.starts_with("Ascend")) {
    const std::string resource = fmt::format("huawei.com/{}", chip);
    return Keys{"hami",   "ascend",      key, fmt::format("hami.io/{}-devices-allocated", chip),
                resource, resource + '-'};
  }
  return std::nullopt;
}

struct Register {
  std::vector<Card> cards;
  std::vector<std::string> models;
  double slots = 0;

  // Returns whether the entry makes sense.
  bool Add(std::string_view id, std::optional<double> count, std::optional<double> memory,
           std::optional<double> cores, std::string_view model, bool healthy) {
    if (cards.size() == kMostCards) return false;
    const bool repeated =
        std::any_of(cards.begin(), cards.end(), [&](const Card& card) { return card.id == id; });
    if (id.empty() || repeated || !(count >= 0) || !(memory > 0) || !(cores >= 0)) return false;
    cards.push_back({std::string(id), healthy, *memory, *cores});
    AddUnique(models, ModelName(model));
    slots += *count;
    return true;
  }
};

std::optional<Register> ParseRegister(std::string_view text) {
  Register parsed;
  bool sound = true;
  if (text.starts_with('[')) {
    JsonParser parser;
    // Zero values are left out, so a card with no `health` is unhealthy.
    parser.Parse(text).value_or(Json()).ForEachElement([&](Json card) {
      sound &= parsed.Add(card["id"].StringOrEmpty(), card["count"].AsDouble().value_or(0),
                          card["devmem"].AsDouble(), card["devcore"].AsDouble().value_or(0),
                          card["type"].StringOrEmpty(), card["health"].AsBool() == true);
    });
  } else {
    for (const std::string_view entry : Split(text, ':')) {
      if (entry.empty()) continue;
      std::vector<std::string_view> fields = Split(entry, ',');
      // Volcano's six fields lack the cores, which are 100, and the NUMA node.
      if (fields.size() == 6) {
        fields = {fields[0], fields[1], fields[2], "100", fields[3], "", fields[4]};
      }
      sound &= (fields.size() == 7 || fields.size() == 9) &&
               (fields[6] == "true" || fields[6] == "false") &&
               parsed.Add(fields[0], ParseDouble(fields[1]), ParseDouble(fields[2]),
                          ParseDouble(fields[3]), fields[4], fields[6] == "true");
    }
  }
  return sound && !parsed.cards.empty() ? std::optional(std::move(parsed)) : std::nullopt;
}

// Whether the record has places for the init containers, as newer releases write it.
bool CoversInitContainers(const Pod& pod, std::size_t places) {
  return places == pod.containers.size();
}

struct Parts {
  double memory = 0;
  double cores = 0;
};

// The pod's parts by card. `;` ends a container, `:` a device: `UUID,vendor,MiB,cores`.
std::optional<std::map<std::string, Parts>> ParseAllocation(const Pod& pod, std::string_view text) {
  ConsumeSuffix(text, ";");
  const std::vector<std::string_view> places = Split(text, ';');
  std::map<std::string, Parts> running;
  std::map<std::string, Parts> starting;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool is_init =
        CoversInitContainers(pod, places.size()) && pod.containers[i].role == ContainerRole::kInit;
    for (const std::string_view device : Split(places[i], ':')) {
      if (device.empty() || device.starts_with(',')) continue;  // How some releases write none.
      const std::vector<std::string_view> fields = Split(device, ',');
      const auto memory = fields.size() >= 4 ? ParseDouble(fields[2]) : std::nullopt;
      const auto cores = fields.size() >= 4 ? ParseDouble(fields[3]) : std::nullopt;
      if (!(memory >= 0) || !(cores >= 0)) return std::nullopt;
      // Dynamic MIG appends `[template-slot]`.
      const std::string card(fields[0].substr(0, fields[0].find('[')));
      Parts& parts = (is_init ? starting : running)[card];
      parts = is_init ? Parts{std::max(parts.memory, *memory), std::max(parts.cores, *cores)}
                      : Parts{parts.memory + *memory, parts.cores + *cores};
    }
  }
  if (running.empty() && starting.empty()) return std::nullopt;
  if (pod.initialized) return running;
  for (const auto& [card, parts] : starting) {
    Parts& peak = running[card];
    peak = {std::max(peak.memory, parts.memory), std::max(peak.cores, parts.cores)};
  }
  return running;
}

// Returns whether the record could be understood.
bool HoldRecorded(Pool& pool, const Pod& pod, std::string_view record) {
  const auto allocation = ParseAllocation(pod, record);
  if (!allocation) return false;
  std::vector<Holding> holdings;
  for (const auto& entry : *allocation) {
    const auto card = std::find_if(pool.cards.begin(), pool.cards.end(),
                                   [&](const Card& known) { return known.id == entry.first; });
    if (card == pool.cards.end()) return false;
    const auto [memory, cores] = entry.second;
    const double share =
        std::max(memory / card->memory, card->compute > 0 ? cores / card->compute : 0);
    holdings.push_back({&pod, card->id, share, memory, cores});
  }
  pool.holdings.insert(pool.holdings.end(), holdings.begin(), holdings.end());
  return true;
}

void HoldShares(Tally& tally, Pool& pool, const Keys& keys) {
  for (const Pod* pod : tally.pods()) {
    const std::optional<std::string_view> record = pod->meta.annotations.Find(keys.pod_key);
    if (record ? HoldRecorded(pool, *pod, *record) : !pod->requests.Has(keys.count_resource)) {
      continue;
    }
    pool.holdings.push_back({.pod = pod});
    if (pool.cards.empty()) continue;
    if (record) {
      tally.WarnGarbled(pool, pod->meta, keys.pod_key);
    } else {
      tally.Warn(
          "uncounted", pool,
          fmt::format("pod {} has no {}, so its share is unknown", pod->meta.Key(), keys.pod_key));
    }
  }
}

void CountRegister(Tally& tally, const Keys& keys, std::string_view text) {
  std::optional<Register> registered = ParseRegister(Trim(text));
  const std::optional<Supply> supply = tally.SupplyOf(keys.count_resource);
  const std::int64_t capacity = supply ? supply->capacity : 0;
  const auto cards = static_cast<std::int64_t>(registered ? registered->cards.size() : 0);
  // A register outlives its plugin, and another may have taken over the cards.
  const bool replaced =
      capacity == 0 ? tally.Advertises(kNvidiaGpu) && keys.vendor == "nvidia"
                    : !tally.IsUnclaimed(keys.count_resource) ||
                          (capacity == cards && registered->slots > static_cast<double>(cards));
  if (replaced) return;

  Pool& pool = tally.AddPool(keys.scheme, keys.vendor, "");
  tally.Claim(pool, keys.count_resource);
  for (const std::string& resource : tally.Unclaimed()) {
    if (resource.starts_with(keys.family)) tally.Claim(pool, resource);
  }
  if (registered) {
    pool.models = std::move(registered->models);
    pool.cards = std::move(registered->cards);
  } else {
    tally.WarnGarbled(pool, tally.node().meta, keys.register_key);
  }
  HoldShares(tally, pool, keys);
  if (!registered || !supply) return;

  if (supply->unhealthy == supply->capacity) {
    for (Card& card : pool.cards) card.healthy = false;
  }
  pool.total = cards;
  pool.unhealthy = std::count_if(pool.cards.begin(), pool.cards.end(),
                                 [](const Card& card) { return card.healthy == false; });
  ScaleOversubscribed(pool);
  CountUnheldCards(pool, 0);
}

}  // namespace

void CountHami(Tally& tally) {
  // In reverse, so that hami.io's register goes before the one that 4pd.io left behind.
  const auto annotations = tally.node().meta.annotations.Entries();
  for (auto entry = annotations.rbegin(); entry != annotations.rend(); ++entry) {
    if (const auto keys = KeysFor(entry->first)) CountRegister(tally, *keys, entry->second);
  }
}

bool IsHamiAnnotation(std::string_view key) {
  return (key.starts_with("hami.io/") || key.starts_with("4pd.io/") ||
          key.starts_with("volcano.sh/")) &&
         (Contains(key, "register") || key.ends_with("-devices-allocated") ||
          key.ends_with("/vgpu-ids-new") || key.ends_with("/vgpu-node"));
}

std::string_view HamiReservedNode(const Pod& pod) {
  for (const std::string_view key :
       {"hami.io/vgpu-node", "4pd.io/vgpu-node", "volcano.sh/vgpu-node"}) {
    if (const auto node = pod.meta.annotations.Find(key)) return *node;
  }
  return {};
}

}  // namespace xpuview::scheme
