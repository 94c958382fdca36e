#include "view/demand.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "scheme/demand.h"
#include "scheme/vendors.h"

namespace xpuview::view {
namespace {

// What one pod would take, over all the nodes that could serve it.
struct Estimate {
  std::set<Model> models;
  std::optional<double> least;
  std::optional<double> most;
  bool any_unknown = false;
  bool fits_elsewhere = false;

  void Add(const Pool& pool, std::optional<double> share) {
    const std::vector<std::string> names = pool.Models();
    for (const std::string& name : names) models.insert({pool.vendor, name});
    if (names.empty() || pool.described) models.insert({pool.vendor, ""});
    any_unknown |= !share;
    if (!share) return;
    least = std::min(least.value_or(*share), *share);
    most = std::max(most.value_or(*share), *share);
  }
  std::optional<double> Cards() const { return any_unknown ? std::nullopt : most; }
};

std::string Spelt(const Resources& resources) {
  std::string text;
  for (const auto& [name, amount] : resources) {
    if (IsExtendedResource(name)) text += fmt::format("{}={} ", name, amount.ToString());
  }
  return text;
}

// Pods of one shape get the same answer, and a job's pods are mostly of one.
std::string ShapeOf(const Pod& pod) {
  std::string shape = Spelt(pod.requests) + Selector(pod.nodes->required).text();
  for (const std::vector<LabelRule>& term : pod.nodes->terms) shape += '|' + Selector(term).text();
  for (const Container& container : pod.containers) shape += '/' + Spelt(container.extended);
  for (const auto& [key, value] : pod.meta.annotations.Entries()) {
    if (scheme::ReadsAnnotation(key)) shape += fmt::format(" {}={}", key, value);
  }
  return shape;
}

std::optional<double> CardsOf(const scheme::DeviceDemand& demand) {
  if (!demand.whole_cards || !demand.count) return std::nullopt;
  return static_cast<double>(*demand.count);
}

std::string SortOf(const NodeRow& row) {
  std::string sort = Spelt(row.node->capacity);
  for (const Pool& pool : row.pools) {
    sort += fmt::format("|{} {} {} {}", pool.scheme, Join(pool.Models(), ","),
                        pool.total.value_or(-1), pool.memory_bytes.value_or(0));
  }
  return sort;
}

class Estimator {
 public:
  Estimator(const std::vector<NodeRow>& nodes, const std::vector<NodeRow>& others,
            const state::Cluster& cluster)
      : cluster_(cluster) {
    for (const NodeRow& row : others) others_.insert(&row);
    for (const std::vector<NodeRow>* rows : {&nodes, &others}) {
      for (const NodeRow& row : *rows) {
        if (row.node != nullptr && !row.pools.empty()) {
          sorts_[(rows == &others ? "!" : "") + SortOf(row)].push_back(&row);
        }
      }
    }
  }

  bool HasDra() const {
    return std::any_of(sorts_.begin(), sorts_.end(), [](const auto& sort) {
      const std::vector<std::string>& schemes = sort.second.front()->schemes;
      return std::count(schemes.begin(), schemes.end(), scheme::kDra) > 0;
    });
  }

  // With `summed`, the requests may be several pods', so no node is too small for them.
  const Estimate& OfRequests(const Pod& pod, bool summed) {
    const auto [known, is_new] = by_shape_.try_emplace(ShapeOf(pod) + (summed ? "+" : ""));
    Estimate& estimate = known->second;
    if (!is_new) return estimate;
    const scheme::ClusterFacts& facts = cluster_.facts();
    const std::vector<scheme::DeviceDemand> served = scheme::ServedLimits(pod, facts);
    const std::vector<const NodeRow*> allowed = OneOfEachSort(*pod.nodes);
    // Where no node is large enough, the small ones still tell what it is waiting for.
    const bool any_fits =
        !summed && std::any_of(allowed.begin(), allowed.end(), [&](const NodeRow* row) {
          return scheme::Advertises(*row->node, pod, facts) &&
                 scheme::IsLargeEnough(*row->node, pod);
        });
    for (const NodeRow* row : allowed) {
      if (any_fits && !scheme::IsLargeEnough(*row->node, pod)) continue;
      if (!scheme::Advertises(*row->node, pod, facts)) {
        for (const scheme::DeviceDemand& demand : served) AddDevices(*row, demand, estimate);
        continue;
      }
      const std::vector<Pool> pools = scheme::TryOn(*cluster_.FindNode(row->name), pod, facts);
      std::optional<double> share = 0;
      for (const Pool& pool : pools) {
        for (const Holding& holding : pool.holdings) Accumulate(share, holding.share);
      }
      for (const Pool& pool : pools) AddPool(*row, pool, share, estimate);
    }
    return estimate;
  }

