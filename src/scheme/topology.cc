// Alibaba's topology scheduling: whole cards, with a ConfigMap of their health and links.
#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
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
    pool.cards.push_back({.id = std::string(index),
                          .healthy = health.StringOrEmpty() == "Healthy",
                          .index = ParseInt(index)});
  });
  pool.links.types =
      ReadMatrix<std::string>(tally, pool, "linkType", [](Json cell) { return cell.AsString(); });
  pool.links.bandwidths =
      ReadMatrix<double>(tally, pool, "bandwidth", [](Json cell) { return cell.AsDouble(); });
}

void HoldCards(Pool& pool, const Pod& pod, bool cards_are_listed) {
  Holding request = UnplacedUnits(pod, kTopologyGpu, 1);
  std::set<std::int64_t> named;
  for (const std::string_view text : Split(pod.meta.annotations.Get(kHeldCards), ',')) {
    const std::int64_t index = ParseInt(Trim(text)).value_or(-1);
    const bool exists =
        cards_are_listed ? pool.FindCard(Trim(text)) != nullptr : index < kMostCards;
    if (exists && index >= 0) named.insert(index);
  }
  // The scheduler counts the request, so a record that names other than that many is not believed.
  if (request.spread != static_cast<std::int64_t>(named.size())) {
    return pool.holdings.push_back(std::move(request));
  }
  for (const std::int64_t index : named) {
    pool.holdings.push_back(
        {.pod = &pod, .card = CardAt(pool, index).id, .share = 1, .container = request.container});
  }
}

}  // namespace

void CountTopology(Tally& tally) {
  if (!tally.IsUnclaimed(kTopologyGpu)) return;
  Pool& pool = tally.AddPool(kTopology, "nvidia");
  tally.Claim(pool, kTopologyGpu);
  if (tally.records().topology != nullptr) {
    ReadConfigMap(tally, pool);
  } else {
    tally.Warn("not-listed", pool,
               "no topology ConfigMap was read for it, so its links are unknown");
  }

  // The same cards may be advertised under NVIDIA's name as well.
  tally.HoldUnits(pool, kNvidiaGpu, 1);
  const bool cards_are_listed = !pool.cards.empty();
  for (const Pod* pod : tally.pods()) {
    if (pod->requests.Has(kTopologyGpu)) HoldCards(pool, *pod, cards_are_listed);
  }
  tally.DoubtClashes(pool);
  const std::optional<Supply> supply = tally.SupplyOf(kTopologyGpu);
  if (!supply || supply->capacity == 0) return;

  const std::int64_t marked = std::count_if(pool.cards.begin(), pool.cards.end(),
                                            [](const Card& card) { return card.healthy == false; });
  pool.total = supply->capacity;
  pool.unhealthy = std::clamp(marked, supply->unhealthy, supply->capacity);
}

std::string_view TopologyNodeOf(const ConfigMap& map) {
  const bool describes = map.meta.namespace_name == kConfigMapNamespace &&
                         map.meta.labels.Get("ack.node.gpu.schedule") == "topology";
  return describes ? map.meta.labels.Get("nodename") : "";
}

bool ReadsTopology(const Node& node) { return node.capacity.Has(kTopologyGpu); }

bool IsTopologyAnnotation(std::string_view key) {
  return key == kHeldCards || key == kTopologyVisible;
}

bool IsTopologyData(std::string_view key) {
  return key == "devices" || key == "linkType" || key == "bandwidth";
}

}  // namespace xpuview::scheme
