#include "view/nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/agents.h"
#include "view/conceal.h"
#include "view/holds.h"
#include "view/join_cards.h"
#include "view/join_holdings.h"
#include "view/join_host.h"

namespace xpuview::view {
namespace {

std::string StatusOf(const Node& node) {
  const std::string status = !node.ready ? "Unknown" : *node.ready ? "Ready" : "NotReady";
  return node.cordoned ? status + ",SchedulingDisabled" : status;
}

std::vector<std::string> RolesOf(const Node& node) {
  std::vector<std::string> roles;
  for (auto [key, value] : node.meta.labels.Entries()) {
    if (key == "kubernetes.io/role") AddUnique(roles, value);
    if (ConsumePrefix(key, "node-role.kubernetes.io/")) AddUnique(roles, key);
  }
  std::sort(roles.begin(), roles.end());
  return roles;
}

bool HoldsSomething(const Pod& pod, const state::Cluster& cluster) {
  return !pod.Finished() && scheme::IsAcceleratorPod(pod, cluster.facts());
}

// Under DRA, claims hold the cards, unless a device plugin offers them too.
Coverage HoldersRead(const Pool& pool, const Node* node, const Provenance& provenance,
                     bool pods_readable) {
  const Coverage pods = pods_readable ? provenance.Of(Kind::kPod) : Coverage::kNone;
  if (pool.scheme != scheme::kDra) return pods;
  const bool by_plugin =
      node != nullptr &&
      std::any_of(pool.resources.begin(), pool.resources.end(),
                  [&](const std::string& name) { return node->capacity.Has(name); });
  return std::min(provenance.Of(Kind::kResourceClaim), by_plugin ? pods : Coverage::kAll);
}

std::vector<Holder> HoldersOf(const state::NodeIndex& index, const std::vector<CountedPool>& pools,
                              const state::Cluster& cluster) {
  // By the pod's key, or by the claim's after all of those.
  std::map<std::pair<bool, std::string>, Holder> by_key;
  const auto add = [&](const Holding& holding) -> Holder& {
    const bool is_claim = holding.PodName().empty();
    const auto [entry, is_new] =
        by_key.try_emplace({is_claim, is_claim ? holding.claim->meta.Key()
                                               : holding.Namespace() + '/' + holding.PodName()});
    if (is_new) entry->second = {holding.pod, holding.Namespace(), holding.PodName(), 0.0};
    if (is_new && holding.pod != nullptr) {
      entry->second.requests = AcceleratorRequests(*holding.pod, cluster.facts());
    }
    return entry->second;
  };
  for (const Pool& pool : pools) {
    for (const Holding& holding : pool.holdings) {
      Holder& holder = add(holding);
      Accumulate(holder.share, holding.share);
      holder.holdings.push_back(holding);
      if (holding.pod != nullptr && holding.pod->meta.unreadable) holder.share.reset();
    }
  }
  // Without the node, one unit of a resource could be a card or any part of one.
  for (const Pod* pod : index.pods) {
    if (index.node != nullptr || !HoldsSomething(*pod, cluster)) continue;
    const bool by_claims_alone = !pools.empty() && !pod->claims.empty();
    if (!by_claims_alone && !by_key.contains({false, pod->meta.Key()})) {
      add({.pod = pod}).share.reset();
    }
  }
  std::vector<Holder> holders;
  holders.reserve(by_key.size());
  for (auto& entry : by_key) holders.push_back(std::move(entry.second));
  return holders;
}

CardCounts CountCards(const NodeRow& row) {
  CardCounts cards{.total = 0, .held = 0, .free = 0, .unhealthy = 0};
  bool any_unread = false;
  for (const CountedPool& pool : row.pools) {
    Accumulate(cards.total, pool.total);
    Accumulate(cards.free, pool.unheld);
    Accumulate(cards.unhealthy, pool.unhealthy);
    cards.total_is_estimate |= pool.total_is_estimate;
    cards.free_is_bound |= pool.unheld_is_bound;
    cards.partial |= pool.holders_read == Coverage::kPartial;
    any_unread |= pool.holders_read == Coverage::kNone;
  }
  for (const Holder& holder : row.holders) Accumulate(cards.held, holder.share);
  if (cards.total && row.node != nullptr && (row.node->ready != true || row.node->cordoned)) {
    cards.free = 0;
    cards.free_is_bound = false;
  }
  if (any_unread || cards.partial || row.node == nullptr) cards.free.reset();
  // In a partial answer, seeing no holder says nothing.
  if (any_unread || (cards.partial && row.holders.empty())) cards.held.reset();
  return cards;
}

// What the warnings about several nodes need of them.
struct NodeNotes {
  std::vector<std::string> found;  // Of those that were asked for by name.
  std::vector<std::string> strays;
  std::vector<std::string> withheld;
  std::vector<std::string> unmeasured;
  std::vector<const Host*> hosts;

