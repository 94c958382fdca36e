#include "view/node_facts.h"

#include <algorithm>

#include "model/host.h"
#include "view/agents.h"
#include "view/holds.h"
#include "view/machine.h"
#include "view/sources.h"

namespace xpuview::view {
namespace {

// The words are part of the JSON interface.
namespace reason {
constexpr std::string_view kInferenceNode = "inference-node";
constexpr std::string_view kNoAgent = "no-agent";
constexpr std::string_view kSilentAgent = "silent-agent";
constexpr std::string_view kNotReported = "not-reported";
constexpr std::string_view kRestricted = "restricted";
constexpr std::string_view kNotListed = "not-listed";
constexpr std::string_view kUncounted = "uncounted";
constexpr std::string_view kNoMetrics = "no-metrics";
constexpr std::string_view kNoCards = "no-cards";
}  // namespace reason

bool HasAgentsWord(const NodeRow& node) {
  return node.host != nullptr && node.host->age != Host::Age::kLost;
}

bool IsBareInferenceNode(const NodeRow& node) {
  return PurposeOf(node) == GroupPurpose::kInference && !HasAgentsWord(node);
}

std::string_view WhyUntold(const NodeRow& node) {
  if (node.host == nullptr) return reason::kNoAgent;
  return HasAgentsWord(node) ? reason::kNotReported : reason::kSilentAgent;
}

std::string_view WhyUncounted(const NodeRow& node) {
  const bool all_read =
      std::all_of(node.pools.begin(), node.pools.end(),
                  [](const CountedPool& pool) { return pool.holders_read == Coverage::kAll; });
  if (node.cards.partial) return reason::kRestricted;
  return node.node != nullptr && all_read ? reason::kUncounted : reason::kNotListed;
}

bool HasNoCards(const NodeRow& node) { return node.cards.total == 0; }

bool WasUsageAsked(const state::Cluster& cluster) {
  return cluster.usage() != nullptr && cluster.usage()->survey.attempted;
}

std::string_view WhyUnmeasured(const NodeRow& node) {
  if (node.pools.empty()) return HasNoCards(node) ? reason::kNoCards : reason::kUncounted;
  return reason::kNoMetrics;
}

}  // namespace

std::optional<GroupPurpose> PurposeOf(const NodeRow& node) {
  if (node.node == nullptr) return std::nullopt;
  if (const auto own = ParsePurpose(node.node->meta.labels.Get(kPurposeLabel))) return own;
  return node.group != nullptr ? std::optional(node.group->purpose) : std::nullopt;
}

std::string_view ComputeStatusOf(const NodeRow& node) {
  const CardCounts& cards = node.cards;
  if (node.node == nullptr || HasNoCards(node) || IsBareInferenceNode(node)) return {};
  if (node.node->ready != true || node.node->cordoned) return "unavailable";
  if (!cards.total || !cards.held || !cards.unhealthy || cards.partial) return {};
  const auto sound = static_cast<double>(*cards.total - *cards.unhealthy - WithheldOn(node));
  if (sound <= 0 || DevicePluginStateOf(node) == source_state::kFailed) return "unavailable";
  if (*cards.held < kShareNoise) return "idle";
  // What is held may be on the very cards that are not sound.
  return cards.free > 0 || *cards.held < sound - kShareNoise ? "partial" : "full";
}

std::optional<double> AllocatableOf(const NodeRow& node, std::string_view resource) {
  const Quantity* amount = node.node != nullptr ? node.node->allocatable.Find(resource) : nullptr;
  const std::optional<double> millis = amount != nullptr ? amount->Millis() : std::nullopt;
  return millis ? std::optional(*millis / 1000) : std::nullopt;
}

std::optional<std::vector<std::string>> CacheRootsOf(const NodeRow& node) {
  if (!HasAgentsWord(node)) return std::nullopt;
  if (node.host->datasets) return node.host->datasets->roots;
  if (node.host->StateOf(collector::kData) != source_state::kAbsent) return std::nullopt;
  return std::vector<std::string>();
}

std::string_view DevicePluginStateOf(const NodeRow& node) {
  if (node.node == nullptr || (node.pools.empty() && !HasNoCards(node))) return {};
  if (node.pools.empty()) return source_state::kAbsent;
  const auto failed = std::count_if(node.pools.begin(), node.pools.end(),
                                    [&](const Pool& pool) { return HasFailedPlugin(pool, node); });
  if (failed == 0) return source_state::kOk;
  return failed == std::ssize(node.pools) ? source_state::kFailed : source_state::kPartial;
}

std::string_view AgentStateOf(const NodeRow& node) {
  if (node.host != nullptr) return HealthOf(*node.host);
  // Without any, this may be no server, and so have no way to tell.
  return node.cluster->hosts().empty() ? "" : source_state::kAbsent;
}

std::string_view MetricsStateOf(const NodeRow& node) {
  if (node.pools.empty()) return {};
  const state::Cluster& cluster = *node.cluster;
  std::int64_t measured = 0;
  if (!cluster.ReadingsOn(node.name).empty()) {
    std::vector<Warning> told_by_sources;
    measured = MeasuredCardsOn(
        RowOfNode(*cluster.FindNode(node.name), cluster, told_by_sources, /*with_usage=*/true));
  }
  bool is_stale = false;
  if (HasAgentsWord(node)) {
    const std::vector<CardSample>& cards = node.host->cards;
    const std::int64_t sampled =
        std::count_if(cards.begin(), cards.end(), [](const CardSample& card) {
          return card.gauges.busy ||
                 std::any_of(card.instances.begin(), card.instances.end(),
                             [](const CardInstance& part) { return part.gauges.busy.has_value(); });
        });
    is_stale = sampled > measured && node.host->age == Host::Age::kStale;
    measured = std::max(measured, sampled);
  }
  if (is_stale) return source_state::kStale;
  if (measured > 0) return measured < node.cards.total ? source_state::kPartial : source_state::kOk;
  if (!WasUsageAsked(cluster)) return {};
  for (const SourceReport& report : cluster.usage()->survey.sources) {
    if (report.node != node.name && !(report.node.empty() && !cluster.HasReadings())) continue;
    if (report.state == source_state::kStale) return source_state::kStale;
    if (report.state == source_state::kFailed || report.state == source_state::kForbidden) {
      return source_state::kFailed;
    }
  }
  return source_state::kAbsent;
}

std::vector<std::pair<std::string_view, std::string_view>> UnknownFactsOf(const NodeRow& node) {
  std::vector<std::pair<std::string_view, std::string_view>> facts;
  const auto unless = [&](bool is_known, std::string_view path, std::string_view why) {
    if (!is_known) facts.emplace_back(path, why);
  };
  const std::string_view of_record =
      node.node != nullptr ? reason::kNotReported : reason::kNotListed;
  const std::string_view of_agent = WhyUntold(node);
  const std::string_view of_training =
      IsBareInferenceNode(node) && node.host == nullptr ? reason::kInferenceNode : of_agent;
  const std::string_view of_count = WhyUncounted(node);
  const bool has_cache_word = CacheRootsOf(node).has_value();

  unless(node.status.has_value(), "status", of_record);
  unless(node.node != nullptr && !node.node->internal_ip.empty(), "ip", of_record);
  unless(AllocatableOf(node, "cpu").has_value(), "cpuCores", of_record);
  unless(AllocatableOf(node, "memory").has_value(), "memoryBytes", of_record);
  unless(AllocatableOf(node, "ephemeral-storage").has_value(), "diskBytes", of_record);
  unless(!node.models.empty() || HasNoCards(node), "models", of_record);
  unless(node.cards.total.has_value(), "cards.total",
         node.node != nullptr ? reason::kUncounted : reason::kNotListed);
  unless(node.cards.held.has_value(), "cards.held", of_count);
  unless(node.cards.free.has_value(), "cards.free", of_count);
  unless(node.cards.unhealthy.has_value(), "cards.unhealthy", of_count);
  unless(node.group != nullptr, "group", reason::kNotListed);
  unless(PurposeOf(node).has_value(), "purpose", reason::kNotListed);
  unless(!ComputeStatusOf(node).empty(), "computeStatus",
         HasNoCards(node)            ? reason::kNoCards
         : IsBareInferenceNode(node) ? of_training
                                     : of_count);
  unless(!ServerModelOf(node).empty(), "serverModel", of_agent);
  unless(!BmcAddressOf(node).empty(), "bmcAddress", of_agent);
  unless(!NetworkTypeOf(node).empty(), "network.type", of_agent);
  unless(InterfacesOf(node) != nullptr, "network.interfaces", of_training);
  unless(!SwitchNameOf(node).empty(), "network.switchName", of_agent);
  unless(node.host != nullptr && node.host->images && node.host->images->storage_used_bytes &&
             node.host->images->storage_total_bytes,
         "containerStorage", of_agent);
  unless(has_cache_word, "mountPaths", of_training);
  unless(has_cache_word, "mountSwitch", of_training);
  unless(!DevicePluginStateOf(node).empty(), "configuration.devicePlugin", of_count);
  unless(!AgentStateOf(node).empty(), "configuration.agent", of_agent);
  // Its state is slow to tell, and known wherever a source was asked.
  unless((!node.pools.empty() && WasUsageAsked(*node.cluster)) || !MetricsStateOf(node).empty(),
         "configuration.metrics", WhyUnmeasured(node));
  return facts;
}

}  // namespace xpuview::view
