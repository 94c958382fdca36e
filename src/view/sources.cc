#include "view/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "kube/kinds.h"
#include "metrics/harvest.h"
#include "scheme/scheme.h"
#include "view/agents.h"
#include "view/card_gauges.h"
#include "view/conceal.h"

namespace xpuview::view {
namespace {

using namespace source_state;
using Reports = std::vector<SourceReport>;

constexpr std::string_view kApiKind = "api";

SourceReport MakeReport(std::string_view kind, std::string_view name, std::string_view state,
                        std::string detail, std::string_view next = "") {
  return {std::string(kind), std::string(name), std::string(state), std::move(detail),
          std::string(next)};
}

// Empty for a warning that is not about a list.
std::string_view StateOfList(const Warning& warning) {
  if (warning.source == kMetricsSource) return {};
  if (warning.code == "forbidden") return kForbidden;
  if (warning.code == "unavailable") return kFailed;
  if (warning.code == "partial") return kPartial;
  if (warning.code == "not-listed") return kAbsent;
  return warning.code == "stale" ? kStale : "";
}

void AddLists(const state::Cluster& cluster, Reports& reports) {
  std::array<std::size_t, kKindCount> counts{};
  for (const state::SharedRecord& record : cluster.records()) {
    // A server has all pods, and a single run only these.
    const auto* pod = std::get_if<Pod>(record.get());
    const auto* event = std::get_if<Event>(record.get());
    if (event != nullptr && event->subject_kind != "Node") continue;
    if (pod == nullptr || (!pod->Finished() && scheme::MayBeAcceleratorPod(*pod))) {
      ++counts[record->index()];
    }
  }
  const Provenance& provenance = cluster.provenance();
  for (std::size_t kind = 0; kind < static_cast<std::size_t>(Kind::kWorkload); ++kind) {
    const auto is_its_outage = [&](const Warning& warning) {
      return warning.code == "stale" && warning.source == kube::kKinds[kind].resource;
    };
    if (provenance.coverage[kind] != Coverage::kAll ||
        std::any_of(provenance.warnings.begin(), provenance.warnings.end(), is_its_outage)) {
      continue;
    }
    const std::string_view sort =
        kind == static_cast<std::size_t>(Kind::kPod) ? " with devices" : "";
    reports.push_back(MakeReport(kApiKind, kube::kKinds[kind].resource, kOk,
                                 static_cast<Kind>(kind) == Kind::kEvent
                                     ? fmt::format("{} of nodes", counts[kind])
                                     : fmt::format("{} read{}", counts[kind], sort)));
  }
  for (const Warning& warning : provenance.warnings) {
    const std::string_view state = StateOfList(warning);
    if (state.empty()) continue;
    SourceReport& report = reports.emplace_back(
        metrics::ReportOf(kApiKind, warning.object.empty() ? warning.source : warning.object,
                          {.message = warning.message}));
    report.state = state;
  }
}

void AddPlugins(const std::vector<NodeRow>& nodes, Reports& reports) {
  std::map<std::string, std::pair<std::set<std::string_view>, std::optional<std::int64_t>>> working;
  Reports silent;
  for (const NodeRow& node : nodes) {
    for (const Pool& pool : node.pools) {
      const std::string name = fmt::format("{}/{}", pool.vendor, pool.scheme);
      if (HasFailedPlugin(pool, node)) {
        SourceReport& report = silent.emplace_back(
            MakeReport("plugin", name, kFailed, "the node has cards, but offers none",
                       "Check that its device plugin's pod is running, and see that pod's log"));
        report.node = node.name;
        report.cards = pool.total;
        continue;
      }
      auto& [names, cards] =
          working.try_emplace(name, std::set<std::string_view>(), 0).first->second;
      names.insert(node.name);
      Accumulate(cards, pool.total);
    }
  }
  for (const auto& [name, entry] : working) {
    reports.push_back(MakeReport("plugin", name, kOk, "on " + Plural(entry.first.size(), "node")));
    reports.back().cards = entry.second;
  }
  reports.insert(reports.end(), silent.begin(), silent.end());
  if (working.empty() && silent.empty()) {
    reports.push_back(MakeReport("plugin", "any", kAbsent, "no node is known to offer accelerators",
                                 "Install the vendor's device plugin or DRA driver, or declare its "
                                 "resource in the settings file"));
  }
}

std::string_view ExporterOfVendor(std::string_view vendor) {
  if (vendor == "nvidia") return "dcgm-exporter";
  if (vendor == "ascend") return "NPU Exporter";
  if (vendor == "amd") return "AMD's device-metrics-exporter";
  if (vendor == "intel") return "xpumd";
  return vendor == "habana" ? "Habana's metric exporter" : "";
}

void AddUnmeasured(const Answer<NodeRow>& nodes, const state::Cluster& cluster, Reports& reports) {
  std::map<std::string_view, const Warning*> unmatched;
  for (const Warning& warning : nodes.warnings) {
    if (warning.code == "unmatched") unmatched[warning.object] = &warning;
  }
  if (const auto strays = unmatched.find(""); strays != unmatched.end()) {
    reports.push_back(metrics::ReportOf("node", "unknown", {.message = strays->second->message}));
    reports.back().state = kPartial;
  }
  // An empty name stands for a source that could have had any node's readings.
  std::set<std::string> failed_for;
  for (const SourceReport& report : cluster.usage()->survey.sources) {
    if ((report.state == kFailed || report.state == kForbidden || report.state == kStale) &&
        (!report.node.empty() || cluster.usage()->cards.empty())) {
      failed_for.insert(report.node);
    }
  }
  for (const NodeRow& node : nodes.rows) {
    const std::int64_t measured = MeasuredCardsOn(node);
    if (node.pools.empty() ||
        !(measured < node.cards.total || (measured == 0 && !node.cards.total))) {
      continue;
    }
    const std::string_view exporter = ExporterOfVendor(node.pools.front().vendor);
    const bool has_readings = !cluster.ReadingsOn(node.name).empty();
    SourceReport report = MakeReport(
        "node", node.name, measured > 0 ? kPartial : kAbsent,
        measured > 0   ? fmt::format("only {} of its cards have a utilisation", measured)
        : has_readings ? "its readings have no utilisation"
                       : "it has cards but no readings",
        exporter.empty() ? "xpuview reads no exporter of this vendor"
        : has_readings
            ? fmt::format("See the log of {} there, and which fields it collects", exporter)
            : fmt::format("Run {} on it, and have that scraped", exporter));
    if (!exporter.empty() && (failed_for.contains(node.name) || failed_for.contains(""))) {
      report.next = "First see to the source that has failed";
    }
    if (const auto found = unmatched.find(node.name); found != unmatched.end()) {
      report.detail = found->second->message;
      report.next = "Compare `xpuview cards` for that node with what its exporter serves";
    }
    report.node = node.name;
    if (node.cards.total) report.cards = *node.cards.total - measured;
    reports.push_back(std::move(report));
  }
}

void AddMetricsSources(const Answer<NodeRow>& nodes, const state::Cluster& cluster,
                       Reports& reports) {
  const Reports& metrics = cluster.usage()->survey.sources;
  for (const bool is_exporter : {false, true}) {
    std::copy_if(metrics.begin(), metrics.end(), std::back_inserter(reports),
                 [&](const SourceReport& report) {
                   return (report.kind == metrics::kExporterKind) == is_exporter;
                 });
  }
  if (metrics.empty() && !cluster.HasReadings()) {
    reports.push_back(MakeReport(metrics::kFileKind, kMetricsSource, kAbsent,
                                 "no source of usage was read", kNameASource));
  }
  AddUnmeasured(nodes, cluster, reports);
}

// Of a version such as 1.10.2. None for any other text.
std::vector<std::int64_t> NumbersOf(std::string_view version) {
  std::vector<std::int64_t> numbers;
  for (const std::string_view part : Split(version, '.')) {
    const std::optional<std::int64_t> number = ParseInt(part);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

void NoteSkew(SourceRow& agent, std::string_view of_server) {
  const std::vector<std::int64_t> own = NumbersOf(agent.version);
  const std::vector<std::int64_t> servers = NumbersOf(of_server);
  if (own.empty() || servers.empty()) return;
  agent.skew = own == servers ? "same" : own < servers ? "older" : "newer";
  if (own == servers) return;
  // The detail of one that is well is its version.
  if (agent.state != kOk) agent.detail += "; xpuview " + agent.version;
  agent.detail += fmt::format(", {} than the server", agent.skew);
}

SourceRow RowOfLedger(const ServerFacts& server) {
  constexpr std::string_view kSeeLog = "See the server's log";
  if (!server.schema_version) {
    return {MakeReport("ledger", "ledger", kFailed, "it cannot be read", kSeeLog)};
  }
  const std::string version = std::to_string(*server.schema_version);
  const std::string detail = "schema version " + version;
  return {server.is_recording ? MakeReport("ledger", "ledger", kOk, detail)
                              : MakeReport("ledger", "ledger", kFailed,
                                           detail + ", and behind the cluster", kSeeLog),
          version};
}

}  // namespace

std::vector<SourceRow> WithVersions(Reports reports, const state::Cluster& cluster,
                                    const state::Needs& needs,
                                    const std::optional<ServerFacts>& server) {
  std::map<std::string_view, std::string_view> agents;
  // They are among the details of sources, which a tenant does not see.
  if (needs.Sees("")) {
    for (const auto& host : cluster.hosts()) agents[host->node] = host->agent_version;
  }
  std::vector<SourceRow> rows;
  for (SourceReport& report : reports) {
    SourceRow& row = rows.emplace_back(SourceRow{std::move(report)});
    const auto agent = agents.find(row.node);
    if (row.kind != kAgentSource || agent == agents.end()) continue;
    row.version = agent->second;
    if (server) NoteSkew(row, server->version);
  }
  if (!server) return rows;
  rows.push_back(
      {MakeReport("server", server->cluster, kOk, "xpuview " + server->version), server->version});
  rows.push_back(RowOfLedger(*server));
  return rows;
}

bool HasFailedPlugin(const Pool& pool, const NodeRow& node) {
  const bool offers_nothing =
      node.node != nullptr && pool.scheme != scheme::kDra &&
      std::none_of(pool.resources.begin(), pool.resources.end(), [&](const std::string& resource) {
        return node.node->allocatable.Has(resource);
      });
  return offers_nothing && (!pool.resources.empty() || node.pools.size() == 1);
}

std::int64_t MeasuredCardsOn(const NodeRow& node) {
  std::int64_t measured = 0;
  for (const Pool& pool : node.pools) {
    measured += std::count_if(pool.cards.begin(), pool.cards.end(), [](const Card& card) {
      return card.reading != nullptr && GaugesOfCard(*card.reading).busy;
    });
  }
  return measured;
}

state::Needs SourcesNeeds() {
  return {.events = true,
          .jobs = true,
          .demand = true,
          .usage = true,
          .source_health = true,
          .group_use = state::Needs::GroupUse::kNeeded};
}

Answer<SourceReport> Sources(const state::Cluster& cluster, const state::Needs& needs) {
  const Answer<NodeRow> nodes = Nodes(cluster, needs);
  Answer<SourceReport> answer{.warnings = nodes.warnings, .as_of = nodes.as_of};
  AddLists(cluster, answer.rows);
  AddPlugins(nodes.rows, answer.rows);
  AddAgents(nodes.rows, answer.rows);
  if (cluster.usage() != nullptr) AddMetricsSources(nodes, cluster, answer.rows);
  ConcealSources(answer.rows, needs);
  return answer;
}

std::vector<Warning> BeyondSources(std::vector<Warning> warnings) {
  std::erase_if(warnings, [](const Warning& warning) {
    if (warning.source == kAgentSource) return true;
    return warning.source == kMetricsSource
               ? warning.code != "bad-reading" && warning.code != "stale-reading"
               : !StateOfList(warning).empty();
  });
  return warnings;
}

SourceReport ReportOfUnread(const Error& error) {
  return metrics::ReportOf(kApiKind, "cluster", error);
}

bool IsBroken(const SourceReport& report, const state::Cluster& cluster) {
  const bool has_readings = cluster.HasReadings();
  // Without any readings, it goes without saying of each node.
  if (report.kind == "node") return has_readings;
  if ((report.kind == kApiKind || report.kind == kAgentSource) && report.state == kAbsent) {
    return false;
  }
  const bool is_detour = (report.kind == metrics::kPrometheusKind &&
                          (report.state == kAbsent || report.name == "services")) ||
                         (report.state == kAbsent && !cluster.hosts().empty());
  return report.state != kOk && !(is_detour && has_readings);
}

std::vector<SourceRow> Condensed(const std::vector<SourceRow>& reports) {
  std::vector<SourceRow> rows;
  std::map<std::string_view, std::pair<std::size_t, std::size_t>> sorts;  // The row, and how many.
  for (const SourceRow& report : reports) {
    if ((report.kind != metrics::kExporterKind && report.kind != kAgentSource) ||
        report.state != kOk) {
      rows.push_back(report);
      continue;
    }
    auto& [at, count] = sorts.try_emplace(report.detail, rows.size(), 0).first->second;
    if (++count == 1) {
      rows.push_back(report);
      continue;
    }
    SourceReport& row = rows[at];
    row.name = report.detail;
    row.node.clear();
    row.detail = fmt::format("{} targets, with the oldest age. -o wide lists each", count);
    Accumulate(row.cards, report.cards);
    row.last_seen = std::min(row.last_seen, report.last_seen);
  }
  return rows;
}

}  // namespace xpuview::view
