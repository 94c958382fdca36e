#include "command/inquiry.h"
#include "render/process_columns.h"
#include "view/agents.h"

namespace xpuview::command {
namespace {

Status RunProcesses(const Options& given, Context& context) {
  ASSIGN_OR_RETURN(const Options options, WithNodesAsNames(given));
  const std::string namespace_name = options.all_namespaces ? "" : options.namespace_name;
  RETURN_IF_ERROR(RequireSight(namespace_name, context.Sight()));
  view::CardFilter filter;
  ASSIGN_OR_RETURN(filter.uuids, ListOf(options.uuids, "--uuid"));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::ProcessColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, {}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  RETURN_IF_ERROR(RequireNodes(reading.cluster));
  filter.with_processes = true;
  view::CardsAnswer answer = view::Cards(reading.cluster, inquiry->needs(), filter);
  std::erase_if(answer.warnings, [](const Warning& seen) { return seen.code == "stray-process"; });
  std::vector<render::ProcessOnCard> rows;
  std::vector<std::string> unknown;
  for (const view::CardRow& card : answer.rows) {
    if (!card.processes) {
      if (unknown.empty() || unknown.back() != card.place.node) unknown.push_back(card.place.node);
      continue;
    }
    for (const view::ProcessRow& process : *card.processes) {
      if (namespace_name.empty() || process.pod.namespace_name == namespace_name) {
        rows.push_back({&card, &process});
      }
    }
  }
  view::WarnOfNodes("no-agent", "no agent lists the processes of some cards on", unknown,
                    answer.warnings);
  render::Sheet sheet = render::SheetOf(render::ProcessColumns(), rows, Now());
  RETURN_IF_ERROR(Arrange(rows, sheet, order, style, context));
  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    NoteIfWithoutAgents(reading.cluster, context);
    if (rows.empty() && unknown.empty()) context.Note("no processes were found on cards");
  }
  RETURN_IF_ERROR(context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style)));
  return RequireNamed(answer.warnings, inquiry->needs());
}

}  // namespace

Command ProcessesCommand() {
  return {.name = "processes",
          .aliases = {"ps"},
          .arguments = "[NODE...]",
          .summary = "List the processes on cards, and which use one without holding it",
          .examples =
              "  xpuview processes gpu-1\n"
              "  xpuview processes --sort-by holds # those that hold nothing first\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kNodeGroup | kCardsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/processes",
          .run = RunProcesses,
          .headings = render::HeadingsFrom<render::ProcessColumns>};
}

}  // namespace xpuview::command
