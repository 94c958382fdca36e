#include "command/inquiry.h"
#include "render/describe.h"

namespace xpuview::command {
namespace {

Status RunDescribeNode(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage, "`describe node` has no CSV form; `nodes` has");
  }
  ASSIGN_OR_RETURN(
      const auto inquiry,
      Inquiry::Open(options, context, WithNodeFacts({.every_pod = true, .events = true})));
  ASSIGN_OR_RETURN(state::Reading reading, inquiry->Read());
  view::Answer<view::NodeDetail> answer =
      view::NodeDetails(reading.cluster, ApartFromUsage(inquiry->needs(), reading.cluster));
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  if (!render::IsDocument(style.format) || answer.rows.empty()) context.Warn(answer.warnings);
  if (answer.rows.empty() && !context.TakesEmptyLists()) {
    return FailAs(ErrorKind::kNotFound, "there is no node to describe");
  }
  RETURN_IF_ERROR(KeepPage(answer.rows, style, context));
  RETURN_IF_ERROR(context.Print(render::RenderNodeDetails(answer, style, Now())));
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command DescribeNodeCommand() {
  return {.name = "describe node",
          .aliases = {"describe nodes", "describe no"},
          .arguments = "[NAME...]",
          .summary = "A node's holders, allocated resources and events",
          .examples =
              "  xpuview describe node gpu-1\n"
              "  xpuview describe node -l pool=train -o json\n",
          .groups = kInquiryGroups | kInGroupGroup | kMetricsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/node-details",
          .unpublished = kNamespaceGroup,
          .run = RunDescribeNode};
}

}  // namespace xpuview::command
