#include "view/free.h"

#include "cli/inquiry.h"
#include "render/free_columns.h"

namespace xpuview::cli {
namespace {

std::vector<render::Heading> FreeHeadings() { return render::HeadingsOf(render::FreeColumns()); }

Status RunFree(const Options& options, Terminal& terminal) {
  ASSIGN_OR_RETURN(const view::HardwareFilter filter, HardwareOf(options));
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options));
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, FreeHeadings()));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, {.every_pod = true, .demand = true}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  view::FreeAnswer answer = view::Free(reading.cluster, inquiry->needs(), filter);
  if (answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  const render::Sheet sheet = render::SheetOf(render::FreeColumns(), answer.rows, Now());
  order.Sort(sheet, answer.rows);
  const render::Appendix demand{"waiting", "Waiting for cards:",
                                render::SheetOf(render::DemandColumns(), answer.demand, Now())};

  if (!render::IsDocument(style.format)) {
    terminal.Warn(answer.warnings);
    if (answer.rows.empty()) {
      Terminal::Note(filter.empty() ? "no cards were found" : "no card is known to match");
    }
  }
  RETURN_IF_ERROR(
      Terminal::Print(render::RenderList(sheet, answer.warnings, answer.as_of, style, &demand)));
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
          .groups = kInquiryGroups | kListGroup | kHardwareGroup,
          .offer = Offer::kNodes,
          .run = RunFree,
          .headings = FreeHeadings};
}

}  // namespace xpuview::cli
