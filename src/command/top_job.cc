#include "render/top_job.h"

#include <algorithm>

#include "base/text.h"
#include "command/inquiry.h"
#include "command/refresh.h"

namespace xpuview::command {
namespace {

Status RequireOneJob(const std::vector<view::TopJob>& jobs, const view::JobChoice& choice,
                     const Options& options, const state::Needs& needs) {
  if (jobs.empty()) {
    return FailAs(ErrorKind::kNotFound, "found no job named {}{}. `xpuview top job -A` lists them",
                  choice.name,
                  needs.namespace_name.empty() ? "" : " in namespace " + needs.namespace_name);
  }
  std::vector<std::string> names;
  names.reserve(jobs.size());
  for (const view::TopJob& job : jobs) {
    names.push_back(fmt::format("{}/{} in {}", job.owner.kind, job.owner.name, job.namespace_name));
  }
  if (names.size() > 1) {
    return FailAs(ErrorKind::kAmbiguous, "{} have that name: {}. Choose with -n, or as KIND/NAME",
                  Plural(names.size(), "job"), Join(names, ", "));
  }
  const std::vector<view::JobInstance>& pods = jobs[0].instances;
  if (options.instance.empty() ||
      std::any_of(pods.begin(), pods.end(), [&](const view::JobInstance& pod) {
        return pod.row.pod->meta.name == options.instance;
      })) {
    return {};
  }
  return FailAs(ErrorKind::kNotFound, "job {} has no pod named {}", jobs[0].owner.name,
                options.instance);
}

Status RunTopJob(const Options& given, Context& context) {
  constexpr Rule kRule = {43, 52};
  if (given.names.size() > 1) return FailAs(ErrorKind::kUsage, "`top job` takes one name");
  if (!given.names.empty() && given.names[0].empty()) {
    return FailAs(ErrorKind::kUsage, "a name is empty");
  }
  if (given.names.empty() && !given.instance.empty()) {
    return FailAs(ErrorKind::kUsage, "--instance needs the name of its job");
  }
  const view::JobChoice choice{given.names.empty() ? "" : given.names[0], given.type};
  Options options = given;
  options.names.clear();
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::TopJobColumns())));
  const bool is_document = render::IsDocument(style.format);
  const bool in_detail = !choice.name.empty() && style.format != render::Format::kCsv;
  // All nodes are listed, as any of them may tell how much of a card a waiting pod asks for.
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context,
                                                     {.subject = state::Needs::Subject::kPods,
                                                      .every_pod = true,
                                                      .lone_claims = true,
                                                      .jobs = true,
                                                      .queued = true,
                                                      .usage = in_detail || is_document}));
  const state::Needs& needs = inquiry->needs();
  for (bool first = true;; first = false) {
    ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
    view::TopJobsAnswer answer = view::TopJobs(reading.cluster, needs, choice);
    const Status found =
        choice.name.empty() ? Status() : RequireOneJob(answer.rows, choice, options, needs);
    if (found && in_detail && needs.usage) view::WarnIfUnmeasured(reading.cluster, answer.warnings);
    context.Warn(answer.warnings);
    if (first) RETURN_IF_ERROR(found);
    if (reading.cluster.provenance().Of(Kind::kPod) == Coverage::kNone) {
      return FailAs(ErrorKind::kNotReady, "cannot tell without the pods");
    }
    render::Sheet sheet = render::SheetOf(render::TopJobColumns(), answer.rows, 0);
    RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
    if (found && answer.rows.empty() && !is_document) {
      context.Note(choice.type.empty() ? "no jobs were found"
                                       : "found no jobs of the kind " + choice.type);
    }
    if (!found) {
      context.Note(found.error().message);
    } else {
      RETURN_IF_ERROR(context.Print(
          is_document ? render::TopJobDocument(answer.rows, answer.as_of, style.format)
          : in_detail ? render::TopJobDetail(answer.rows[0], options.instance, style.colour,
                                             [&](Time time) { return context.LocalTime(time); })
                      : render::TopJobList(answer, needs.namespace_name.empty(), style)));
    }
    if (!inquiry->source().IsLive()) return {};
    RETURN_IF_ERROR(AwaitRefresh(answer.warnings, answer.as_of, kRule, style, context));
  }
}

}  // namespace

Command TopJobCommand() {
  return {.name = "top job",
          .aliases = {"top jobs"},
          .arguments = "[NAME]",
          .summary = "Jobs of every kind, and how busy one's cards are, in arena's layout",
          .examples =
              "  xpuview top job -A                # what each job asks for and has\n"
              "  xpuview top job bert -r           # each of its cards, every 2 seconds\n"
              "  xpuview top job deployment/chat -n speech\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kTopJobGroup | kRefreshGroup |
                    kMetricsGroup,
          .route = "/v1/top/jobs",
          .unpublished = kRefreshGroup,
          .run = RunTopJob,
          .headings = render::HeadingsFrom<render::TopJobColumns>};
}

}  // namespace xpuview::command
