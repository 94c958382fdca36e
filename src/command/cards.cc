#include "view/cards.h"

#include "base/text.h"
#include "command/inquiry.h"
#include "render/card_columns.h"
#include "render/usage_cells.h"

namespace xpuview::command {
namespace {

Status RunCards(const Options& given, Context& context) {
  ASSIGN_OR_RETURN(const Options options, WithNodesAsNames(given));
  view::CardFilter filter{.namespace_name = options.all_namespaces ? "" : options.namespace_name};
  RETURN_IF_ERROR(RequireSight(filter.namespace_name, context.Sight()));
  ASSIGN_OR_RETURN(filter.hardware, HardwareOf(options));
  ASSIGN_OR_RETURN(filter.uuids, ListOf(options.uuids, "--uuid"));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::CardColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, {.usage = true}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  filter.with_processes = inquiry->needs().usage;
  view::CardsAnswer answer = view::Cards(reading.cluster, inquiry->needs(), filter);
  if (!answer.any_node && answer.rows.empty()) RETURN_IF_ERROR(RequireNodes(reading.cluster));
  render::Sheet sheet = render::SheetOf(render::CardColumns(), answer.rows, Now());
  if (!ShowsUsage(reading.cluster)) render::HideUsageColumns(sheet);
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  const render::Appendix unplaced{
      "unplaced", "Held, but no source says on which card:",
      render::SheetOf(render::UnplacedColumns(), answer.unplaced, Now())};

  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    if (answer.rows.empty() && answer.unplaced.empty()) {
      context.Note(filter.empty() ? "no cards were found" : "no card is known to match");
    }
    if (!answer.unplaced.empty() && !render::HasRoomForAppendix(style)) {
      context.Note(
          fmt::format("left out {} on no known card, which a table with headings or JSON has",
                      Plural(answer.unplaced.size(), "holding")));
    }
  }
  RETURN_IF_ERROR(
      context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style, &unplaced)));
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command CardsCommand() {
  return {.name = "cards",
          .aliases = {"card"},
          .arguments = "[NODE...]",
          .summary = "List physical cards with their health, holders and usage",
          .examples =
              "  xpuview cards gpu-1 -o wide\n"
              "  xpuview cards --model h100 --sort-by held\n"
              "  xpuview cards -n vision           # the cards that a namespace holds\n"
              "  xpuview cards --uuid GPU-8f1c     # where a card is, and who has it\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kHardwareGroup | kNodeGroup |
                    kCardsGroup | kMetricsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/cards",
          .run = RunCards,
          .headings = render::HeadingsFrom<render::CardColumns>};
}

}  // namespace xpuview::command