  Estimate OfDevices(const scheme::DeviceDemand& demand, const NodeChoice& choice) const {
    Estimate estimate;
    for (const NodeRow* row : OneOfEachSort(choice)) AddDevices(*row, demand, estimate);
    // Its size does not depend on there being a node for it.
    estimate.most = estimate.least = CardsOf(demand);
    return estimate;
  }

 private:
  void AddPool(const NodeRow& row, const Pool& pool, std::optional<double> share,
               Estimate& estimate) const {
    if (others_.contains(&row)) {
      estimate.fits_elsewhere = true;
    } else {
      estimate.Add(pool, share);
    }
  }

  void AddDevices(const NodeRow& row, const scheme::DeviceDemand& demand,
                  Estimate& estimate) const {
    for (const Pool& pool : row.pools) {
      if (pool.scheme == scheme::kDra && pool.driver == demand.driver) {
        AddPool(row, pool, CardsOf(demand), estimate);
      }
    }
  }

  std::vector<const NodeRow*> OneOfEachSort(const NodeChoice& choice) const {
    std::vector<const NodeRow*> chosen;
    for (const auto& [sort, rows] : sorts_) {
      const auto allowed = std::find_if(rows.begin(), rows.end(), [&](const NodeRow* row) {
        return choice.Admits(row->name, row->node->meta.labels);
      });
      if (allowed != rows.end()) chosen.push_back(*allowed);
    }
    return chosen;
  }

  const state::Cluster& cluster_;
  std::map<std::string, std::vector<const NodeRow*>> sorts_;  // Nodes with the same cards.
  std::set<const NodeRow*> others_;
  std::map<std::string, Estimate> by_shape_;
};

class DemandRows {
 public:
  void Add(const Waiter& waiter, std::vector<std::string> wants, const Estimate& estimate,
           bool knows_models) {
    DemandRow head{.queued = waiter.queued,
                   .wants = std::move(wants),
                   .fits_elsewhere = estimate.fits_elsewhere};
    if (knows_models) head.models.emplace(estimate.models.begin(), estimate.models.end());
    DemandRow& row =
        rows_.try_emplace({head.queued, head.wants, head.models, head.fits_elsewhere}, head)
            .first->second;
    const std::optional<double> each = estimate.Cards();
    Accumulate(row.pods, waiter.count > 0 ? std::optional(waiter.count) : std::nullopt);
    Accumulate(row.cards,
               each ? std::optional(*each * static_cast<double>(waiter.copies)) : std::nullopt);
    const bool is_of_one_pod = !waiter.summed || waiter.count == 1;
    row.largest_pod =
        each && row.largest_pod && is_of_one_pod ? std::max(each, row.largest_pod) : std::nullopt;
    // How a sum of several resources divides among unlike pods is a guess.
    row.is_estimate |=
        estimate.least != estimate.most || (waiter.copies != waiter.count && row.wants.size() > 1);
    const std::optional<Time> created = waiter.pod.meta.created;
    if (created && (!row.oldest || created < row.oldest)) row.oldest = created;
  }

  std::vector<DemandRow> Take() && {
    std::vector<DemandRow> rows;
    rows.reserve(rows_.size());
    for (auto& entry : rows_) rows.push_back(std::move(entry.second));
    return rows;
  }

 private:
  std::map<std::tuple<bool, std::vector<std::string>, std::optional<std::vector<Model>>, bool>,
           DemandRow>
      rows_;
};

// One pod's requests of several classes, as one.
void Combine(Estimate& sum, const Estimate& part) {
  sum.models.insert(part.models.begin(), part.models.end());
  Accumulate(sum.most, part.Cards());
  sum.least = sum.most;
  sum.fits_elsewhere |= part.fits_elsewhere;
}

}  // namespace

struct Sizer::State {
  explicit State(const state::Cluster& cluster)
      : nodes(Nodes(cluster, {}).rows), estimator(nodes, {}, cluster) {}

