#include "command/status.h"

#include "base/text.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/job_status.h"

namespace xpuview::command {
namespace {

Status RunStatus(const Options& options, Context& context) {
  if (options.names.size() != 1 || options.names[0].empty()) {
    return FailAs(ErrorKind::kUsage,
                  "`status` takes one ID: a UID, NAMESPACE/NAME, or a job-id label");
  }
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options, context));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage, "`status` has no CSV form; `jobs` has");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, Now()));
  ASSIGN_OR_RETURN(const History history, context.OpenHistory());
  const std::string& id = options.names[0];
  ASSIGN_OR_RETURN(const std::vector<ledger::JobStatus> found,
                   history.ledger->Find(id, options.all_namespaces ? "" : options.namespace_name,
                                        context.Sight(), render::OmissionsOf(style)));
  context.Warn(history.warnings);
  if (found.size() > 1 && !options.model_only) context.SetCandidates(found);
  if (found.size() != 1) return Failure(WhyNoStatus(id, found, history, options.model_only));
  return context.Print(render::RenderStatus(found[0], options.model_only, period.zone, style));
}

}  // namespace

Error WhyNoStatus(std::string_view id, const std::vector<ledger::JobStatus>& found,
                  const History& history, bool model_only) {
  if (found.empty()) {
    for (const Warning& warning : history.warnings) {
      if (warning.source != kLedgerSource || warning.code != "unavailable") continue;
      return {ErrorKind::kNotReady, fmt::format("cannot tell whether there is a job '{}': {}",
                                                Excerpt(id), warning.message)};
    }
    return {ErrorKind::kNotFound,
            fmt::format("there is no job '{}' on record{}", Excerpt(id),
                        history.restriction ? "; " + history.restriction->message : "")};
  }
  if (model_only) {
    return {ErrorKind::kAmbiguous, fmt::format("several jobs have the ID '{}'", Excerpt(id))};
  }
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const ledger::JobStatus& job : found) {
    names.push_back(fmt::format("{} {}/{}{}", job.owner.kind, job.namespace_name, job.owner.name,
                                job.owner.uid.empty() ? "" : " (" + job.owner.uid + ')'));
  }
  return {ErrorKind::kAmbiguous, fmt::format("'{}' could be {}. Give a UID, or the namespace",
                                             Excerpt(id), Join(names, ", or "))};
}

Command StatusCommand() {
  return {.name = "status",
          .arguments = "ID",
          .summary = "A job's state and times, and the cards that it ran on, also once it is gone",
          .examples =
              "  xpuview status vision/train-0 --endpoint http://127.0.0.1:8750\n"
              "  xpuview status order-17 --model-only -o json  # by its label xpuview/job-id\n",
          .groups = kHistoryGroups | kNamespaceGroup | kStatusGroup,
          .route = "/v1/status",
          .run = RunStatus};
}

}  // namespace xpuview::command
