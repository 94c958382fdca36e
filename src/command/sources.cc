#include "view/sources.h"

#include "command/inquiry.h"
#include "render/source_columns.h"

namespace xpuview::command {
namespace {

Status ShowSources(view::Answer<view::SourceRow> answer, Time now, const render::Order& order,
                   render::Style style, Context& context) {
  if (style.format == render::Format::kTable) answer.rows = view::Condensed(answer.rows);
  render::Sheet sheet = render::SheetOf(render::SourceRowColumns(), answer.rows, now);
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  const bool has_steps = !render::IsDocument(style.format) && render::HasRoomForAppendix(style);
  return context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style) +
                       (has_steps ? render::NextSteps(answer.rows) : ""));
}

Status RunSources(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::SourceRowColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, view::SourcesNeeds()));
  const Result<state::Reading> reading = inquiry->Read();
  if (!reading) {
    if (!options.groups.empty() && reading.error().kind == ErrorKind::kNotFound) {
      return Failure(reading.error());
    }
    RETURN_IF_ERROR(ShowSources({{{view::ReportOfUnread(reading.error())}}, {}, Now()}, Now(),
                                order, style, context));
    return FailAs(ErrorKind::kNotReady,
                  "the cluster could not be read, so nothing else was checked");
  }
  view::Answer<SourceReport> answer = view::Sources(reading->cluster, inquiry->needs());
  if (!render::IsDocument(style.format)) context.Warn(view::BeyondSources(answer.warnings));
  // Agents go on reporting to a server whose objects are saved or stale.
  const bool hears_agents = IsServed(reading->cluster) && !reading->cluster.hosts().empty();
  const Time now = hears_agents ? Now() : answer.as_of;
  return ShowSources({view::WithVersions(std::move(answer.rows), reading->cluster, inquiry->needs(),
                                         context.Server()),
                      std::move(answer.warnings), answer.as_of},
                     now, order, style, context);
}

}  // namespace

Command SourcesCommand() {
  return {.name = "sources",
          .summary = "What was found to read and what was not, with the next step for each",
          .examples =
              "  xpuview sources\n"
              "  xpuview sources -o wide           # with each exporter that is well too\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kMetricsGroup,
          .route = "/v1/sources",
          .unpublished = kNamespaceGroup,
          .run = RunSources,
          .headings = render::HeadingsFrom<render::SourceRowColumns>};
}

}  // namespace xpuview::command
