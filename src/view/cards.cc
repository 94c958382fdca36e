#include "view/cards.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "view/card_gauges.h"
#include "view/conceal.h"
#include "view/pods.h"
#include "view/processes.h"

namespace xpuview::view {
namespace {

CardHolder HolderOf(const Holding& holding) {
  const bool is_readable = holding.pod == nullptr || !holding.pod->meta.unreadable;
  return {holding.Namespace(), holding.PodName(), holding.container,
          holding.claim != nullptr ? holding.claim->meta.name : "",
          is_readable ? holding.share : std::nullopt};
}

auto Identity(const CardHolder& holder) {
  return std::tie(holder.namespace_name, holder.pod, holder.container, holder.claim);
}

// A pod may have several instances of one card.
std::vector<CardHolder> Merged(const std::vector<const Holding*>& holdings) {
  std::vector<CardHolder> all;
  all.reserve(holdings.size());
  for (const Holding* holding : holdings) all.push_back(HolderOf(*holding));
  std::stable_sort(all.begin(), all.end(), [](const CardHolder& a, const CardHolder& b) {
    return Identity(a) < Identity(b);
  });
  std::vector<CardHolder> merged;
  for (CardHolder& holder : all) {
    if (!merged.empty() && Identity(merged.back()) == Identity(holder)) {
      Accumulate(merged.back().share, holder.share);
    } else {
      merged.push_back(std::move(holder));
    }
  }
  return merged;
}

CardRow RowOf(const Place& place, const CountedPool& pool, const CardState& state) {
  CardRow row{.place = place,
              .model = state.model,
              .memory_bytes = state.memory_bytes,
              .healthy = state.healthy,
              .cordoned = state.IsCordoned(),
              .is_estimate = state.card == nullptr && pool.total_is_estimate,
              .holders = Merged(state.holdings),
              .holders_known = !state.may_carry_more,
              .withheld = state.withheld};
  if (state.card != nullptr) {
    row.uuid = state.card->uuid;
    row.index = state.card->index;
    row.reading = state.card->reading;
    row.sample = state.card->sample;
  }
  if (row.reading != nullptr) row.gauges = GaugesOfCard(*row.reading, state.NamedShare());
  if (!row.holders_known) return row;
  row.held = state.NamedShare();
  // MIG instances that fill a card add up to a little more.
  if (row.held > 1) row.held = 1;
  const bool is_out =
      state.healthy == false || row.cordoned || !pool.advertised || state.withheld == true;
  row.left = is_out ? 0 : state.card != nullptr ? state.Room() : pool.offered;
  if (!state.withheld && row.left > 0) row.left.reset();
  return row;
}

// With or without NVIDIA's `GPU-`.
bool IsWanted(const std::string& uuid, const std::vector<std::string>& wanted) {
  const std::string lower = Lowercase(uuid);
  return wanted.empty() || std::any_of(wanted.begin(), wanted.end(), [&](const std::string& start) {
           return !lower.empty() && (lower.starts_with(Lowercase(start)) ||
                                     lower.starts_with("gpu-" + Lowercase(start)));
         });
}

void AddPool(const NodeRow& node, const CountedPool& pool, const CardFilter& filter,
             CardsAnswer& answer) {
  const auto is_theirs = [&](const CardHolder& holder) {
    return filter.namespace_name.empty() || holder.namespace_name == filter.namespace_name;
  };
  const Place place{node.name, pool.vendor, pool.scheme, node.status};
  const bool has_too_many = pool.total > kMostRowsOfPool;
  if (has_too_many) {
    answer.warnings.push_back(
        {"uncounted", pool.scheme, node.name,
         fmt::format("node {}: its {} cards are more than the limit of {}, and are not listed",
                     node.name, *pool.total, kMostRowsOfPool)});
  }
  bool may_carry_unplaced = filter.uuids.empty() && (!pool.total || has_too_many) &&
                            filter.hardware.Admits(pool.vendor, pool.model);
  const std::vector<CardState> states = has_too_many ? std::vector<CardState>() : StatesOf(pool);
  if (pool.unhealthy > 0 && std::any_of(states.begin(), states.end(), [](const CardState& state) {
        return !state.healthy && state.card != nullptr && state.card->reading != nullptr;
      })) {
    answer.warnings.push_back({"unknown-health", pool.scheme, node.name,
                               fmt::format("node {}: it has {}, and no source says which",
                                           node.name, Plural(*pool.unhealthy, "unhealthy card"))});
  }
  for (const CardState& state : states) {
    CardRow row = RowOf(place, pool, state);
    if (!filter.hardware.Admits(pool.vendor, row.model) || !IsWanted(row.uuid, filter.uuids)) {
      continue;
    }
    may_carry_unplaced |= state.may_carry_more || filter.uuids.empty();
    if (state.count > 0 && (filter.namespace_name.empty() ||
                            std::any_of(row.holders.begin(), row.holders.end(), is_theirs))) {
      answer.rows.insert(answer.rows.end(), state.count - 1, row);
      answer.rows.push_back(std::move(row));
    }
  }
  if (!may_carry_unplaced && !(filter.hardware.empty() && filter.uuids.empty())) return;
  std::vector<const Holding*> unplaced;
  for (const Holding& holding : pool.holdings) {
    if (holding.card.empty() || has_too_many) unplaced.push_back(&holding);
  }
  for (CardHolder& holder : Merged(unplaced)) {
    if (is_theirs(holder)) {
      answer.unplaced.push_back({place, ModelsUnder({}, pool), std::move(holder)});
    }
  }
}

void AddNode(const NodeRow& node, const CardFilter& filter, CardsAnswer& answer) {
  for (const CountedPool& pool : node.pools) AddPool(node, pool, filter, answer);
  for (const state::MissingCards& cards : node.missing) {
    if (!filter.hardware.Admits(cards.vendor, cards.model) || !IsWanted(cards.uuid, filter.uuids) ||
        !filter.namespace_name.empty()) {
      continue;
    }
    answer.rows.insert(answer.rows.end(), std::min(cards.count, kMostRowsOfPool),
                       {.place = {node.name, cards.vendor, "", node.status},
                        .uuid = cards.uuid,
                        .index = cards.index,
                        .model = cards.model,
                        .healthy = false,
                        .left = 0,
                        .missing_since = cards.since});
  }
  // Those of a node whose own record was not read.
  for (const Holder& holder : node.holders) {
    if (holder.holdings.empty() && filter.hardware.empty() && filter.uuids.empty() &&
        (filter.namespace_name.empty() || filter.namespace_name == holder.namespace_name)) {
      answer.unplaced.push_back({{node.name}, {}, {holder.namespace_name, holder.pod_name}});
    }
  }
}

}  // namespace

std::vector<CardRow> CardsOfNode(const NodeRow& node) {
  CardsAnswer answer;
  AddNode(node, {}, answer);
  return std::move(answer.rows);
}

CardsAnswer Cards(const state::Cluster& cluster, const state::Needs& needs,
                  const CardFilter& filter) {
  constexpr std::size_t kUsualCards = 8;
  CardsAnswer answer;
  answer.as_of = cluster.provenance().as_of;
  if (filter.empty() && needs.AdmitsAll()) {
    answer.rows.reserve(cluster.nodes().size() * kUsualCards);
  }
  std::vector<NodeRow> filtered;
  const std::vector<Warning> of_nodes = VisitNodes(cluster, needs, [&](NodeRow& node) {
    answer.any_node = true;
    AddNode(node, filter, answer);
    if (!filter.hardware.empty()) filtered.push_back(std::move(node));
  });
  answer.warnings.insert(answer.warnings.begin(), of_nodes.begin(), of_nodes.end());
  if (filter.with_processes) {
    for (CardRow& card : answer.rows) card.processes = ProcessesOn(card, cluster, needs);
    WarnOfStrays(answer.rows, answer.warnings);
  }
  WarnOfUnknownModels(filtered, filter.hardware, answer.warnings);
  if (needs.AdmitsAll()) {
    std::erase_if(answer.warnings,
                  [](const Warning& warning) { return warning.code == "unattached"; });
    NodeRow unattached = RowOfNode(cluster.unattached(), cluster, answer.warnings);
    ConcealHolders(unattached, needs);
    ConcealWarnings(answer.warnings, needs);
    AddNode(unattached, filter, answer);
  }
  return answer;
}

}  // namespace xpuview::view
