#include "view/nodes.h"

#include "cli/inquiry.h"
#include "render/node_columns.h"

namespace xpuview::cli {
namespace {

std::vector<render::Heading> NodeHeadings() { return render::HeadingsOf(render::NodeColumns()); }

Status RunNodes(const Options& options, Terminal& terminal) {
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options));
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, NodeHeadings()));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, {}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  view::Answer<view::NodeRow> answer = view::Nodes(reading.cluster, inquiry->needs());
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  const render::Sheet sheet = render::SheetOf(render::NodeColumns(), answer.rows, Now());
  order.Sort(sheet, answer.rows);

  if (!render::IsDocument(style.format)) terminal.Warn(answer.warnings);
  RETURN_IF_ERROR(Terminal::Print(render::RenderList(sheet, answer.warnings, answer.as_of, style)));
  if (answer.rows.empty() && answer.warnings.empty() && !render::IsDocument(style.format)) {
    Terminal::Note("no nodes were found");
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
              "  xpuview nodes -o json | jq '.items[].cards.free'\n",
          .groups = kInquiryGroups | kListGroup,
          .offer = Offer::kNodes,
          .run = RunNodes,
          .headings = NodeHeadings};
}

}  // namespace xpuview::cli
