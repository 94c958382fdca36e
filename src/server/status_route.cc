// GET /status/{job_id}.
#include "base/text.h"
#include "command/status.h"
#include "render/job_status.h"
#include "server/served_source.h"

namespace xpuview::server {

Status ServeStatus(Call& call, Services& services) {
  if (!call.parameters.empty()) {
    RETURN_IF_ERROR(call.AllowOnly({"namespace", "model-only", "cluster-name"}));
  }
  const std::string form = Lowercase(call.Parameter("model-only").value_or("false"));
  const bool model_only = form.empty() || form == "true" || form == "1";
  if (!model_only && form != "false" && form != "0") {
    return FailAs(ErrorKind::kUsage, "model-only is true or false, not '{}'", Excerpt(form));
  }
  // Before the look, or a job that is recorded just after it could be called unknown.
  command::History history = HistoryFor(call, services);
  ASSIGN_OR_RETURN(const std::vector<ledger::JobStatus> found,
                   command::FindJob({call.subject, call.Parameter("namespace").value_or(""),
                                     call.Parameter("cluster-name").value_or(""), call.Sight()},
                                    history));
  RETURN_IF_ERROR(call.RequireNoDoubt());
  call.headers.emplace_back("Xpuview-As-Of",
                            FormatTime(history.stale_since.value_or(history.as_of)));
  if (!history.warnings.empty()) {
    std::vector<std::string> codes;
    for (const Warning& warning : history.warnings) AddUnique(codes, warning.code);
    call.headers.emplace_back("Xpuview-Warnings", Join(codes, ", "));
  }
  if (found.size() == 1) {
    call.ReplyJson(200, render::StatusDatum(found[0], model_only));
    return {};
  }
  if (!found.empty() && !model_only) call.SetCandidates(found);
  return Failure(command::WhyNoStatus(call.subject, found, history, model_only));
}

}  // namespace xpuview::server
