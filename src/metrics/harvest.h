#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "metrics/collector.h"

namespace xpuview::metrics {

// The kinds of SourceReport that this layer makes. They are part of the JSON interface.
inline constexpr std::string_view kPrometheusKind = "prometheus";
inline constexpr std::string_view kExporterKind = "exporter";
inline constexpr std::string_view kFileKind = "file";

// What some sources gave. A failure is in it, and is never an error.
struct Harvest {
  std::vector<Observation> observations;
  // Targets that gave nothing. The report's node is still to be worked out.
  std::vector<std::pair<Target, SourceReport>> silent;
  Survey survey;

  void Add(Harvest other);
  void Warn(std::string code, std::string object, std::string message);
  // Reports the source as failed or forbidden, and warns of it.
  void NoteFailure(std::string_view kind, const std::string& name, const Error& error);
};

// An error's last sentence is its next step.
SourceReport ReportOf(std::string_view kind, std::string name, const Error& error);

}  // namespace xpuview::metrics
