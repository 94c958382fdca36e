#include "state/anonymize_usage.h"

#include <fmt/core.h>

namespace xpuview::state {

void HideUsage(Usage& usage, Aliases& aliases) {
  for (CardReading& card : usage.cards) {
    card.node = aliases.Node(card.node);
    card.uuid = aliases.Id(card.uuid);
    for (PartReading& part : card.parts) part.id = aliases.Id(part.id);
    for (Sighting& sighting : card.sightings) {
      sighting.namespace_name = aliases.Namespace(sighting.namespace_name);
      sighting.pod = aliases.Pod(sighting.pod);
      sighting.pod_uid = aliases.Id(sighting.pod_uid);
      sighting.container = aliases.Name(sighting.container);
      sighting.replica = aliases.Id(sighting.replica);
      sighting.part = aliases.Id(sighting.part);
    }
  }
  for (SourceReport& report : usage.survey.sources) {
    report.name = aliases.Name(report.name);
    report.node = aliases.Node(report.node);
    report.detail.clear();
    report.next.clear();
  }
  for (Warning& warning : usage.survey.warnings) HideWarning(warning);
}

void HideWarning(Warning& warning) {
  warning.object.clear();
  warning.message = fmt::format("when the snapshot was made, {} had a warning of the kind '{}'",
                                warning.source, warning.code);
}

}  // namespace xpuview::state