  std::vector<NodeRow> nodes;
  Estimator estimator;
};

Sizer::Sizer(const state::Cluster& cluster) : cluster_(cluster) {}
Sizer::~Sizer() = default;

std::optional<double> Sizer::CardsOf(const Pod& pod) {
  if (!state_) state_ = std::make_unique<State>(cluster_);
  const Resources requests = AcceleratorRequests(pod, cluster_.facts());
  if (requests.empty() && !scheme::AsksForFraction(pod)) {
    const auto demands = scheme::UnallocatedClaims(pod, cluster_.facts());
    std::optional<double> cards = demands.empty() ? std::nullopt : std::optional(0.0);
    for (const scheme::DeviceDemand& demand : demands) Accumulate(cards, view::CardsOf(demand));
    return cards;
  }
  Pod again = pod;
  again.phase = "Pending";
  again.node_name.clear();
  if (const state::NodeIndex* last = cluster_.FindNode(pod.node_name);
      last != nullptr && last->node != nullptr) {
    again.nodes = NodeChoice{.terms = {{{std::string(kNameField), "In", {pod.node_name}}}}};
  }
  const Estimate& estimate = state_->estimator.OfRequests(again, /*summed=*/false);
  if (!estimate.models.empty() || cluster_.provenance().Of(Kind::kNode) != Coverage::kAll) {
    return estimate.Cards();
  }
  // No node is there to say otherwise, as when a pool has been scaled to nothing.
  std::optional<double> cards = requests.empty() ? std::nullopt : std::optional(0.0);
  for (const auto& [name, amount] : requests) {
    Accumulate(cards, scheme::FindPlainResource(name) != nullptr
                          ? std::optional<double>(amount.Whole())
                          : std::nullopt);
  }
  return cards;
}

std::optional<double> Sizer::CardsOf(const Waiter& waiter) {
  const std::optional<double> each = waiter.unknown ? std::nullopt : CardsOf(waiter.pod);
  return each ? std::optional(*each * static_cast<double>(waiter.copies)) : std::nullopt;
}

std::vector<DemandRow> DemandOn(const std::vector<NodeRow>& nodes,
                                const std::vector<NodeRow>& others, const state::Cluster& cluster,
                                GroupFilter groups, std::vector<Warning>& warnings) {
  Estimator estimator(nodes, others, cluster);
  const bool has_dra = estimator.HasDra();
  DemandRows rows;
  std::map<const ResourceClaim*, const Waiter*> first_users;
  const std::vector<Waiter> waiters = Waiters(cluster, warnings);
  for (const Waiter& waiter : waiters) {
    if (!groups.Admits(waiter.pod)) continue;
    if (waiter.unknown) {
      rows.Add(waiter, {}, {}, /*knows_models=*/false);
      continue;
    }
    const Pod& pod = waiter.pod;
    std::vector<std::string> wants;
    for (const auto& entry : AcceleratorRequests(pod, cluster.facts())) wants.push_back(entry.name);
    if (scheme::AsksForFraction(pod)) wants.emplace_back("gpu-fraction");
    if (!wants.empty()) {
      rows.Add(waiter, std::move(wants), estimator.OfRequests(pod, waiter.summed),
               cluster.provenance().Of(Kind::kNode) != Coverage::kNone);
      continue;
    }
    Estimate devices{.least = 0, .most = 0};
    bool knows_models = true;
    for (const scheme::DeviceDemand& demand : scheme::UnallocatedClaims(pod, cluster.facts())) {
      if (demand.driver.empty() && !has_dra) continue;
      Estimate estimate = estimator.OfDevices(demand, *pod.nodes);
      // Pods that share a claim need its devices once.
      if (demand.claim != nullptr &&
          first_users.try_emplace(demand.claim, &waiter).first->second != &waiter) {
        estimate.most = 0;
        estimate.any_unknown = false;
      }
      if (demand.claim != nullptr && estimate.most) {
        *estimate.most /= static_cast<double>(waiter.copies);
      }
      Combine(devices, estimate);
      knows_models &= !demand.driver.empty();
      AddUnique(wants, demand.class_name.empty() ? "a claim" : demand.class_name);
    }
    if (!wants.empty()) rows.Add(waiter, std::move(wants), devices, knows_models);
  }
  return std::move(rows).Take();
}

}  // namespace xpuview::view
