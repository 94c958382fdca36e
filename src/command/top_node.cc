#include "view/top_node.h"

#include "base/text.h"
#include "command/inquiry.h"
#include "command/refresh.h"
#include "render/top.h"

namespace xpuview::command {
namespace {

Result<std::string> ModeOf(const Options& options, const Catalog& catalog) {
  if (options.mode.empty()) return "";
  if (auto name = view::ParseModeName(options.mode, catalog)) return *name;
  return FailAs(ErrorKind::kUsage, "there is no mode '{}'. The modes are: {}",
                Excerpt(options.mode), Join(view::ModeNames(), ", "));
}

std::string Render(const std::vector<view::TopNode>& nodes, const Options& options,
                   const render::Style& style) {
  if (render::IsDocument(style.format)) return render::TopDocument(nodes, style.format);
  if (options.details && style.format != render::Format::kCsv) {
    return render::TopDetails(nodes, style.colour);
  }
  return render::TopSummary(nodes, !options.names.empty(), style);
}

Status RunTopNode(const Options& options, Context& context) {
  constexpr Rule kRule = {25, 37};
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::HeadingsOf(render::TopColumns())));
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const std::string mode, ModeOf(options, settings.catalog));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, {.usage = options.metric}));
  for (bool first = true;; first = false) {
    ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
    view::Answer<view::TopNode> answer = view::TopNodes(reading.cluster, inquiry->needs(), mode);
    if (inquiry->needs().usage) view::WarnIfUnmeasured(reading.cluster, answer.warnings);
    context.Warn(answer.warnings);
    if (answer.rows.empty()) {
      RETURN_IF_ERROR(RequireNodes(reading.cluster));
      const std::string none =
          mode.empty() ? "no nodes were found" : "no nodes are in mode " + mode;
      if (first && !context.TakesEmptyLists()) return FailAs(ErrorKind::kNotFound, "{}", none);
      context.Note(none);
    }
    render::Sheet sheet = render::SheetOf(render::TopColumns(), answer.rows, 0);
    RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
    RETURN_IF_ERROR(context.Print(Render(answer.rows, options, style)));
    if (!inquiry->source().IsLive()) return {};
    RETURN_IF_ERROR(AwaitRefresh(answer.warnings, answer.as_of, kRule, style, context));
  }
}

}  // namespace

Command TopNodeCommand() {
  return {.name = "top node",
          .aliases = {"top nodes", "top no"},
          .arguments = "[NAME...]",
          .summary = "Cards and what is allocated on each node, in arena's layout",
          .examples =
              "  xpuview top node                  # all nodes, and the cluster's sum\n"
              "  xpuview top node -d gpu-1         # who holds the cards of one node\n"
              "  xpuview top node -d --metric      # with each card's memory and duty cycle\n"
              "  xpuview top node -m s -r          # the share nodes, every 2 seconds\n"
              "  xpuview top node -f cluster.json  # from saved objects\n",
          .groups = kInquiryGroups | kInGroupGroup | kListGroup | kTopGroup | kRefreshGroup |
                    kMetricsGroup,
          .offer = Offer::kNodes,
          .route = "/v1/top/nodes",
          .unpublished = kNamespaceGroup | kRefreshGroup,
          .run = RunTopNode,
          .headings = render::HeadingsFrom<render::TopColumns>};
}

}  // namespace xpuview::command
