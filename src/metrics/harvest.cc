#include "metrics/harvest.h"

#include <iterator>

namespace xpuview::metrics {
namespace {

template <typename Entry>
void MoveTo(std::vector<Entry>& to, std::vector<Entry>& from) {
  if (to.empty()) return to.swap(from);
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

void Harvest::Add(Harvest other) {
  MoveTo(observations, other.observations);
  MoveTo(silent, other.silent);
  MoveTo(survey.sources, other.survey.sources);
  MoveTo(survey.warnings, other.survey.warnings);
  survey.attempted |= other.survey.attempted;
  if (other.survey.history.end) survey.history = other.survey.history;
}

void Harvest::Warn(std::string code, std::string object, std::string message) {
  survey.warnings.push_back(
      {std::move(code), std::string(kMetricsSource), std::move(object), std::move(message)});
}

void Harvest::NoteFailure(std::string_view kind, const std::string& name, const Error& error) {
  survey.attempted = true;
  survey.sources.push_back(ReportOf(kind, name, error));
  Warn(error.kind == ErrorKind::kForbidden ? "forbidden" : "unavailable", name,
       fmt::format("no usage from {} {}: {}", kind == kPrometheusKind ? "Prometheus" : kind, name,
                   error.message));
}

SourceReport ReportOf(std::string_view kind, std::string name, const Error& error) {
  const std::size_t stop = error.message.rfind(". ");
  return {std::string(kind), std::move(name),
          std::string(error.kind == ErrorKind::kForbidden ? source_state::kForbidden
                                                          : source_state::kFailed),
          error.message.substr(0, stop),
          stop == std::string::npos ? "Check that it is the right one, and try again"
                                    : error.message.substr(stop + 2)};
}

}  // namespace xpuview::metrics
