#include <array>
#include <cmath>

#include "base/display.h"
#include "base/text.h"
#include "fuzz/targets.h"
#include "kube/file/file_reader.h"
#include "kube/manifest/manifest.h"
#include "render/card_columns.h"
#include "render/describe.h"
#include "render/fit.h"
#include "render/free_columns.h"
#include "render/job_columns.h"
#include "render/node_columns.h"
#include "render/pod_columns.h"
#include "render/snapshot.h"
#include "render/top.h"
#include "settings/group_readers.h"
#include "settings/settings.h"
#include "state/host_usage.h"
#include "state/store.h"

namespace xpuview::fuzz {
namespace {

bool IsAmount(std::optional<double> amount) {
  return !amount || (std::isfinite(*amount) && *amount >= 0);
}

void RequireSane(const state::Cluster& cluster, const state::Needs& needs) {
  for (const view::NodeRow& row : view::Nodes(cluster, needs).rows) {
    const view::CardCounts& cards = row.cards;
    Require(IsAmount(cards.held), "held is an amount");
    Require(cards.free.value_or(0) >= 0 && cards.unhealthy.value_or(0) >= 0,
            "counts are not negative");
    Require(!cards.total || cards.free.value_or(0) + cards.unhealthy.value_or(0) <= cards.total,
            "free and unhealthy cards are among the total");
    Require(!(cards.free > 0) || !cards.held ||
                *cards.held + static_cast<double>(*cards.free) <=
                    static_cast<double>(cards.total.value_or(0)) + 1e-6 ||
                row.pools.size() > 1,
            "no card is both held and free");
  }
  for (const view::CardRow& card : view::Cards(cluster, needs, {}).rows) {
    Require(IsAmount(card.held) && IsAmount(card.left), "a card's figures are amounts");
    Require(card.held.value_or(0) <= 1 + 1e-6, "a card is held once at most");
  }
  for (const view::FreeRow& row : view::Free(cluster, needs, {}).rows) {
    Require(IsAmount(row.left_on_held.value()) && IsAmount(row.pending.cards.value()),
            "sums are amounts");
  }
}

std::optional<state::Cluster> ClusterOf(std::string_view text, Coverage coverage) {
  state::Store store(state::SnapshotNeeds());
  kube::Contents contents;
  kube::ObjectReader reader(store.AddSink(), contents);
  if (!ReadDocuments(kube::OpenMemory(text), reader)) return std::nullopt;
  Provenance provenance;
  provenance.coverage.fill(coverage);
  state::Cluster cluster(store.Take().records, provenance);
  // Any one agent will do, and needs no sorting.
  contents.hosts.resize(std::min<std::size_t>(contents.hosts.size(), 1));
  cluster.SetHosts(std::make_shared<const state::Hosts>(std::move(contents.hosts)));
  state::AddHostUsage(cluster, {}, /*takes_stale=*/true);
  return cluster;
}

std::string TextOf(const state::Snapshot& snapshot) {
  std::string text;
  const Status written = render::WriteSnapshot(snapshot, [&](std::string_view piece) {
    text += piece;
    return Status();
  });
  Require(written.has_value(), "a snapshot is written");
  return text;
}

void RequireSane(const fit::Answer& answer) {
  Require(
      0 <= answer.at_least && answer.at_least <= answer.at_most && answer.at_most <= answer.wanted,
      "the bounds are in order");
  Require(answer.fits.has_value() || !answer.unevaluated.empty(), "a doubt is named");
  Require(answer.blockers.empty() || answer.at_least < answer.wanted, "no job is named in vain");
}

// A manifest, and after a line `#cluster` any objects.
void FuzzFit(std::string_view input) {
  const std::size_t cut = std::min(input.find("#cluster"), input.size());
  const Result<kube::Manifest> manifest = kube::ReadManifest(input.substr(0, cut));
  const auto cluster = ClusterOf(input.substr(cut), Coverage::kAll);
  if (!cluster) return;
  const auto measure = [&] { return *cluster; };
  const std::vector<const Pod*>& pods = cluster->pods();
  if (!pods.empty()) {
    const fit::SubjectName name{.name = pods[input.size() % pods.size()]->meta.name};
    if (const Result<fit::Subject> subject = fit::FindSubject(name, *cluster, {})) {
      const fit::Why why = fit::WhyWaiting(*subject, *cluster, {}, measure);
      if (why.fit) RequireSane(*why.fit);
      RequireHarmless(render::RenderWhy(why, {render::Format::kWide}));
    }
  }
  if (!manifest) return;
  fit::Question question{.companions = manifest->companions, .weighs_quota = true};
  for (const PodSet& set : manifest->sets) question.shapes.push_back(fit::ShapeOf(set, "default"));
  if (!fit::CheckSize(question)) return;
  const fit::Answer answer = fit::Fit(question, *cluster, {}, measure);
  RequireSane(answer);
  RequireHarmless(render::RenderFit(answer, {}, {render::Format::kWide}));
  RequireJson(render::RenderFit(answer, {}, {render::Format::kJson}));
}

// Any objects, and then every view in every format.
void FuzzAnswers(std::string_view input) {
  const state::Needs needs = state::SnapshotNeeds();
  const auto cluster =
      ClusterOf(input, input.size() % 4 == 0 ? Coverage::kPartial : Coverage::kAll);
  if (!cluster) return;
  RequireSane(*cluster, needs);
  const auto nodes = view::Nodes(*cluster, needs);
  const auto pods = view::Pods(*cluster, needs);
  const auto cards = view::Cards(*cluster, needs, {.with_processes = true});
  const auto free = view::Free(*cluster, needs, {});
  const auto jobs = view::Rollup(*cluster, needs, view::Grouping::kJob);
  const auto job_columns = render::RollupColumns(view::Grouping::kJob);
  const std::array sheets = {SheetOf(render::NodeColumns(), nodes.rows, 0),
                             SheetOf(render::PodColumns(), pods.rows, 0),
                             SheetOf(render::CardColumns(), cards.rows, 0),
                             SheetOf(render::UnplacedColumns(), cards.unplaced, 0),
                             SheetOf(render::FreeColumns(), free.rows, 0),
                             SheetOf(render::DemandColumns(), free.demand, 0),
                             SheetOf(job_columns, jobs.rows, 0)};
  // One of them for each input, as writing is the slow part.
  const render::Sheet& sheet = sheets[input.size() % sheets.size()];
  for (const render::Format format :
       {render::Format::kWide, render::Format::kYaml, render::Format::kCsv}) {
    RequireHarmless(RenderList(sheet, nodes.warnings, 0, {format}));
  }
  RequireJson(RenderList(sheet, pods.warnings, 0, {render::Format::kJson}));
  const auto details = view::NodeDetails(*cluster, needs);
  const auto top = view::TopNodes(*cluster, needs, "");
  RequireHarmless(render::RenderNodeDetails(details, {}, 0) +
                  render::TopSummary(top.rows, false, {}) + render::TopDetails(top.rows, false));
  RequireJson(render::RenderNodeDetails(details, {render::Format::kJson}, 0));
  RequireJson(TopDocument(top.rows, render::Format::kJson));
}

void FuzzSnapshot(std::string_view input) {
  const auto cluster = ClusterOf(input, Coverage::kAll);
  if (!cluster) return;
  const state::Snapshot snapshot = SnapshotOf(*cluster);
  const auto reread = ClusterOf(TextOf(snapshot), Coverage::kAll);
  Require(reread.has_value(), "a snapshot can be read");
  const std::vector<state::SharedRecord> records = reread->records();
  Require(std::equal(snapshot.records.begin(), snapshot.records.end(), records.begin(),
                     records.end(), [](const auto& a, const auto& b) { return *a == *b; }),
          "a snapshot gives back its records");
  Require(ClusterOf(TextOf(Anonymized(snapshot)), Coverage::kAll).has_value(),
          "an anonymized snapshot can be read");
}

// Lines of `WHERE KEY VALUE`, which reach the schemes' own parsers without JSON in the way. WHERE
// is `node` or `pod` for an annotation, `label`, `pod-label`, `data` for the node's ConfigMaps,
// `offer` and `request` for resources, or `next` to start another pod.
void FuzzAnnotations(std::string_view input) {
  if (!IsUtf8(input)) return;
  std::map<std::string_view, std::vector<StringMap::Entry>> maps;
  Node node{.meta = {.name = "n"}, .ready = true};
  std::vector<state::SharedRecord> pods;
  Resources requests;
  const auto end_pod = [&] {
    Pod pod{.meta = {.name = fmt::format("{:05}", pods.size()),
                     .labels = StringMap(std::exchange(maps["pod-label"], {})),
                     .annotations = StringMap(std::exchange(maps["pod"], {}))},
            .node_name = pods.size() % 3 == 2 ? "" : "n",
            .phase = pods.size() % 2 == 0 ? "Running" : "Pending",
            .requests = requests,
            .containers = {{"init", ContainerRole::kInit, requests},
                           {"main", ContainerRole::kApp, requests}}};
    requests = {};
    pods.push_back(std::make_shared<const Record>(std::move(pod)));
  };
  for (std::string_view line : Split(input, '\n')) {
    const auto take_word = [&] {
      const std::string_view word = line.substr(0, line.find(' '));
      line.remove_prefix(std::min(line.size(), word.size() + 1));
      return word;
    };
    const std::string_view where = take_word();
    const std::string_view key = take_word();
    const Quantity amount(std::abs(ParseInt(line).value_or(1) % 1'000'000));
    if (where == "next") end_pod();
    if (where == "offer") node.capacity.Set(key, amount);
    if (where == "request") requests.Set(key, amount);
    maps[where].emplace_back(key, line);
  }
  end_pod();
  node.allocatable = node.capacity;
  node.meta.labels = StringMap(maps["label"]);
  node.meta.annotations = StringMap(maps["node"]);
  const ConfigMap map{
      {.name = "mindx-dl-deviceinfo-n",
       .namespace_name = "kube-system",
       .labels = StringMap({{"ack.node.gpu.schedule", "topology"}, {"nodename", "n"}})},
      StringMap(maps["data"])};
  std::vector<state::SharedRecord> records = {std::make_shared<const Record>(std::move(node))};
  records.insert(records.end(), pods.begin(), pods.end());
  if (!map.data.empty()) records.push_back(std::make_shared<const Record>(map));
  Provenance provenance;
  provenance.coverage.fill(Coverage::kAll);
  const state::Cluster cluster(std::move(records), provenance);
  RequireSane(cluster, {});
  Require(Anonymized(SnapshotOf(cluster)).records.size() == cluster.records().size(),
          "anonymizing keeps every record");
}

// What is accepted goes into a snapshot, and must be accepted from there.
void FuzzSettings(std::string_view input) {
  // As a ConfigMap's text.
  if (const auto groups = settings::ParseGroups(input, GroupOrigin::kConfigMap)) {
    for (const ResourceGroup& group : *groups) {
      Require(group.nodes.empty() == (group.name == kDefaultGroup), "a group has a selector");
    }
  }
  const Result<settings::Settings> parsed = settings::ParseSettings(input);
  if (!parsed) return;
  JsonParser parser;
  const std::string text = TextOf({.catalog = parsed->catalog});
  std::string stored;
  std::string stored_groups;
  parser.Parse(text).value_or(Json())["items"].ForEachElement([&](Json header) {
    stored = header["settings"].StringOrEmpty();
    stored_groups = header["groups"].StringOrEmpty();
  });
  Result<settings::Settings> again = settings::ParseSettings(stored);
  const auto groups = settings::ParseGroups(stored_groups, GroupOrigin::kSettings);
  if (again && groups) again->catalog.groups.defined = *groups;
  Require(again && TextOf({.catalog = again->catalog}) == text, "settings survive a snapshot");
}

}  // namespace

void RequireHarmless(std::string_view text) {
  Require(IsUtf8(text), "output is UTF-8");
  while (!text.empty()) {
    const char32_t character = TakeCharacter(text);
    Require(character == '\n' || !IsControl(character), "output has no control character");
  }
}

void RequireJson(const std::string& text) {
  RequireHarmless(text);
  Require(JsonParser().Parse(text).has_value(), "JSON output parses");
}

Targets AnswerTargets() {
  return {{"annotations", FuzzAnnotations},
          {"answers", FuzzAnswers},
          {"fit", FuzzFit},
          {"settings", FuzzSettings},
          {"snapshot", FuzzSnapshot}};
}

}  // namespace xpuview::fuzz
