#include "console/overview.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "render/cells.h"
#include "render/fault_columns.h"
#include "render/list.h"
#include "view/summary.h"

namespace xpuview::console {
namespace {

using render::Datum;
using render::NullIfEmpty;

constexpr std::size_t kTop = 10;

bool IsInGroups(const std::string& group, const state::Needs& needs) {
  return needs.groups.empty() || std::count(needs.groups.begin(), needs.groups.end(), group) > 0;
}

std::vector<const NodeDigest*> NodesIn(const Digest& digest, const state::Needs& needs) {
  std::vector<const NodeDigest*> nodes;
  for (const NodeDigest& node : digest.nodes) {
    if (IsInGroups(node.group, needs)) nodes.push_back(&node);
  }
  return nodes;
}

// The first few, of which `rank` is greatest. Ties keep their order.
template <typename Row, typename Rank, typename Convert>
Datum Top(std::vector<Row> rows, const Rank& rank, const Convert& convert) {
  std::vector<std::size_t> order(rows.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(kTop, order.size()));
  std::partial_sort(order.begin(), end, order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(rank(rows[a]), b) > std::pair(rank(rows[b]), a);
  });
  std::vector<Datum> top;
  for (auto row = order.begin(); row != end; ++row) top.emplace_back(convert(rows[*row]));
  return top;
}

// Of some nodes' cards, or those of one model.
class Tally {
 public:
  void Add(const view::CardCounts& counts, const Load& load) {
    Add({.total = counts.total,
         .held = counts.held,
         .free = counts.free,
         .is_estimate = counts.total_is_estimate,
         .is_exact = counts.Exact(),
         .held_is_bound = counts.partial,
         .free_is_bound = counts.free_is_bound},
        counts.unhealthy, load);
  }

  void Add(const view::Stock& stock, std::optional<double> unhealthy, const Load& load) {
    ++nodes_;
    total_.Add(stock.total);
    held_.Add(stock.held, stock.held_is_bound);
    free_.Add(stock.free, stock.free_is_bound);
    unhealthy_.Add(unhealthy);
    load_.Add(load);
    is_estimate_ |= stock.is_estimate;
    is_exact_ &= stock.is_exact;
  }

  // After the members of `row`.
  Datum AddedTo(Datum::Object row) const {
    row.Append({{"nodes", nodes_},
                {"total", total_.value()},
                {"held", held_.value()},
                {"busy", load_.measured > 0 ? Datum(load_.busy) : Datum()},
                {"measured", load_.measured},
                {"free", free_.value()},
                {"unhealthy", unhealthy_.is_bound() ? std::nullopt : unhealthy_.value()},
                {"exact", is_exact_}});
    if (is_exact_) return row;
    const auto mark = [](const view::Sum& sum, bool is_estimate) {
      return NullIfEmpty(is_estimate ? "estimate" : sum.is_bound() ? "at-least" : "");
    };
    row.push_back({"marks", Datum::Object{{"total", mark(total_, is_estimate_)},
                                          {"held", mark(held_, false)},
                                          {"free", mark(free_, is_estimate_)}}});
    return row;
  }

