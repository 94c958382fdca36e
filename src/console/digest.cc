#include "console/digest.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "view/idle.h"
#include "view/pods.h"

namespace xpuview::console {
namespace {

Load LoadOfCard(const view::CardRow& card) {
  return card.gauges.busy ? Load{*card.gauges.busy, 1} : Load();
}

void AddStocks(const view::NodeRow& node, NodeDigest& digest) {
  const std::vector<view::CardRow> cards = view::CardsOfNode(node);
  for (view::Stock& stock : view::StocksOf(node)) {
    std::optional<double> unhealthy;
    if (node.cards.unhealthy && stock.total) {
      unhealthy = std::count_if(cards.begin(), cards.end(), [&](const view::CardRow& card) {
        return card.healthy == false && !card.missing_since &&
               view::Model{card.place.vendor, card.model} == stock.model;
      });
    }
    digest.stocks.push_back({std::move(stock), unhealthy});
  }
}

// A reading may tell a model that the node's records do not.
NodeDigest::Stock* StockOf(const view::CardRow& card, std::vector<NodeDigest::Stock>& stocks) {
  for (const std::string& model : {card.model, std::string()}) {
    for (NodeDigest::Stock& stock : stocks) {
      if (stock.model == view::Model{card.place.vendor, model}) return &stock;
    }
  }
  return stocks.size() == 1 ? stocks.data() : nullptr;
}

void AddCards(const std::vector<view::CardRow>& cards, NodeDigest& digest) {
  for (const view::CardRow& card : cards) {
    const std::optional<double> busy = card.gauges.busy;
    digest.percents.push_back(static_cast<std::int8_t>(busy ? std::lround(*busy * 100) : -1));
    digest.uuids.append(card.uuid).push_back('\n');
    digest.load.Add(LoadOfCard(card));
    if (NodeDigest::Stock* stock = StockOf(card, digest.stocks)) stock->load.Add(LoadOfCard(card));
  }
  if (digest.load.measured == 0) digest.percents = {};
}

class HoldingsByJob {
 public:
  explicit HoldingsByJob(const state::Cluster& cluster) : cluster_(cluster) {}

  void Add(const view::NodeRow& node, const std::string& group) {
    for (const view::Holder& holder : node.holders) {
      const Owner job = view::JobOf(cluster_, holder).owner;
      Holdings& sum = by_key_
                          .try_emplace(fmt::format("{}\n{}\n{}\n{}", holder.namespace_name,
                                                   job.name, job.kind, group),
                                       Holdings{holder.namespace_name, job, group})
                          .first->second;
      if (sum.job.uid.empty()) sum.job.uid = job.uid;
      Accumulate(sum.share, holder.share);
      AddModels(holder, node, sum.models);
      if (!node.IsMeasured() || !holder.share) continue;
      const view::Figure busy = view::UseOf(holder, node, cluster_).busy;
      if (!busy.value) continue;
      sum.load.Add({*busy.value * *holder.share, *holder.share});
      sum.is_whole_card |= busy.is_shared;
    }
  }

  std::vector<Holdings> Take() && {
    std::vector<Holdings> all;
    all.reserve(by_key_.size());
    for (auto& entry : by_key_) all.push_back(std::move(entry.second));
    return all;
  }

 private:
  static void AddModels(const view::Holder& holder, const view::NodeRow& node,
                        std::vector<std::string>& models) {
    for (const Pool& pool : node.pools) {
      for (const Holding& holding : pool.holdings) {
        if (!holder.Has(holding)) continue;
        for (const std::string& model : view::ModelsUnder(holding, pool)) AddUnique(models, model);
      }
    }
  }

  const state::Cluster& cluster_;
  std::map<std::string, Holdings> by_key_;
};

}  // namespace

bool Digest::StandsFor(const state::NodeGroups& present) const {
  const auto is_known = [&](const ResourceGroup& group) {
    return std::binary_search(groups.begin(), groups.end(), group.name);
  };
  const auto has_stayed = [&](const NodeDigest& node) {
    const ResourceGroup* group = present.Of(node.name);
    return group == nullptr || node.group.empty() || group->name == node.group;
  };
  return knows_groups == present.known() &&
         std::all_of(present.all().begin(), present.all().end(), is_known) &&
         std::all_of(nodes.begin(), nodes.end(), has_stayed);
}

Digest DigestOf(const state::Cluster& cluster, SampleLog& log, Time now) {
  const bool with_usage = cluster.HasReadings();
  Digest digest{.as_of = cluster.provenance().as_of, .knows_groups = cluster.groups().known()};
  for (const ResourceGroup& group : cluster.groups().all()) digest.groups.push_back(group.name);
  HoldingsByJob holdings(cluster);
  std::vector<SampleLog::Sample> samples;
  Loads loads;
  const auto add = [&](const view::NodeRow& node) {
    if (node.pools.empty() && node.missing.empty() && node.cards.total == 0) return;
    // What is free must be what `free` says, with or without readings.
    std::vector<Warning> told;
    const std::optional<view::NodeRow> unmeasured =
        with_usage ? std::optional(view::RowOfNode(*cluster.FindNode(node.name), cluster, told))
                   : std::nullopt;
    const view::NodeRow& counted = unmeasured ? *unmeasured : node;
    const ResourceGroup* group = cluster.groups().Of(node.name);
    NodeDigest& entry = digest.nodes.emplace_back(
        NodeDigest{node.name, group != nullptr ? group->name : "", counted.cards});
    AddStocks(counted, entry);
    const std::vector<view::CardRow> cards = view::CardsOfNode(node);
    entry.letters = LettersOf(cards, node, counted.cards);
    AddCards(cards, entry);
    holdings.Add(node, entry.group);
    for (const view::CardRow& card : cards) {
      // A snapshot's readings are not of the present.
      if (card.reading == nullptr || card.reading->at.value_or(now) < now - kStaleAfter) continue;
      loads[digest.knows_groups ? entry.group : ""].Add(LoadOfCard(card));
      std::string key = CardKey(card.uuid, card.index);
      if (!key.empty()) samples.push_back({node.name, std::move(key), card.gauges});
    }
  };
  digest.warnings = view::VisitNodes(cluster, {.usage = with_usage}, add);
  log.Note(samples, loads, now);
  digest.holdings = std::move(holdings).Take();
  return digest;
}

}  // namespace xpuview::console
