#include "cli/inquiry.h"
#include "render/describe.h"

namespace xpuview::cli {
namespace {

Status RunDescribeNode(const Options& options, Terminal& terminal) {
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage, "`describe node` has no CSV form; `nodes` has");
  }
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, {.every_pod = true, .events = true}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  const view::Answer<view::NodeDetail> answer =
      view::NodeDetails(reading.cluster, inquiry->needs());
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  if (!render::IsDocument(style.format) || answer.rows.empty()) terminal.Warn(answer.warnings);
  if (answer.rows.empty()) return Fail("there is no node to describe");
  RETURN_IF_ERROR(Terminal::Print(render::RenderNodeDetails(answer, style, Now())));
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
          .groups = kInquiryGroups,
          .offer = Offer::kNodes,
          .run = RunDescribeNode};
}

}  // namespace xpuview::cli
