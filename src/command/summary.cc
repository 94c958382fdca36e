#include "render/summary.h"

#include "command/inquiry.h"
#include "command/questions.h"

namespace xpuview::command {
namespace {

Status RunSummary(const Options& options, Context& context) {
  constexpr Time kUsualLongWait = 900;
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage,
                  "`summary` has no CSV form; `free`, `idle` and `sources` have");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const view::IdleQuestion question, IdleQuestionOf(options, settings));
  ASSIGN_OR_RETURN(const Time long_wait, WindowOf(options.waiting, "--waiting", kUsualLongWait));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context,
                                                     {.every_pod = true,
                                                      .jobs = true,
                                                      .demand = true,
                                                      .usage = true,
                                                      .history = question.window,
                                                      .source_health = true,
                                                      .faults = true,
                                                      .group_use = state::Needs::GroupUse::kShown,
                                                      .idle_timeouts = true}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  const view::Summary summary =
      view::Summarize(reading.cluster, inquiry->needs(), question, long_wait);
  if (!render::IsDocument(style.format)) context.Warn(summary.warnings);
  return context.Print(render::RenderSummary(summary, question, long_wait, style));
}

}  // namespace

Command SummaryCommand() {
  return {.name = "summary",
          .summary = "The morning check: free cards, long waits, idle holders and what is broken",
          .examples =
              "  xpuview summary\n"
              "  xpuview summary --for 12h --waiting 1h\n",
          .groups = kInquiryGroups | kInGroupGroup | kWindowGroup | kIdleGroup | kSummaryGroup |
                    kMetricsGroup,
          .route = "/v1/summary",
          .unpublished = kNamespaceGroup,
          .run = RunSummary};
}

}  // namespace xpuview::command
