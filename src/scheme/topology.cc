// Alibaba's topology scheduling: whole cards, with a ConfigMap of their health and links.
#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kHeldCards = "topology.kubernetes.io/gpu-group";

// Empty when the ConfigMap lacks the key, or has something else there.
template <typename Cell, typename Read>
std::vector<std::vector<Cell>> ReadMatrix(Tally& tally, const Pool& pool, std::string_view key,
                                          const Read& read) {
  const ConfigMap& map = *tally.records().topology;
  if (!map.data.Find(key)) return {};
  JsonParser parser;
  const Json rows = parser.Parse(map.data.Get(key)).value_or(Json());
  bool sound = rows.IsArray();
  std::vector<std::vector<Cell>> matrix;
  rows.ForEachElement([&](Json row) {
    sound &= row.IsArray();
    matrix.emplace_back();
    row.ForEachElement([&](Json cell) {
      const auto value = read(cell);
      sound &= value.has_value();
      if (value) matrix.back().emplace_back(*value);
    });
  });
  if (sound) return matrix;
  tally.WarnGarbled(pool, map.meta, key);
  return {};
}

void ReadConfigMap(Tally& tally, Pool& pool) {
  const ConfigMap& map = *tally.records().topology;
  JsonParser parser;
  const Json devices = parser.Parse(map.data.Get("devices")).value_or(Json());
  if (!devices.IsObject()) tally.WarnGarbled(pool, map.meta, "devices");
  devices.ForEachMember([&](std::string_view index, Json health) {
    if (pool.cards.size() == kMostCards) return;
    pool.cards.push_back({std::string(index), health.StringOrEmpty() == "Healthy"});
  });
  std::sort(pool.cards.begin(), pool.cards.end(), [](const Card& a, const Card& b) {
    return std::pair(a.id.size(), a.id) < std::pair(b.id.size(), b.id);
  });
  pool.links.types =
      ReadMatrix<std::string>(tally, pool, "linkType", [](Json cell) { return cell.AsString(); });
  pool.links.bandwidths =
      ReadMatrix<double>(tally, pool, "bandwidth", [](Json cell) { return cell.AsDouble(); });
}

void HoldCards(Pool& pool, const Pod& pod) {
  const std::optional<std::int64_t> requested = Units(pod.requests, kTopologyGpu);
  std::vector<std::string> named;
  for (const std::string_view index : Split(pod.meta.annotations.Get(kHeldCards), ',')) {
    const bool exists =
        pool.cards.empty() || std::any_of(pool.cards.begin(), pool.cards.end(),
                                          [&](const Card& card) { return card.id == Trim(index); });
    if (exists && named.size() <= kMostCards) AddUnique(named, Trim(index));
  }
  // The scheduler counts the request, so a record that names other than that many is not believed.
  if (requested == static_cast<std::int64_t>(named.size())) {
    for (std::string& index : named) pool.holdings.push_back({&pod, std::move(index), 1.0});
    return;
  }
  Holding& holding = pool.holdings.emplace_back(Holding{.pod = &pod});
  if (requested) holding.share = static_cast<double>(*requested);
}

}  // namespace

void CountTopology(Tally& tally) {
  if (!tally.IsUnclaimed(kTopologyGpu)) return;
  Pool& pool = tally.AddPool(kTopology, "nvidia", NvidiaModel(tally.node()));
  tally.Claim(pool, kTopologyGpu);
  if (tally.records().topology != nullptr) {
    ReadConfigMap(tally, pool);
  } else {
    tally.Warn("not-listed", pool,
               "no topology ConfigMap was read for it, so its links are unknown");
  }

  // The same cards may be advertised under NVIDIA's name as well.
  std::optional<std::int64_t> held = tally.HoldUnits(pool, kNvidiaGpu, 1);
  for (const Pod* pod : tally.pods()) {
    if (!pod->requests.Has(kTopologyGpu)) continue;
    HoldCards(pool, *pod);
    Accumulate(held, Units(pod->requests, kTopologyGpu));
  }
  const std::optional<Supply> supply = tally.SupplyOf(kTopologyGpu);
  if (!supply || supply->capacity == 0) return;

  const std::int64_t marked = std::count_if(pool.cards.begin(), pool.cards.end(),
                                            [](const Card& card) { return card.healthy == false; });
  const std::int64_t unhealthy = std::clamp(marked, supply->unhealthy, supply->capacity);
  pool.unheld = 0;
  AddCut(pool, {supply->capacity, unhealthy, held}, /*units_are_whole_cards=*/true);
  // Knowing which cards are held and which are unhealthy settles whether they are the same ones.
  const bool all_named =
      std::all_of(pool.holdings.begin(), pool.holdings.end(), [&](const Holding& holding) {
        return std::any_of(pool.cards.begin(), pool.cards.end(),
                           [&](const Card& card) { return card.id == holding.card; });
      });
  if (pool.unheld_is_bound && all_named &&
      pool.total == static_cast<std::int64_t>(pool.cards.size())) {
    CountUnheldCards(pool, 0);
  }
}

std::string_view NodeOf(const ConfigMap& map) {
  const bool describes = map.meta.namespace_name == kTopologyNamespace &&
                         map.meta.labels.Get("ack.node.gpu.schedule") == "topology";
  return describes ? map.meta.labels.Get("nodename") : "";
}

bool IsTopologyAnnotation(std::string_view key) {
  return key == kHeldCards || key == kTopologyVisible;
}

}  // namespace xpuview::scheme
