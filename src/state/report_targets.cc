#include "state/report_targets.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace xpuview::state {

using metrics::Observation;

void WarnOfStrays(metrics::Harvest& harvest) {
  std::vector<std::string> names;
  std::size_t strays = 0;
  for (const Observation& seen : harvest.observations) {
    if (!seen.reading.node.empty() || !seen.is_present) continue;
    const metrics::Target& target = seen.target;
    constexpr std::size_t kMostNames = 10;
    if (++strays > kMostNames) continue;
    AddUnique(names, target.node_names.empty() ? target.name : target.node_names.front());
  }
  if (strays == 0) return;
  harvest.Warn("unmatched", "",
               fmt::format("left out the readings of {} that nothing puts on a node of this "
                           "cluster: {}. Have the scrape add a `node` label, or if the store has "
                           "several clusters give --prometheus-filter",
                           Plural(strays, "card"), Excerpt(Join(names, ", "))));
}

void ReportTargets(metrics::Harvest& harvest) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Observation*>> targets;
  std::vector<std::string> stale_nodes;
  for (const Observation& seen : harvest.observations) {
    if (seen.is_present && !seen.reading.node.empty()) {
      targets[{seen.target.name, seen.reading.exporter}].push_back(&seen);
    }
  }
  for (const auto& [key, observations] : targets) {
    const Observation& first = *observations.front();
    SourceReport report{
        std::string(first.target.is_saved ? metrics::kFileKind : metrics::kExporterKind),
        std::string(key.first),
        std::string(source_state::kOk),
        std::string(key.second),
        "",
        first.reading.node,
        0};
    for (const Observation* seen : observations) {
      // A vNPU's series stand apart from its chip's.
      const CardReading& reading = seen->reading;
      *report.cards += !reading.uuid.empty() || reading.parts.empty() ? 1 : 0;
      report.last_seen = std::max(report.last_seen, reading.at);
      if (reading.node != report.node) report.node.clear();
      if (!seen->is_stale) continue;
      report.state = source_state::kStale;
      report.detail =
          fmt::format("{}, with samples that are not of the last 5 minutes", key.second);
      report.next = "Check the exporter's log, and its node's clock";
      if (stale_nodes.empty() || stale_nodes.back() != reading.node) {
        stale_nodes.push_back(reading.node);
      }
    }
    harvest.survey.sources.push_back(std::move(report));
  }
  if (stale_nodes.empty()) return;
  harvest.Warn("stale-reading", stale_nodes.size() == 1 ? stale_nodes[0] : "",
               fmt::format("stale samples, not of the last 5 minutes, are taken as unknown on: {}",
                           Excerpt(Join(stale_nodes, ", "))));
}

}  // namespace xpuview::state
