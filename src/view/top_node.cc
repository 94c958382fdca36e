#include "view/top_node.h"

#include <algorithm>

#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::view {
namespace {

void AssignMode(TopNode& top) {
  const NodeRow& row = top.row;
  std::vector<std::string> names;
  for (const Pool& pool : row.pools) {
    if (pool.scheme == scheme::kWhole) {
      AddUnique(names, pool.vendor == "nvidia" ? "exclusive" : pool.vendor);
    } else {
      AddUnique(names, pool.scheme == scheme::kGpuShare ? "share" : pool.scheme);
    }
  }
  // Whole cards beside cut ones of the same vendor go without saying.
  for (const Pool& pool : row.pools) {
    if (pool.scheme != scheme::kWhole) {
      std::erase(names, pool.vendor == "nvidia" ? "exclusive" : pool.vendor);
    }
  }
  top.mode_name = !names.empty() ? Join(names, "+") : row.cards.total ? "none" : "unknown";
  top.mode = top.mode_name == "none"        ? Mode::kNone
             : top.mode_name == "exclusive" ? Mode::kExclusive
             : top.mode_name == "topology"  ? Mode::kTopology
             : top.mode_name == "share"     ? Mode::kShare
                                            : Mode::kOwn;
}

void DescribeCards(TopNode& top) {
  const Pool& pool = top.row.pools.front();
  const double unit = pool.memory_unit_bytes.value_or(0);
  const bool known = top.row.holders_known && top.row.cards.held;
  const bool all_placed = std::none_of(pool.holdings.begin(), pool.holdings.end(),
                                       [](const Holding& holding) { return holding.card.empty(); });
  for (const Card& card : pool.cards) {
    // Without its ConfigMap, a topology node has only the cards that pods name.
    if (top.mode == Mode::kTopology && !card.healthy) continue;
    double memory = 0;
    double cores = 0;
    bool in_use = false;
    for (const Holding& holding : pool.holdings) {
      if (holding.card != card.id) continue;
      memory += holding.memory;
      cores += holding.compute;
      in_use = true;
    }
    // A holding on an unknown card may be on this one.
    const auto settled = [&](auto value) {
      return known && all_placed ? std::optional(value) : std::nullopt;
    };
    top.cards.push_back({card.id,
                         card.healthy,
                         in_use ? true : settled(false),
                         {settled(memory * unit), card.memory * unit},
                         {settled(cores), card.compute}});
    top.memory_bytes.Add({0, card.memory * unit});
    top.cores.Add({0, card.compute});
  }
  if (top.mode != Mode::kShare) return;

  top.memory_unit_bytes = pool.memory_unit_bytes;
  for (const Holding& holding : pool.holdings) {
    top.memory_bytes.Add({holding.memory * unit, 0});
    top.cores.Add({holding.compute, 0});
  }
  if (!top.row.cards.held) top.memory_bytes.allocated = top.cores.allocated = std::nullopt;
  if (!pool.total) top.memory_bytes = {std::nullopt, std::nullopt};
}

bool InMode(const TopNode& top, std::string_view mode_name) {
  const std::vector<std::string_view> names = Split(top.mode_name, '+');
  return mode_name.empty() || std::find(names.begin(), names.end(), mode_name) != names.end();
}

}  // namespace

std::optional<double> Fill::Percent() const {
  if (!allocated || !total) return std::nullopt;
  return *total > 0 ? *allocated / *total * 100 : 0;
}

void Fill::Add(const Fill& other) {
  Accumulate(allocated, other.allocated);
  Accumulate(total, other.total);
}

const std::vector<std::string>& ModeNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names = {"none", "exclusive", "topology", "share"};
    for (const std::string& name : scheme::SchemeNames()) AddUnique(names, name);
    for (const std::string& name : scheme::VendorNames()) {
      if (name != "nvidia") AddUnique(names, name);
    }
    names.emplace_back("unknown");
    return names;
  }();
  return kNames;
}

std::optional<std::string> ParseModeName(std::string_view text, const Catalog& catalog) {
  const std::string lower = Lowercase(text);
  constexpr std::size_t kArenaModes = 4;
  for (std::size_t i = 0; i < ModeNames().size(); ++i) {
    const std::string& name = ModeNames()[i];
    if (lower == name ||
        (i < kArenaModes && (lower == name.substr(0, 1) || lower == "gpu" + name))) {
      return name;
    }
  }
  for (const DeclaredResource& declared : catalog.resources) {
    if (declared.vendor == lower) return lower;
  }
  return lower == "normal" ? std::optional<std::string>("none") : std::nullopt;
}

Answer<TopNode> TopNodes(const state::Cluster& cluster, const state::Needs& needs,
                         std::string_view mode_name) {
  Answer<NodeRow> nodes = Nodes(cluster, needs);
  Answer<TopNode> answer{.warnings = std::move(nodes.warnings), .as_of = nodes.as_of};
  answer.rows.reserve(nodes.rows.size());
  for (NodeRow& row : nodes.rows) {
    TopNode top{.row = std::move(row)};
    AssignMode(top);
    if (!InMode(top, mode_name)) continue;
    if (top.mode == Mode::kShare || top.mode == Mode::kTopology) DescribeCards(top);
    answer.rows.push_back(std::move(top));
  }
  const auto by_mode = [](const TopNode& a, const TopNode& b) { return a.mode < b.mode; };
  if (!std::is_sorted(answer.rows.begin(), answer.rows.end(), by_mode)) {
    std::stable_sort(answer.rows.begin(), answer.rows.end(), by_mode);
  }
  return answer;
}

TopInstance InstanceOf(const Holder& holder) {
  if (holder.pod == nullptr) return {};
  const Pod& pod = *holder.pod;
  TopInstance instance{pod.requests.Get(scheme::kGpuShareMemory).Whole(),
                       pod.requests.Get(scheme::kGpuShareCore).Whole()};
  for (const std::string_view index :
       Split(pod.meta.annotations.Get(scheme::kTopologyVisible), ',')) {
    if (!Trim(index).empty()) instance.visible_cards.emplace_back(Trim(index));
  }
  return instance;
}

TopTotals TotalsOf(const std::vector<TopNode>& nodes) {
  // A few nodes of unknown size should not make the whole cluster unknown, so they are named and
  // left out. But where no holder is known anywhere, the cards can still be added up.
  const bool any_held_known = std::any_of(nodes.begin(), nodes.end(), [](const TopNode& top) {
    return top.row.cards.total > 0 && top.row.cards.held;
  });
  TopTotals totals;
  for (const TopNode& top : nodes) {
    const CardCounts& cards = top.row.cards;
    totals.partial |= cards.partial;
    if (!cards.total || (!cards.held && any_held_known && !cards.partial)) {
      totals.left_out.push_back(top.row.name);
      continue;
    }
    if (cards.total_is_estimate) totals.estimated.push_back(top.row.name);
    // A partial sum is a lower bound already, to which a node with no visible holder adds nothing.
    const auto seen = [&](Fill fill) {
      if (any_held_known && !fill.allocated) fill.allocated = 0;
      return fill;
    };
    const auto total = static_cast<double>(*cards.total);
    totals.cards.Add(seen({cards.held, total}));
    totals.unhealthy.Add({static_cast<double>(cards.unhealthy.value_or(0)), total});
    totals.memory_bytes.Add(seen(top.memory_bytes));
    totals.cores.Add(seen(top.cores));
  }
  if (!totals.left_out.empty() && totals.cards.total == 0) {
    totals.cards = totals.memory_bytes = {std::nullopt, std::nullopt};
  }
  return totals;
}

}  // namespace xpuview::view
