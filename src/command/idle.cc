#include "render/idle.h"

#include "command/inquiry.h"
#include "command/questions.h"

namespace xpuview::command {
namespace {

Status RunIdle(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::IdleColumns())));
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(view::IdleQuestion question, IdleQuestionOf(options, settings));
  if (!options.all_namespaces) question.namespace_name = options.namespace_name;
  RETURN_IF_ERROR(RequireSight(question.namespace_name, context.Sight()));
  ASSIGN_OR_RETURN(
      const auto inquiry,
      Inquiry::Open(options, context, {.jobs = true, .usage = true, .history = question.window}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  view::IdleAnswer answer = view::Idle(reading.cluster, inquiry->needs(), question);
  render::Sheet sheet = render::SheetOf(render::IdleColumns(), answer.rows, answer.as_of);
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  if (!render::IsDocument(style.format)) context.Warn(answer.warnings);
  if (!render::HasRoomForAppendix(style) &&
      answer.standby.size() + answer.busy_unheld.size() + answer.undecided.size() > 0) {
    context.Note(
        fmt::format("left out {} on standby, {} busy but unheld and {} undecided, which a table "
                    "with headings or JSON has",
                    answer.standby.size(), answer.busy_unheld.size(), answer.undecided.size()));
  }
  RETURN_IF_ERROR(context.Print(render::RenderIdle(answer, question, style)));
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command IdleCommand() {
  return {
      .name = "idle",
      .arguments = "[NODE...]",
      .summary = "Who holds cards without using them, and what that wastes",
      .examples =
          "  xpuview idle                      # under 5% for the last hour\n"
          "  xpuview idle --for 1d --below 10% -n vision\n"
          "  xpuview idle --prometheus https://thanos.example --prometheus-filter cluster=prod\n",
      .groups =
          kInquiryGroups | kInGroupGroup | kListGroup | kWindowGroup | kIdleGroup | kMetricsGroup,
      .offer = Offer::kNodes,
      .route = "/v1/idle",
      .run = RunIdle,
      .headings = render::HeadingsFrom<render::IdleColumns>};
}

}  // namespace xpuview::command
