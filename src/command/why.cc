#include "command/scheduling_inquiry.h"
#include "render/fit.h"
#include "state/plan.h"

namespace xpuview::command {
namespace {

Status Explain(const fit::SubjectName& name, const render::Style& style, const Options& options,
               Context& context) {
  const bool is_anywhere = options.all_namespaces || name.is_either;
  const std::string named = !name.namespace_name.empty() ? name.namespace_name
                            : is_anywhere                ? ""
                                                         : options.namespace_name;
  ASSIGN_OR_RETURN(
      const auto inquiry,
      OpenForScheduling(options, context, named, {.setbacks = true, .at_home = !is_anywhere}));
  const state::Needs& needs = inquiry->needs();
  const Result<state::Reading> reading = inquiry->Read();
  // One who may not list all pods may still list those of the namespace that was named.
  if (name.is_either && options.files.empty() && options.namespace_name.empty() &&
      (reading ? reading->cluster.provenance().Of(Kind::kPod) != Coverage::kAll
               : reading.error().kind == ErrorKind::kForbidden)) {
    const bool is_kind = reading && fit::FindSubject(name, reading->cluster, needs);
    if (!is_kind) return Explain({name.kind, "", name.name}, style, options, context);
  }
  if (!reading) return Failure(reading.error());
  const state::Cluster& cluster = reading->cluster;
  fit::SubjectName sought = name;
  if (sought.namespace_name.empty() && !options.all_namespaces) {
    sought.namespace_name = options.namespace_name;
  }
  ASSIGN_OR_RETURN(const fit::Subject subject, fit::FindSubject(sought, cluster, needs));
  fit::Why why =
      fit::WhyWaiting(subject, cluster, needs, [&] { return context.WithHistory(cluster, needs); });
  // What queues hold is of no account for work that has its pods.
  std::erase_if(why.warnings, [&](const Warning& warning) {
    return warning.source == state::kQueuesSource && warning.code == "not-listed" &&
           !subject.pods.empty();
  });
  if (!render::IsDocument(style.format)) context.Warn(why.warnings);
  return context.Print(render::RenderWhy(why, style));
}

Status RunWhy(const Options& options, Context& context) {
  // kubectl takes `pod NAME` too.
  const std::vector<std::string>& words = options.names;
  if (words.empty() || words.size() > 2) {
    return FailAs(ErrorKind::kUsage, "`why` takes one pod or job");
  }
  ASSIGN_OR_RETURN(
      const fit::SubjectName name,
      fit::SubjectName::Parse(words.size() == 2 ? words[0] + '/' + words[1] : words[0]));
  ASSIGN_OR_RETURN(const render::Style style, ProseStyleOf(options, context, "why"));
  return Explain(name, style, options, context);
}

}  // namespace

Command WhyCommand() {
  return {.name = "why",
          .arguments = "POD|JOB",
          .summary = "Why a pod or a job is waiting, in plain words and in the scheduler's own",
          .examples =
              "  xpuview why train-0 -n vision\n"
              "  xpuview why pytorchjob/bert       # or NAMESPACE/NAME\n",
          .groups = (kInquiryGroups & ~kSelectorGroup) | kWhyGroup | kMetricsGroup,
          .offer = Offer::kPods,
          .route = "/v1/why",
          .run = RunWhy};
}

}  // namespace xpuview::command
