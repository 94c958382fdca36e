#include "view/nodes.h"

#include "command/contexts.h"
#include "render/node_columns.h"

namespace xpuview::command {
namespace {

Status RunNodesInContexts(const Options& options, const state::Needs& needs,
                          const render::Style& style, Context& context) {
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by,
                           render::WithContextHeading(render::HeadingsOf(render::NodeColumns()))));
  ASSIGN_OR_RETURN(ContextInquiry inquiry, ContextInquiry::Read(options, context, needs));
  std::vector<view::NodeRow> rows;
  std::vector<render::ContextRow> places;
  for (ContextInquiry::Part& part : inquiry.parts()) {
    if (!part.cluster) continue;
    view::Answer<view::NodeRow> answer =
        view::Nodes(*part.cluster, ApartFromUsage(inquiry.needs(), *part.cluster));
    if (ContextInquiry::Accept(part, answer)) AddRowsOf(part.context, answer.rows, rows, places);
  }
  return inquiry.Print(render::SheetOf(render::NodeColumns(), rows, Now()), places, order, {},
                       style, context);
}

Status RunNodes(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  const bool is_brief = style.format == render::Format::kTable && options.sort_by.empty();
  const state::Needs needs = is_brief ? state::Needs() : WithNodeFacts({});
  if (NamesContexts(options)) return RunNodesInContexts(options, needs, style, context);
  NoteIfContextRepeats(options, context);
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::NodeColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, needs));
  ASSIGN_OR_RETURN(state::Reading reading, inquiry->Read());
  view::Answer<view::NodeRow> answer =
      view::Nodes(reading.cluster, ApartFromUsage(inquiry->needs(), reading.cluster));
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  render::Sheet sheet = render::SheetOf(render::NodeColumns(), answer.rows, Now());
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));

  if (!render::IsDocument(style.format)) context.Warn(answer.warnings);
  RETURN_IF_ERROR(context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style)));
  if (answer.rows.empty() && answer.warnings.empty() && !render::IsDocument(style.format)) {
    context.Note("no nodes were found");
  }
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command NodesCommand() {
  return {.name = "nodes",
          .aliases = {"node", "no"},
          .arguments = "[NAME...]",
          .summary = "List nodes with their models, and cards held, free and unhealthy",
          .examples =
              "  xpuview nodes --sort-by -free     # most free cards first\n"
              "  xpuview nodes -l pool=train -o wide\n"
              "  xpuview nodes --contexts east,west\n"
              "  xpuview nodes -o json | jq '.items[].cards.free'\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kMetricsGroup | kContextsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/nodes",
          .unpublished = kNamespaceGroup,
          .run = RunNodes,
          .headings = render::HeadingsFrom<render::NodeColumns>};
}

}  // namespace xpuview::command