 private:
  std::int64_t nodes_ = 0;
  view::Sum total_;
  view::Sum held_;
  view::Sum free_;
  view::Sum unhealthy_;
  Load load_;
  bool is_estimate_ = false;
  bool is_exact_ = true;
};

Datum Totals(const std::vector<const NodeDigest*>& nodes, bool are_listed) {
  Tally tally;
  for (const NodeDigest* node : nodes) tally.Add(node->counts, node->load);
  if (!are_listed) tally.Add(view::CardCounts(), {});
  Datum totals = tally.AddedTo({});
  totals.Set("nodes", std::int64_t{std::ssize(nodes)});
  return totals;
}

Datum Models(const std::vector<const NodeDigest*>& nodes) {
  std::map<view::Model, Tally> tallies;
  for (const NodeDigest* node : nodes) {
    for (const NodeDigest::Stock& stock : node->stocks) {
      tallies[stock.model].Add(stock, stock.unhealthy, stock.load);
    }
  }
  std::vector<Datum> rows;
  rows.reserve(tallies.size());
  for (const auto& [model, tally] : tallies) {
    rows.push_back(
        tally.AddedTo({{"vendor", NullIfEmpty(model.vendor)}, {"model", NullIfEmpty(model.name)}}));
  }
  return rows;
}

Datum GroupDatum(const NodeDigest& node, const Digest& digest) {
  return digest.knows_groups ? NullIfEmpty(node.group) : Datum();
}

Datum TopNodes(std::vector<const NodeDigest*> nodes, const Digest& digest) {
  std::erase_if(
      nodes, [](const NodeDigest* node) { return node->counts.held == 0 && node->load.busy == 0; });
  return Top(
      std::move(nodes),
      [](const NodeDigest* node) { return std::pair(node->load.busy, node->counts.held); },
      [&](const NodeDigest* node) {
        Tally tally;
        tally.Add(node->counts, node->load);
        return tally.AddedTo({{"node", node->name}, {"group", GroupDatum(*node, digest)}});
      });
}

Datum::Object JobMembers(const std::string& namespace_name, const Owner& job,
                         bool is_on_record = true) {
  const std::string id = job.uid.empty() ? namespace_name + '/' + job.name : job.uid;
  return {{"namespace", namespace_name},
          {"job", Datum::Object{{"name", job.name}, {"kind", job.kind}}},
          {"id", is_on_record ? Datum(id) : Datum()}};
}

Datum TopWorkloads(const Digest& digest, const state::Needs& needs) {
  struct Job {
    std::span<const Holdings> all;  // In every group.
    std::optional<double> share = 0;
  };
  const auto identity = [](const Holdings& of) {
    return std::tie(of.namespace_name, of.job.name, of.job.kind);
  };
  std::vector<Job> jobs;
  for (auto first = digest.holdings.begin(); first != digest.holdings.end();) {
    Job job;
    auto end = first;
    for (; end != digest.holdings.end() && identity(*end) == identity(*first); ++end) {
      if (IsInGroups(end->group, needs)) Accumulate(job.share, end->share);
    }
    job.all = {first, end};
    if (job.share != 0 && needs.Sees(first->namespace_name)) jobs.push_back(job);
    first = end;
  }
  return Top(
      std::move(jobs), [](const Job& job) { return job.share; },
      [&](const Job& job) {
        Holdings sum;
        for (const Holdings& part : job.all) {
          if (!IsInGroups(part.group, needs)) continue;
          sum.load.Add(part.load);
          sum.is_whole_card |= part.is_whole_card;
          for (const std::string& model : part.models) AddUnique(sum.models, model);
        }
        // The mean of some of its cards would pass for that of all.
        const bool is_measured = job.share && sum.load.measured > *job.share - kShareNoise;
        Datum::Object row = JobMembers(job.all[0].namespace_name, job.all[0].job);
        row.Append({{"share", job.share},
                    {"busy", is_measured ? Datum(sum.load.busy / sum.load.measured) : Datum()},
                    {"wholeCard", is_measured && sum.is_whole_card},
                    {"models", render::NamesDatum(sum.models, /*has_cards=*/true)}});
        return row;
      });
}

Datum Waiting(const state::Cluster& cluster, const state::Needs& needs) {
  if (cluster.provenance().Of(Kind::kPod) == Coverage::kNone) return {};
  std::vector<view::LongWait> waits = view::LongWaits(cluster, needs, std::nullopt);
  const std::int64_t count = std::ssize(waits);
  const auto convert = [](const view::LongWait& wait) {
    Datum::Object row = JobMembers(wait.namespace_name, wait.job, wait.is_on_record);
    row.Append({{"state", wait.queued ? "queued" : "pending"},
                {"pods", wait.pods},
                {"cards", wait.cards},
                {"since", render::TimeDatum(wait.since)}});
    return row;
  };
  const auto age = [](const view::LongWait& wait) {
    return wait.since ? std::optional(-*wait.since) : std::nullopt;
  };
  const Provenance& read = cluster.provenance();
  return Datum::Object{{"count", count},
                       {"exact", read.Of(Kind::kPod) == Coverage::kAll &&
                                     read.Of(Kind::kWorkload) == Coverage::kAll},
                       {"items", Top(std::move(waits), age, convert)}};
}

Datum Faults(const state::Cluster& cluster, const state::Needs& needs) {
  const std::vector<view::FaultRow> faults = view::OpenFaultRows(cluster, needs);
  const render::Sheet sheet = render::SheetOf(render::BriefFaultColumns(), faults, 0);
  std::vector<Datum> items;
  for (std::size_t row = 0; row < std::min(kTop, faults.size()); ++row) {
    items.push_back(render::ItemOf(sheet, row));
  }
  return Datum::Object{{"count", std::int64_t{std::ssize(faults)}}, {"items", std::move(items)}};
}

Datum MapItem(const NodeDigest& node, const Digest& digest) {
  const std::vector<std::int8_t>& percents = node.percents;
  const auto percent = [](std::int8_t value) {
    return value < 0 ? Datum() : Datum(std::int64_t{value});
  };
  Datum item =
      Datum::Object{{"node", node.name},
                    {"group", GroupDatum(node, digest)},
                    {"states", node.counts.total ? NullIfEmpty(node.letters.states) : Datum()},
                    {"busy", percents.empty() ? Datum() : Datum::Each(percents, percent)}};
  if (!node.letters.named) item.Set("named", false);
  return item;
}

}  // namespace

Datum OverviewOf(const Digest& digest, const state::Cluster& cluster, const state::Needs& needs) {
  const std::vector<const NodeDigest*> nodes = NodesIn(digest, needs);
  return Datum::Object{
      {"totals", Totals(nodes, cluster.provenance().Of(Kind::kNode) == Coverage::kAll)},
      {"models", Models(nodes)},
      {"topNodes", TopNodes(nodes, digest)},
      {"topWorkloads", TopWorkloads(digest, needs)},
      {"waiting", Waiting(cluster, needs)},
      {"faults", Faults(cluster, needs)}};
}

Datum MapOf(const Digest& digest, const state::Needs& needs) {
  std::vector<const NodeDigest*> nodes = NodesIn(digest, needs);
  std::erase_if(nodes, [](const NodeDigest* node) {
    return node->counts.total == 0 && node->letters.states.empty();
  });
  const std::size_t size = nodes.size();
  return Datum::Object{
      {"items", Datum::List{size, [nodes = std::move(nodes), &digest](std::size_t row) {
                              return MapItem(*nodes[row], digest);
                            }}}};
}

}  // namespace xpuview::console
