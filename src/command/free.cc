#include "view/free.h"

#include "command/inquiry.h"
#include "render/free_columns.h"

namespace xpuview::command {
namespace {

Status RunFree(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(const view::HardwareFilter filter, HardwareOf(options));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::FreeColumns())));
  ASSIGN_OR_RETURN(const auto inquiry,
                   Inquiry::Open(options, context, {.every_pod = true, .demand = true}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  view::FreeAnswer answer = view::Free(reading.cluster, inquiry->needs(), filter);
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  render::Sheet sheet = render::SheetOf(render::FreeColumns(), answer.rows, Now());
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  const render::Appendix demand{"waiting", "Waiting for cards:",
                                render::SheetOf(render::DemandColumns(), answer.demand, Now())};

  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    if (answer.rows.empty()) {
      context.Note(filter.empty() ? "no cards were found" : "no card is known to match");
    }
  }
  RETURN_IF_ERROR(
      context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style, &demand)));
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command FreeCommand() {
  return {.name = "free",
          .arguments = "[NODE...]",
          .summary = "Free cards by model, why others are of no use, and what is waiting",
          .examples =
              "  xpuview free\n"
              "  xpuview free --model h100 -o wide # with the node that has the most\n"
              "  xpuview free -l pool=train -o json\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kHardwareGroup,
          .offer = Offer::kNodes,
          .route = "/v1/free",
          .unpublished = kNamespaceGroup,
          .run = RunFree,
          .headings = render::HeadingsFrom<render::FreeColumns>};
}

}  // namespace xpuview::command
