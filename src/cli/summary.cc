#include "render/summary.h"

#include "cli/inquiry.h"
#include "cli/usage_options.h"

namespace xpuview::cli {
namespace {

Status RunSummary(const Options& options, Terminal& terminal) {
  constexpr Time kUsualLongWait = 900;
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage,
                  "`summary` has no CSV form; `free`, `idle` and `sources` have");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, SettingsOf(options));
  ASSIGN_OR_RETURN(const view::IdleQuestion question, IdleQuestionOf(options, settings));
  ASSIGN_OR_RETURN(const Time long_wait, WindowOf(options.waiting, "--waiting", kUsualLongWait));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options,
                                                     {.every_pod = true,
                                                      .jobs = true,
                                                      .demand = true,
                                                      .usage = true,
                                                      .history = question.window,
                                                      .source_health = true},
                                                     settings));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  const view::Summary summary =
      view::Summarize(reading.cluster, inquiry->needs(), question, long_wait);
  if (!render::IsDocument(style.format)) terminal.Warn(summary.warnings);
  return Terminal::Print(render::RenderSummary(summary, question, long_wait, style));
}

}  // namespace

Command SummaryCommand() {
  return {.name = "summary",
          .summary = "The morning check: free cards, long waits, idle holders and what is broken",
          .examples =
              "  xpuview summary\n"
              "  xpuview summary --for 12h --waiting 1h\n",
          .groups = kInquiryGroups | kWindowGroup | kIdleGroup | kSummaryGroup | kMetricsGroup,
          .run = RunSummary};
}

}  // namespace xpuview::cli
