// The commands on each node's cards over time.
#include "base/text.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/inventory_columns.h"
#include "render/ledger_cells.h"
#include "view/history.h"

namespace xpuview::command {
namespace {

Status RunInventory(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::InventoryColumns())));
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, Now()));
  ledger::InventorySearch search{.since = period.since, .until = period.until};
  ASSIGN_OR_RETURN(search.nodes, ListOf(options.nodes, "--node"));
  search.nodes.insert(search.nodes.end(), options.names.begin(), options.names.end());
  ASSIGN_OR_RETURN(search.uuids, ListOf(options.uuids, "--uuid"));
  ASSIGN_OR_RETURN(view::HardwareFilter hardware, HardwareOf(options));
  search.model = view::TestOf(std::move(hardware));
  ASSIGN_OR_RETURN(search.groups, ListOf(options.groups, "--group"));
  ASSIGN_OR_RETURN(History history, context.OpenHistory());
  RETURN_IF_ERROR(RequireGroupsSince(search.groups,
                                     period.since || period.until ? period.since : history.as_of,
                                     period.zone, history, context));
  ASSIGN_OR_RETURN(std::vector<ledger::CardSpan> spans, history.ledger->Inventory(search));
  render::Sheet sheet = render::SheetOf(render::InventoryColumns(), spans, history.as_of);
  RETURN_IF_ERROR(Arrange(spans, sheet, order, style, context));
  if (!render::IsDocument(style.format)) {
    sheet = render::InZone(sheet, {"SINCE", "UNTIL"}, period.zone);
    if (!period.since && !period.until) sheet.Hide("UNTIL");
    context.Warn(history.warnings);
    if (spans.empty()) context.Note("no cards are on record");
  }
  return context.Print(render::RenderList(sheet, history.warnings, history.as_of, style));
}

Status RunRetire(const Options& options, Context& context) {
  if (options.names.size() != 1 || options.names[0].empty() || options.uuids.size() > 1 ||
      (options.uuids.size() == 1 && Trim(options.uuids[0]).empty())) {
    return FailAs(ErrorKind::kUsage, "`retire` takes one node, and at most one --uuid");
  }
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(const std::vector<ledger::CardSpan> spans,
                   context.Retire(options.names[0], options.uuids.empty() ? "" : options.uuids[0]));
  render::Sheet sheet = render::SheetOf(render::InventoryColumns(), spans, Now());
  sheet.Hide("UNTIL");
  return context.Print(render::RenderList(sheet, {}, Now(), style));
}

}  // namespace

Command InventoryCommand() {
  return {.name = "inventory",
          .arguments = "[NODE...]",
          .summary = "The cards that each node has, has had, and is missing, from the ledger",
          .examples =
              "  xpuview inventory gpu-1\n"
              "  xpuview inventory --uuid GPU-8f1c --since 400d  # where a card has been\n",
          .groups = kHistoryGroups | kListGroup | kHardwareGroup | kNodeGroup | kCardsGroup |
                    kSpanGroup | kInGroupGroup,
          .offer = Offer::kNodes,
          .route = "/v1/inventory",
          .run = RunInventory,
          .headings = render::HeadingsFrom<render::InventoryColumns>};
}

Command RetireCommand() {
  return {.name = "retire",
          .arguments = "NODE",
          .summary = "Stop expecting a node's missing cards",
          .examples =
              "  xpuview retire gpu-1 --endpoint http://127.0.0.1:8750\n"
              "  xpuview retire gpu-1 --uuid GPU-8f1c  # just that one\n",
          .groups = kAnswerGroup | kSourceGroup | kGeneralGroup | kCardsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/retire",
          .writes = true,
          .run = RunRetire};
}

}  // namespace xpuview::command
