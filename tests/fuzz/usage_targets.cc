#include <cmath>

#include "base/json.h"
#include "fuzz/targets.h"
#include "kube/file/file_reader.h"
#include "metrics/exposition.h"
#include "metrics/promql.h"
#include "metrics/query_reply.h"
#include "render/card_columns.h"
#include "render/idle.h"
#include "render/top.h"
#include "state/demo.h"
#include "state/locate.h"
#include "state/snapshot.h"
#include "state/store.h"
#include "view/pods.h"

namespace xpuview::fuzz {
namespace {

constexpr Time kFuzzNow = 1'700'000'000;

// All that the decoder gives when it is fed in pieces of that size.
template <typename Decoder>
std::string DecodedSeries(std::string_view input, std::size_t piece) {
  std::string seen;
  Decoder decoder([&](const metrics::Series& series) {
    seen += fmt::format("{} {} {} {}", series.name, series.value, series.time.value_or(0),
                        series.points.size());
    for (const auto& [key, value] : series.labels) seen += fmt::format(" {}={}", key, value);
  });
  for (; !input.empty(); input.remove_prefix(std::min(piece, input.size()))) {
    if (!decoder.Feed(input.substr(0, piece))) return "refused";
  }
  return decoder.Finish() ? seen : "refused";
}

template <typename Decoder>
void FuzzSeriesDecoder(std::string_view input) {
  Require(DecodedSeries<Decoder>(input, input.size()) ==
              DecodedSeries<Decoder>(input, 1 + input.size() % 13),
          "how the bytes arrive changes nothing");
}

state::Cluster DemoCluster() {
  static const std::vector<state::SharedRecord> kRecords = [] {
    state::Store store(state::SnapshotNeeds());
    kube::Contents contents;
    kube::ObjectReader reader(store.AddSink(), contents);
    const std::string objects = state::DemoObjects(kFuzzNow);
    Require(ReadDocuments(kube::OpenMemory(objects), reader).has_value(), "the demo is read");
    return store.Take().records;
  }();
  Provenance provenance{.as_of = kFuzzNow};
  provenance.coverage.fill(Coverage::kAll);
  return {kRecords, provenance};
}

bool IsFraction(std::optional<double> busy) { return !busy || (*busy >= 0 && *busy <= 1); }

// A scrape of the demo's nodes, which is also their history.
void FuzzReadings(std::string_view input) {
  if (!IsUtf8(input)) return;
  const History history = metrics::HistoryFor(3, kFuzzNow);
  metrics::Collector collector({kFuzzNow, kFuzzNow});
  metrics::ExpositionParser parser([&](const metrics::Series& series) {
    if (series.Label("past").empty()) collector.Add(series);
    metrics::Series past = series;
    for (Time back = 0; back < history.steps; ++back) {
      past.points.push_back({static_cast<double>(kFuzzNow - back), series.value});
    }
    collector.AddHistory(past, history);
  });
  if (!parser.Feed(input) || !parser.Finish()) return;
  state::Cluster cluster = DemoCluster();
  state::Needs needs{.usage = true};
  cluster.SetUsage(Locate({std::move(collector).Finish(), {}, {true, history}}, cluster, needs,
                          [] { return std::vector<metrics::ExporterPod>(); }));
  if (cluster.usage()->cards.empty()) return;
  for (const CardReading& reading : cluster.usage()->cards) needs.names.push_back(reading.node);

  const auto top = view::TopNodes(cluster, needs, "");
  for (const view::TopNode& node : top.rows) {
    std::vector<Warning> ignored;
    const view::CardCounts plain =
        view::RowOfNode(*cluster.FindNode(node.row.name), cluster, ignored).cards;
    const view::CardCounts& joined = node.row.cards;
    Require(std::abs(plain.held.value_or(-1) - joined.held.value_or(-1)) < 1e-6 &&
                plain.free == joined.free &&
                (plain.total == joined.total || plain.total_is_estimate),
            "readings change no allocation");
    for (const view::Holder& holder : node.row.holders) {
      Require(IsFraction(UseOf(holder, node.row, cluster).busy.value),
              "a pod's busy is a fraction");
    }
  }
  const auto cards = view::Cards(cluster, needs, {});
  for (const view::CardRow& card : cards.rows) {
    Require(IsFraction(card.gauges.busy) && IsFraction(card.held), "a card's are fractions");
  }
  const view::IdleQuestion question{.window = 3};
  RequireJson(
      render::RenderIdle(view::Idle(cluster, needs, question), question, {render::Format::kJson}));
  RequireHarmless(render::TopDetails(top.rows, false) +
                  RenderList(SheetOf(render::CardColumns(), cards.rows, 0), {}, 0, {}));
}

}  // namespace

Targets UsageTargets() {
  return {{"exposition", FuzzSeriesDecoder<metrics::ExpositionParser>},
          {"query-reply", FuzzSeriesDecoder<metrics::QueryReply>},
          {"readings", FuzzReadings}};
}

}  // namespace xpuview::fuzz
