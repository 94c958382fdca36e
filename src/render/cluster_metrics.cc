#include "render/cluster_metrics.h"

#include <array>
#include <map>
#include <set>

#include "render/fault_columns.h"
#include "view/cards.h"
#include "view/conceal.h"
#include "view/free.h"
#include "view/holds.h"
#include "view/sources.h"
#include "view/totals.h"
#include "view/workload_totals.h"

namespace xpuview::render {
namespace {

using Value = std::optional<double>;

template <typename Number>
Value ValueOf(std::optional<Number> number) {
  return number ? Value(static_cast<double>(*number)) : std::nullopt;
}

template <typename Row>
struct Gauge {
  std::string_view name;
  std::string_view help;
  Value (*value)(const Row&);
};

void AddModels(const std::vector<view::FreeRow>& rows, Exposition& out) {
  using Row = view::FreeRow;
  for (const Gauge<Row>& gauge : std::initializer_list<Gauge<Row>>{
           {"model_cards", "Physical cards.", [](const Row& row) { return row.total.value(); }},
           {"model_cards_held", "Cards that are reserved, as a sum of shares.",
            [](const Row& row) { return row.held.value(); }},
           {"model_cards_free",
            "Cards that are certainly healthy, unheld and on a schedulable node.",
            [](const Row& row) { return row.free.value(); }},
           {"model_cards_usable", "Free cards whose node has CPU, memory and a pod slot left.",
            [](const Row& row) { return row.usable.value(); }},
           {"model_cards_pending", "Cards that pending pods want of this model alone.",
            [](const Row& row) { return row.pending.cards.value(); }},
           {"model_cards_queued", "Cards that work in a queue wants of this model alone.",
            [](const Row& row) { return row.queued.cards.value(); }},
           {"model_exact", "0 if a figure of the supply is an estimate or a bound.",
            [](const Row& row) { return Value(row.Exact()); }}}) {
    out.Family(gauge.name, gauge.help);
    for (const Row& row : rows) {
      out.Add({{"vendor", row.model.vendor}, {"model", row.model.name}}, gauge.value(row));
    }
  }
}

void AddNodeMetrics(const std::vector<view::NodeRow>& nodes, Exposition& out) {
  using Row = view::Stock;
  std::vector<std::pair<std::string_view, Row>> stocks;
  for (const view::NodeRow& node : nodes) {
    for (Row& stock : view::StocksOf(node)) stocks.emplace_back(node.name, std::move(stock));
  }
  for (const Gauge<Row>& gauge : std::initializer_list<Gauge<Row>>{
           {"node_cards", "Physical cards.", [](const Row& row) { return row.total; }},
           {"node_cards_held", "Cards that are reserved, as a sum of shares.",
            [](const Row& row) { return row.held; }},
           {"node_cards_free", "Cards that are certainly healthy, unheld and schedulable.",
            [](const Row& row) { return row.free; }},
           {"node_cards_unavailable",
            "Unheld cards that are unhealthy, withheld, cordoned or not on offer.",
            [](const Row& row) { return row.unavailable; }},
           {"node_exact", "0 if a figure is unknown, an estimate or a bound.",
            [](const Row& row) { return Value(row.is_exact); }}}) {
    out.Family(gauge.name, gauge.help);
    for (const auto& [node, stock] : stocks) {
      out.Add({{"node", node}, {"vendor", stock.model.vendor}, {"model", stock.model.name}},
              gauge.value(stock));
    }
  }
  out.Family("node_cards_unhealthy", "Unhealthy cards, held or not.");
  for (const view::NodeRow& node : nodes) {
    if (!node.pools.empty()) out.Add({{"node", node.name}}, ValueOf(node.cards.unhealthy));
  }
  out.Family("node_cards_withheld", "Cards that are kept out of free after a fault, held or not.");
  for (const view::NodeRow& node : nodes) {
    if (!node.pools.empty()) {
      out.Add({{"node", node.name}}, static_cast<double>(view::WithheldOn(node)));
    }
  }
  out.Family("node_cards_missing",
             "Cards that the node used to have, and that nobody has retired.");
  for (const view::NodeRow& node : nodes) {
    if (!node.pools.empty() || !node.missing.empty()) {
      out.Add({{"node", node.name}}, static_cast<double>(node.cards.missing));
    }
  }
}

void AddCardMetrics(const std::vector<view::NodeRow>& nodes, Exposition& out) {
  using Row = view::CardRow;
  constexpr std::size_t kCount = 7;
  const std::array<Gauge<Row>, kCount> gauges = {
      {{"card_healthy", "1 if the card is healthy, 0 if not or missing.",
        [](const Row& row) { return ValueOf(row.healthy); }},
       {"card_held_ratio", "The sum of the shares on the card.",
        [](const Row& row) { return row.held; }},
       {"card_busy_ratio", "Measured utilisation, 0 to 1.",
        [](const Row& row) { return row.gauges.busy; }},
       {"card_memory_bytes", "The card's memory.",
        [](const Row& row) { return ValueOf(row.memory_bytes); }},
       {"card_memory_used_bytes", "Memory in use.",
        [](const Row& row) { return row.gauges.memory_used_bytes; }},
       {"card_temperature_celsius", "The card's temperature.",
        [](const Row& row) { return row.gauges.celsius; }},
       {"card_power_watts", "The card's power draw.",
        [](const Row& row) { return row.gauges.watts; }}}};
  std::vector<std::pair<Exposition::LabelText, std::array<Value, kCount>>> cards;
  for (const view::NodeRow& node : nodes) {
    // A series needs labels of its own.
    std::set<std::tuple<std::string, std::optional<std::int64_t>, std::string>> named;
    for (const Row& card : view::CardsOfNode(node)) {
      if ((card.uuid.empty() && !card.index) ||
          !named.emplace(card.uuid, card.index, card.model).second) {
        continue;
      }
      std::array<Value, kCount> values;
      for (std::size_t i = 0; i < kCount; ++i) values[i] = gauges[i].value(card);
      cards.emplace_back(
          Exposition::LabelText({{"node", card.place.node},
                                 {"uuid", card.uuid},
                                 {"index", card.index ? std::to_string(*card.index) : ""},
                                 {"vendor", card.place.vendor},
                                 {"model", card.model}}),
          values);
    }
  }
  for (std::size_t i = 0; i < kCount; ++i) {
    out.Family(gauges[i].name, gauges[i].help);
    for (const auto& [labels, values] : cards) out.Add(labels, values[i]);
  }
  out.Family("node_cards_measured", "Cards whose utilisation is known.");
  for (const view::NodeRow& node : nodes) {
    if (!node.pools.empty()) {
      out.Add({{"node", node.name}}, static_cast<double>(view::MeasuredCardsOn(node)));
    }
  }
}

void AddNamespaces(const std::vector<view::NodeRow>& nodes, const state::Cluster& cluster,
                   Exposition& out) {
  using Row = view::NamespaceTotal;
  const auto totals = view::NamespaceTotals(nodes, cluster);
  for (const Gauge<Row>& gauge : std::initializer_list<Gauge<Row>>{
           {"namespace_cards_held", "Cards that the namespace has reserved, as a sum of shares.",
            [](const Row& row) { return row.held; }},
           {"namespace_cards_measured", "Those of them whose utilisation is known.",
            [](const Row& row) { return Value(row.measured); }},
           {"namespace_cards_busy", "The measured shares, each times its utilisation.",
            [](const Row& row) { return row.measured > 0 ? Value(row.busy) : std::nullopt; }}}) {
    out.Family(gauge.name, gauge.help);
    for (const auto& [key, total] : totals) {
      out.Add({{"namespace", key.first}, {"vendor", key.second.vendor}, {"model", key.second.name}},
              gauge.value(total));
    }
  }
}

// No label is called `job` or `pod`, since Prometheus gives its targets those.
void AddWorkloadMetrics(const view::WorkloadUse& use, Exposition& out) {
  using Row = view::WorkloadTotal;
  const auto add = [&](const Gauge<Row>& gauge, bool with_hidden) {
    out.Family(gauge.name, gauge.help);
    for (const auto& [workload, totals] : use.totals) {
      if (!with_hidden && workload.name == view::kHidden) continue;
      for (const auto& [model, total] : totals) {
        out.Add({{"namespace", workload.namespace_name},
                 {"workload", workload.name},
                 {"vendor", model.vendor},
                 {"model", model.name}},
                gauge.value(total));
      }
    }
  };
  for (const Gauge<Row>& gauge : std::initializer_list<Gauge<Row>>{
           {"workload_cards_held", "Cards that the workload has reserved, as a sum of shares.",
            [](const Row& row) { return row.held; }},
           {"workload_cards_measured", "Those of them whose utilisation is known.",
            [](const Row& row) { return Value(row.measured); }},
           {"workload_cards_busy", "The measured shares, each times its utilisation.",
            [](const Row& row) { return row.measured > 0 ? Value(row.busy) : std::nullopt; }},
           {"workload_memory_used_bytes", "Card memory in use, if each holder's own is known.",
            [](const Row& row) { return row.memory_used_bytes; }}}) {
    add(gauge, /*with_hidden=*/true);
  }
  add({"workload_cards_idle", "The measured shares whose holders are idle just now.",
       [](const Row& row) { return row.measured > 0 ? Value(row.idle) : std::nullopt; }},
      /*with_hidden=*/false);
  out.Family("holder_idle", "1 for a holder that is idle just now. Others have no series.");
  for (const view::IdleHolder& holder : use.idle) {
    out.Add({{"namespace", holder.workload.namespace_name},
             {"workload", holder.workload.name},
             {"holder", holder.pod},
             {"node", holder.node},
             {"vendor", holder.model.vendor},
             {"model", holder.model.name}},
            1);
  }
}

void AddWaitMetrics(const state::Cluster& cluster, const state::Needs& needs, Exposition& out) {
  using Row = view::WorkloadWait;
  const auto waits = view::WaitsByWorkload(cluster, needs);
  for (const Gauge<Row>& gauge : std::initializer_list<Gauge<Row>>{
           {"workload_pods_waiting", "Pods that wait for cards, or that a queue holds back.",
            [](const Row& row) { return Value(static_cast<double>(row.pods)); }},
           {"workload_cards_waiting", "The cards that they would hold.",
            [](const Row& row) { return row.cards; }},
           {"workload_waiting_since_timestamp_seconds", "When the oldest of them was created.",
            [](const Row& row) { return ValueOf(row.since); }}}) {
    out.Family(gauge.name, gauge.help);
    for (const auto& [key, wait] : waits) {
      out.Add({{"namespace", key.first.namespace_name},
               {"workload", key.first.name},
               {"state", key.second ? "queued" : "pending"}},
              gauge.value(wait));
    }
  }
}

void AddSourceMetrics(const state::Cluster& cluster, const state::Needs& needs, Exposition& out) {
  // Of all reports that have the same labels.
  struct Worst {
    std::string trouble;
    std::optional<Time> last_seen;
  };
  std::map<std::array<std::string, 3>, Worst> sources;
  for (const SourceReport& report : view::Sources(cluster, needs).rows) {
    const bool is_up = report.state == source_state::kOk;
    if (!is_up && !view::IsBroken(report, cluster)) continue;
    Worst& worst = sources[{report.kind, report.name, report.node}];
    if (!is_up && worst.trouble.empty()) worst.trouble = report.state;
    if (report.last_seen && !(worst.last_seen && worst.last_seen < report.last_seen)) {
      worst.last_seen = report.last_seen;
    }
  }
  out.Family("source_up",
             "1 if the source works, 0 if `xpuview sources` says what to do about it.");
  for (const auto& [key, worst] : sources) {
    out.Add({{"kind", key[0]}, {"name", key[1]}, {"node", key[2]}}, Value(worst.trouble.empty()));
  }
  out.Family("source_trouble", "1 for a source that is not up, with its state.");
  for (const auto& [key, worst] : sources) {
    if (worst.trouble.empty()) continue;
    out.Add({{"kind", key[0]}, {"name", key[1]}, {"node", key[2]}, {"state", worst.trouble}}, 1);
  }
  out.Family("source_last_seen_timestamp_seconds", "The time of its latest reading or report.");
  for (const auto& [key, worst] : sources) {
    out.Add({{"kind", key[0]}, {"name", key[1]}, {"node", key[2]}}, ValueOf(worst.last_seen));
  }
}

}  // namespace

void AddClusterMetrics(const state::Cluster& cluster, const state::Needs& needs, Exposition& out) {
  // What is free must be what `free` says, with or without readings.
  state::Needs of_records = needs;
  of_records.usage = false;
  AddModels(view::Free(cluster, of_records, {}).rows, out);
  AddNodeMetrics(view::Nodes(cluster, of_records).rows, out);
  AddSourceMetrics(cluster, needs, out);
  AddFaultMetrics(cluster, out);
  const std::vector<view::NodeRow> nodes = view::Nodes(cluster, needs).rows;
  AddCardMetrics(nodes, out);
  AddNamespaces(nodes, cluster, out);
  AddWorkloadMetrics(view::UseByWorkload(nodes, cluster), out);
  AddWaitMetrics(cluster, of_records, out);
}

}  // namespace xpuview::render
