#include "view/free.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "view/conceal.h"

namespace xpuview::view {
namespace {

// Whether what pods have not requested of it is too little to feed a card: under `least`, and
// under a tenth. Absent when that is unknown.
std::optional<bool> IsUsedUp(const state::NodeIndex& index, std::string_view resource,
                             double least) {
  const Quantity* allocatable = index.node->allocatable.Find(resource);
  if (allocatable == nullptr) return false;
  std::optional<double> used = 0;
  for (const Pod* pod : index.pods) {
    if (pod->Finished()) continue;
    Accumulate(used,
               resource == "pods" ? std::optional(1000.0) : pod->requests.Get(resource).Millis());
  }
  const std::optional<double> all = allocatable->Millis();
  if (!used || !all) return std::nullopt;
  return *all - *used <= 0 || *all - *used < std::min(least * 1000, *all / 10);
}

struct Standing {
  std::optional<Obstacle> obstacle;
  bool is_known = true;
};

Standing StandingOf(const state::NodeIndex& index, Coverage pods_read) {
  if (index.node == nullptr) return {.is_known = false};
  if (index.node->ready != true) return {Obstacle::kNotReady};
  if (index.node->cordoned) return {Obstacle::kCordoned};
  constexpr double kGibibyte = 1 << 30;
  Standing standing{.is_known = pods_read == Coverage::kAll};
  for (const auto& [resource, least, obstacle] : {std::tuple("cpu", 1.0, Obstacle::kNoCpu),
                                                  {"memory", kGibibyte, Obstacle::kNoMemory},
                                                  {"pods", 1.0, Obstacle::kNoPodSlots}}) {
    const std::optional<bool> used_up = IsUsedUp(index, resource, least);
    if (used_up == true) return {obstacle};
    standing.is_known &= used_up.has_value();
  }
  return standing;
}

// A pool's cards of one model.
struct Part {
  double total = 0;
  std::optional<double> named_share = 0;
  double untouched = 0;  // Not held by name, cordoned, withheld or known to be unhealthy.
  double doubtful = 0;   // Those of them that may be unhealthy.
  double unhealthy = 0;  // Not held by name.
  double cordoned = 0;
  double withheld = 0;
  std::optional<double> room = 0;  // On healthy cards that are held by name.
};

std::map<std::string, Part> PartsOf(const CountedPool& pool) {
  std::map<std::string, Part> parts;
  for (const CardState& state : StatesOf(pool)) {
    Part& part = parts[state.model];
    const auto count = static_cast<double>(state.count);
    part.total += count;
    Accumulate(part.named_share, state.NamedShare());
    if (!state.holdings.empty()) {
      if (state.healthy != false && !state.IsCordoned() && state.withheld != true) {
        Accumulate(part.room, state.Room());
      }
    } else {
      (state.healthy == false   ? part.unhealthy
       : state.IsCordoned()     ? part.cordoned
       : state.withheld == true ? part.withheld
                                : part.untouched) += count;
      if (!state.healthy) part.doubtful += count;
    }
  }
  if (parts.empty()) parts[pool.model];
  return parts;
}

// A node's figures for one model, before the state of the node is weighed.
struct Supply {
  std::optional<double> total = 0;
  std::optional<double> held = 0;
  std::optional<double> unheld = 0;
  std::optional<double> left = 0;
  std::optional<double> unhealthy = 0;
  std::optional<double> cordoned = 0;
  std::optional<double> withheld = 0;
  std::optional<double> not_advertised = 0;
  bool held_is_bound = false;
  bool unheld_is_bound = false;
  bool is_estimate = false;
};

std::optional<double> If(bool known, double value) {
  return known ? std::optional(value > kShareNoise ? value : 0) : std::nullopt;
}

// What is unplaced may all be on any one model's cards, so each model's figures assume that it is.
void AddPool(const CountedPool& pool, std::map<Model, Supply>& supplies) {
  const std::map<std::string, Part> parts = PartsOf(pool);
  std::optional<double> unplaced = 0;
  for (const Holding& holding : pool.holdings) {
    if (holding.card.empty()) Accumulate(unplaced, holding.share);
  }
  double untouched = 0;
  double named_unhealthy = 0;
  double unnamed_withheld = 0;
  for (const CardState& state : StatesOf(pool)) {
    named_unhealthy += state.healthy == false ? static_cast<double>(state.count) : 0;
    if (!state.withheld) unnamed_withheld = static_cast<double>(pool.withheld);
  }
  for (const auto& entry : parts) untouched += entry.second.untouched;
  const double unnamed_unhealthy =
      std::max(0.0, static_cast<double>(pool.unhealthy.value_or(0)) - named_unhealthy);
  const double in_doubt = untouched - static_cast<double>(pool.unheld.value_or(0));
  const bool is_mixed = parts.size() > 1;
  const bool is_known = pool.total && pool.unheld;

  for (const auto& [model, part] : parts) {
    Supply& supply = supplies[{pool.vendor, model}];
    const double elsewhere = unplaced.value_or(0);
    const double unheld = std::max(0.0, part.untouched - in_doubt);
    const double also_unhealthy = std::min(part.doubtful, unnamed_unhealthy);
    const bool knows_held = pool.holders_read != Coverage::kNone && part.named_share && unplaced;
    Accumulate(supply.total, If(pool.total.has_value(), part.total));
    Accumulate(supply.held,
               If(knows_held, part.named_share.value_or(0) + (is_mixed ? 0 : elsewhere)));
    Accumulate(supply.unheld, If(pool.unheld.has_value(), unheld));
    supply.held_is_bound |= pool.holders_read == Coverage::kPartial || (is_mixed && elsewhere > 0);
    supply.unheld_is_bound |= pool.unheld_is_bound || (is_mixed && in_doubt > 0);
    supply.is_estimate |= pool.total_is_estimate;

    // Unplaced holdings fill so many cards at least, whatever their health.
    const double idle = part.untouched + part.unhealthy + part.withheld -
                        std::ceil(elsewhere - kShareNoise) - unheld;
    const double unhealthy = std::min(idle, part.unhealthy + (is_mixed ? 0 : also_unhealthy));
    const double withheld =
        std::min(idle - unhealthy, part.withheld + (is_mixed ? 0 : unnamed_withheld));
    const double touched = part.untouched + part.withheld - withheld - also_unhealthy - unheld;
    Accumulate(supply.unhealthy, If(is_known, unhealthy));
    Accumulate(supply.withheld, If(is_known, pool.advertised ? withheld : 0));
    Accumulate(supply.cordoned, If(is_known, part.cordoned));
    Accumulate(supply.not_advertised, pool.advertised ? 0 : If(is_known, idle));
    Accumulate(supply.left, !pool.advertised
                                ? 0
                                : If(is_known && knows_held && part.room,
                                     part.room.value_or(0) + touched * pool.offered - elsewhere));
  }
}

std::optional<double> FreeOf(const NodeRow& node, const Supply& supply, bool is_closed) {
  return is_closed ? 0 : node.node != nullptr ? supply.unheld : std::nullopt;
}

void AddNode(FreeRow& row, const NodeRow& node, const Supply& supply, const Standing& standing) {
  const auto blocked = [&](Obstacle obstacle) -> Sum& {
    return row.unusable[static_cast<std::size_t>(obstacle)];
  };
  const bool is_closed =
      standing.obstacle == Obstacle::kNotReady || standing.obstacle == Obstacle::kCordoned;
  const std::optional<double> free = FreeOf(node, supply, is_closed);
  const auto if_usable = [&](std::optional<double> amount) {
    return standing.obstacle ? 0 : standing.is_known || amount == 0 ? amount : std::nullopt;
  };
  const std::optional<double> usable = if_usable(free);
  ++row.nodes;
  row.is_estimate |= supply.is_estimate;
  row.total.Add(supply.total);
  row.held.Add(supply.held, supply.held_is_bound);
  row.free.Add(free, !is_closed && supply.unheld_is_bound);
  row.usable.Add(usable, !standing.obstacle && supply.unheld_is_bound);
  if (usable > 0 && !(usable <= row.most_on_one_node.value())) row.best_node = node.name;
  row.most_on_one_node.RaiseTo(usable, !standing.obstacle && supply.unheld_is_bound);
  // Each card that may yet be free counts here as partly held.
  row.left_on_held.AddAtMost(if_usable(supply.left), supply.unheld_is_bound);
  if (!usable) row.unknown_nodes.push_back(node.name);

  blocked(Obstacle::kUnhealthy).Add(supply.unhealthy);
  blocked(Obstacle::kWithheld).AddAtMost(supply.withheld, supply.unheld_is_bound);
  for (const Obstacle obstacle :
       {Obstacle::kNotReady, Obstacle::kCordoned, Obstacle::kNotAdvertised, Obstacle::kNoCpu,
        Obstacle::kNoMemory, Obstacle::kNoPodSlots}) {
    std::optional<double> cards = standing.obstacle == obstacle ? supply.unheld : 0;
    if (obstacle == Obstacle::kCordoned) Accumulate(cards, supply.cordoned);
    if (obstacle == (is_closed ? *standing.obstacle : Obstacle::kNotAdvertised)) {
      Accumulate(cards, supply.not_advertised);
    }
    blocked(obstacle).Add(standing.is_known ? cards : std::nullopt,
                          standing.obstacle == obstacle && supply.unheld_is_bound);
  }
}

// `chosen` is in the order of names.
std::vector<NodeRow> OtherNodes(const std::vector<NodeRow>& chosen, const state::Cluster& cluster) {
  std::vector<NodeRow> others;
  std::vector<Warning> not_ours;
  auto next = chosen.begin();
  for (const state::SharedNode& shared : cluster.nodes()) {
    const state::NodeIndex& index = *shared;
    const std::string_view name = index.name;
    if (next != chosen.end() && next->name == name) {
      ++next;
    } else if (index.node != nullptr) {
      others.push_back(RowOfNode(index, cluster, not_ours));
    }
  }
  return others;
}

void AddDemand(FreeRow& row, const std::vector<DemandRow>& demand, const Provenance& provenance) {
  for (const bool queued : {false, true}) {
    const Coverage read = provenance.Of(queued ? Kind::kWorkload : Kind::kPod);
    Waiting& waiting = queued ? row.queued : row.pending;
    // In a partial answer, seeing none says nothing.
    for (Sum* sum : {&waiting.pods, &waiting.cards, &waiting.flexible_cards}) {
      if (read != Coverage::kAll) sum->Add(std::nullopt);
    }
    for (const DemandRow& entry : demand) {
      const bool may_serve =
          !entry.models || std::count(entry.models->begin(), entry.models->end(), row.model) > 0;
      if (entry.queued != queued || !may_serve) continue;
      const bool is_ours = entry.models && entry.models->size() == 1 && !entry.fits_elsewhere;
      (is_ours ? waiting.cards : waiting.flexible_cards).AddAtMost(entry.cards, entry.is_estimate);
      if (is_ours) waiting.pods.Add(entry.pods);
    }
  }
}

}  // namespace

void Sum::Add(std::optional<double> term, bool is_bound) {
  value_ += term.value_or(0);
  any_known_ |= term.has_value();
  is_bound_ |= is_bound || !term;
}

void Sum::RaiseTo(std::optional<double> term, bool is_bound) {
  Add(term ? std::optional(std::max(0.0, *term - value_)) : std::nullopt, is_bound);
}

void Sum::AddAtMost(std::optional<double> term, bool is_ceiling) {
  Add(term);
  is_ceiling_ |= is_ceiling && term > 0;
}

std::vector<Stock> StocksOf(const NodeRow& node) {
  std::map<Model, Supply> supplies;
  for (const CountedPool& pool : node.pools) AddPool(pool, supplies);
  const bool is_closed = node.node != nullptr && (node.node->ready != true || node.node->cordoned);
  std::vector<Stock> stocks;
  for (const auto& [model, supply] : supplies) {
    Stock stock{model,
                supply.total,
                supply.held,
                FreeOf(node, supply, is_closed),
                supply.unhealthy,
                supply.is_estimate};
    Accumulate(stock.unavailable, supply.cordoned);
    Accumulate(stock.unavailable, supply.withheld);
    Accumulate(stock.unavailable, supply.not_advertised);
    if (stock.total && stock.held) {
      const double unheld = std::max(0.0, *stock.total - *stock.held);
      if (is_closed || stock.unavailable > unheld) stock.unavailable = unheld;
    }
    stock.held_is_bound = supply.held_is_bound;
    stock.free_is_bound = !is_closed && supply.unheld_is_bound;
    stock.is_exact = stock.total && stock.held && stock.free && !supply.is_estimate &&
                     !stock.held_is_bound && !stock.free_is_bound;
    stocks.push_back(std::move(stock));
  }
  return stocks;
}

FreeAnswer Free(const state::Cluster& cluster, const state::Needs& needs,
                const HardwareFilter& filter) {
  // No row names a holder, so none is concealed.
  state::Needs of_all = needs;
  of_all.sight = nullptr;
  Answer<NodeRow> nodes = Nodes(cluster, of_all);
  FreeAnswer answer{{{}, std::move(nodes.warnings), nodes.as_of}, {}};
  std::map<Model, FreeRow> rows;
  for (const NodeRow& node : nodes.rows) {
    std::map<Model, Supply> supplies;
    for (const CountedPool& pool : node.pools) AddPool(pool, supplies);
    if (supplies.empty()) continue;
    const Standing standing =
        StandingOf(*cluster.FindNode(node.name), cluster.provenance().Of(Kind::kPod));
    for (const auto& [model, supply] : supplies) {
      if (!filter.Admits(model.vendor, model.name)) continue;
      AddNode(rows.try_emplace(model, FreeRow{model}).first->second, node, supply, standing);
    }
  }

  WarnOfUnknownModels(nodes.rows, filter, answer.warnings);
  answer.demand = DemandOn(nodes.rows, OtherNodes(nodes.rows, cluster), cluster,
                           GroupFilter(cluster, needs), answer.warnings);
  if (!filter.empty() || !needs.AdmitsAll()) {
    std::erase_if(answer.demand, [&](const DemandRow& entry) {
      return entry.models && std::none_of(entry.models->begin(), entry.models->end(),
                                          [&](const Model& model) { return rows.contains(model); });
    });
  }
  for (auto& entry : rows) {
    AddDemand(entry.second, answer.demand, cluster.provenance());
    answer.rows.push_back(std::move(entry.second));
  }
  ConcealWarnings(answer.warnings, needs);
  return answer;
}

std::vector<FreeTotal> FreeTotals(const std::vector<const FreeRow*>& rows, bool lacks_some) {
  std::map<Model, FreeTotal> by_model;
  for (const FreeRow* row : rows) {
    FreeTotal& all = by_model.try_emplace(row->model, FreeTotal{row->model}).first->second;
    const auto add = [&](Sum& sum, const Sum& term) {
      sum.Add(term.value(), lacks_some || term.is_bound());
    };
    add(all.total, row->total);
    add(all.held, row->held);
    add(all.free, row->free);
    add(all.usable, row->usable);
    all.most_on_one_node.RaiseTo(row->most_on_one_node.value(),
                                 lacks_some || row->most_on_one_node.is_bound());
    all.is_estimate |= row->is_estimate;
  }
  std::vector<FreeTotal> totals;
  totals.reserve(by_model.size());
  for (auto& [model, all] : by_model) totals.push_back(std::move(all));
  return totals;
}

bool IsSameCluster(const state::Cluster& a, const state::Cluster& b) {
  return std::any_of(a.nodes().begin(), a.nodes().end(), [&](const state::SharedNode& own) {
    const state::NodeIndex* other = b.FindNode(own->name);
    return own->node != nullptr && other != nullptr && other->node != nullptr &&
           !own->node->meta.uid.empty() && own->node->meta.uid == other->node->meta.uid;
  });
}

}  // namespace xpuview::view