  void Add(const NodeRow& row, const state::Needs& needs) {
    if (!needs.names.empty()) found.push_back(row.name);
    if (WithheldOn(row) > 0) withheld.push_back(row.name);
    if (needs.usage && !row.pools.empty() && row.cluster->ReadingsOn(row.name).empty()) {
      unmeasured.push_back(row.name);
    }
    if (row.host != nullptr) hosts.push_back(row.host);
  }
};

void WarnOfAbsentees(const state::Needs& needs, bool listed, const NodeNotes& notes,
                     std::vector<Warning>& warnings) {
  for (const std::string& name : needs.names) {
    if (std::count(notes.found.begin(), notes.found.end(), name) == 0) {
      warnings.push_back(
          {"not-found", "nodes", name,
           fmt::format("{} node named {}", listed ? "found no" : "cannot tell whether there is a",
                       name)});
    }
  }
  const std::vector<std::string>& strays = notes.strays;
  if (strays.empty()) return;
  warnings.push_back(
      {"not-found", "nodes", strays.size() == 1 ? strays[0] : "",
       fmt::format("left out the accelerator pods and devices of {} not among the nodes read: {}",
                   Plural(strays.size(), "node"), Excerpt(Join(strays, ", ")))});
}

void WarnOfMissing(const NodeRow& row, std::vector<Warning>& warnings) {
  if (row.missing.empty()) return;
  warnings.push_back(
      {"missing-card", "nodes", row.name,
       fmt::format("node {0} lacks {1} that it had until {2}. If that is meant: xpuview retire {0}",
                   row.name, Plural(row.cards.missing, "card"), FormatTime(row.missing[0].since))});
}

// Where no node has readings, the source has said why.
void WarnOfUnmeasuredNodes(const state::Cluster& cluster, const std::vector<std::string>& names,
                           std::vector<Warning>& warnings) {
  const Usage* usage = cluster.usage();
  if (usage == nullptr || !usage->survey.attempted ||
      (usage->cards.empty() && !usage->survey.warnings.empty())) {
    return;
  }
  if (names.empty()) return;
  warnings.push_back({"no-readings", std::string(kMetricsSource), names.size() == 1 ? names[0] : "",
                      fmt::format("there are no readings for {}: {}. `xpuview sources` has more",
                                  Plural(names.size(), "node"), Excerpt(Join(names, ", ")))});
}

}  // namespace

bool NodeRow::IsMeasured() const {
  return std::any_of(pools.begin(), pools.end(), [](const Pool& pool) {
    return std::any_of(pool.cards.begin(), pool.cards.end(),
                       [](const Card& card) { return card.reading != nullptr; });
  });
}

void WarnIfUnmeasured(const state::Cluster& cluster, std::vector<Warning>& warnings) {
  if (cluster.HasReadings() ||
      std::any_of(warnings.begin(), warnings.end(),
                  [](const Warning& warning) { return warning.source == kMetricsSource; })) {
    return;
  }
  warnings.push_back({"no-metrics", std::string(kMetricsSource), "",
                      fmt::format("usage is unknown: no metrics were read. {}", kNameASource)});
}

bool Holder::Has(const Holding& holding) const {
  if (holding.PodName() != pod_name || holding.Namespace() != namespace_name) return false;
  return !pod_name.empty() || holding.claim == holdings.front().claim;
}

std::vector<std::string> Holder::Cards() const {
  std::vector<std::string> cards;
  for (const Holding& holding : holdings) AddUnique(cards, holding.card);
  return cards;
}

std::vector<std::string> Holder::Claims() const {
  std::vector<std::string> claims;
  for (const Holding& holding : holdings) {
    if (holding.claim != nullptr) AddUnique(claims, holding.claim->meta.name);
  }
  return claims;
}

void WarnOfFlaw(std::string_view kind, const Meta& meta, std::vector<Warning>& warnings) {
  if (meta.flaw.empty()) return;
  warnings.push_back(
      {"bad-object", fmt::format("{}s", kind), meta.Key(),
       fmt::format("{} {}: {}; figures that rest on it are unknown", kind, meta.Key(), meta.flaw)});
}

Resources AcceleratorRequests(const Pod& pod, const scheme::ClusterFacts& facts) {
  Resources requests;
  for (const auto& [name, amount] : pod.requests) {
    if (!amount.IsZero() && scheme::IsAcceleratorResource(name, facts)) requests.Set(name, amount);
  }
  return requests;
}

NodeRow RowOfNode(const state::NodeIndex& index, const state::Cluster& cluster,
                  std::vector<Warning>& warnings, bool with_usage) {
  const Provenance& provenance = cluster.provenance();
  NodeRow row{.name = std::string(index.name),
              .node = index.node,
              .cluster = &cluster,
              .group = cluster.GroupOfNode(index.name)};
  bool pods_readable = true;
  for (const Pod* pod : index.pods) {
    if (pod->Finished()) continue;
    WarnOfFlaw("pod", pod->meta, warnings);
    pods_readable &= !pod->meta.unreadable;
  }
  if (row.node != nullptr) {
    WarnOfFlaw("node", row.node->meta, warnings);
    row.status = StatusOf(*row.node);
    row.roles = RolesOf(*row.node);
  }
  Account account = cluster.AccountOf(index);
  if (row.node != nullptr) row.host = cluster.HostOf(index.name);
  if (row.host != nullptr) JoinHost(*row.host, *row.node, account);
  warnings.insert(warnings.end(), account.warnings.begin(), account.warnings.end());
  row.holders_known =
      !account.pools.empty() || (provenance.Of(Kind::kPod) == Coverage::kAll && pods_readable);
  row.pools.reserve(account.pools.size());
  for (Pool& pool : account.pools) {
    AddUnique(row.schemes, pool.scheme);
    for (const std::string& model : pool.Models()) AddUnique(row.models, model);
    const Coverage read = HoldersRead(pool, row.node, provenance, pods_readable);
    if (read != Coverage::kAll) pool.unheld.reset();
    row.holders_known &= read == Coverage::kAll;
    row.pools.push_back({std::move(pool), read});
  }
  ApplyHolds(cluster, row);
  if (const auto readings = cluster.ReadingsOn(index.name);
      with_usage && !readings.empty() && (row.node != nullptr || !row.pools.empty())) {
    JoinCards(row.name, readings, row.pools, warnings);
    for (CountedPool& pool : row.pools) PlaceHoldings(pool);
    MarkHolds(cluster, row);
  }
  row.holders = HoldersOf(index, row.pools, cluster);
  if (!row.pools.empty() || (row.node != nullptr && !row.node->meta.unreadable)) {
    row.cards = CountCards(row);
  } else if (row.node == nullptr) {
    row.cards.partial = provenance.Of(Kind::kPod) == Coverage::kPartial;
  }
  row.missing = cluster.MissingOn(row.name);
  for (const state::MissingCards& cards : row.missing) row.cards.missing += cards.count;
  return row;
}

std::vector<Warning> VisitNodes(const state::Cluster& cluster, const state::Needs& needs,
                                FunctionRef<void(NodeRow&)> visit) {
  const Provenance& provenance = cluster.provenance();
  std::vector<Warning> warnings = provenance.warnings;
  NodeNotes notes;
  for (const state::SharedNode& shared : cluster.nodes()) {
    const state::NodeIndex& index = *shared;
    const std::string_view name = index.name;
    if (!cluster.Selects(needs, index)) continue;
    if (index.node == nullptr && index.devices.empty() && index.claimed.empty() &&
        std::none_of(index.pods.begin(), index.pods.end(),
                     [&](const Pod* pod) { return HoldsSomething(*pod, cluster); })) {
      continue;
    }
    if (index.node == nullptr && provenance.Of(Kind::kNode) == Coverage::kAll) {
      notes.strays.emplace_back(name);
    } else {
      NodeRow row = RowOfNode(index, cluster, warnings, needs.usage);
      ConcealHolders(row, needs);
      WarnOfMissing(row, warnings);
      notes.Add(row, needs);
      visit(row);
    }
  }
  WarnOfHolds(notes.withheld, warnings);
  WarnOfUnmeasuredNodes(cluster, notes.unmeasured, warnings);
  WarnOfAgents(notes.hosts,
               {collector::kNvml, collector::kDcmi, collector::kAmd, collector::kKubelet},
               /*needs_them=*/false, warnings);
  if (const std::size_t devices = cluster.unattached().devices.size(); devices > 0) {
    warnings.push_back(
        {"unattached", "resourceslices", "",
         fmt::format(
             "no node has the {} that several nodes can use; `xpuview cards` lists such cards",
             Plural(devices, "DRA device"))});
  }
  for (const Pod* pod : cluster.pods()) {
    if (pod->meta.unreadable && scheme::NodeOf(*pod).empty()) {
      warnings.push_back({"bad-object", "pods", pod->meta.Key(),
                          fmt::format("pod {}: {}; it names no node, so it is not counted",
                                      pod->meta.Key(), pod->meta.flaw)});
    }
  }
  WarnOfAbsentees(needs, provenance.Of(Kind::kNode) != Coverage::kNone, notes, warnings);
  ConcealWarnings(warnings, needs);
  return warnings;
}

Answer<NodeRow> Nodes(const state::Cluster& cluster, const state::Needs& needs) {
  Answer<NodeRow> answer{.as_of = cluster.provenance().as_of};
  if (needs.AdmitsAll()) answer.rows.reserve(cluster.nodes().size());
  answer.warnings =
      VisitNodes(cluster, needs, [&](NodeRow& row) { answer.rows.push_back(std::move(row)); });
  return answer;
}

}  // namespace xpuview::view
