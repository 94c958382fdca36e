#include "view/top_node.h"

#include <thread>

#include "base/text.h"
#include "cli/inquiry.h"
#include "render/top.h"

namespace xpuview::cli {
namespace {

std::vector<render::Heading> TopHeadings() { return render::HeadingsOf(render::TopColumns()); }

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

// Only where people read: a stream of JSON, YAML or CSV stays one that a program can.
std::string Separator(render::Format format, Time as_of) {
  if (format == render::Format::kJson) return "\n";
  if (format == render::Format::kYaml) return "---\n";
  if (format == render::Format::kCsv) return "";
  return fmt::format("{:-<25} {} {:-<37}\n", "", FormatLocalTime(as_of), "");
}

Status RunTopNode(const Options& options, Terminal& terminal) {
  constexpr auto kRefreshInterval = std::chrono::seconds(2);
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options));
  ASSIGN_OR_RETURN(const render::Order order, render::Order::Parse(options.sort_by, TopHeadings()));
  ASSIGN_OR_RETURN(const Catalog catalog, CatalogOf(options));
  ASSIGN_OR_RETURN(const std::string mode, ModeOf(options, catalog));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, {}, catalog));
  for (bool first = true;; first = false) {
    ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
    view::Answer<view::TopNode> answer = view::TopNodes(reading.cluster, inquiry->needs(), mode);
    if (options.metric) {
      answer.warnings.push_back({"unavailable", "metrics", "",
                                 "this version reads no metrics, so --metric adds nothing"});
    }
    terminal.Warn(answer.warnings);
    if (answer.rows.empty()) {
      RETURN_IF_ERROR(RequireNodes(reading.cluster));
      const std::string none =
          mode.empty() ? "no nodes were found" : "no nodes are in mode " + mode;
      if (first) return Fail("{}", none);
      Terminal::Note(none);
    }
    order.Sort(render::SheetOf(render::TopColumns(), answer.rows, 0), answer.rows);
    RETURN_IF_ERROR(Terminal::Print(Render(answer.rows, options, style)));
    if (!inquiry->source().IsLive()) return {};
    if (IsStale(answer.warnings)) {
      Terminal::Note("warning: stale: these figures are as of " + FormatLocalTime(answer.as_of));
    }
    RETURN_IF_ERROR(Terminal::Print(Separator(style.format, answer.as_of)));
    if (style.format == render::Format::kCsv) style.headers = false;
    std::this_thread::sleep_for(kRefreshInterval);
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
              "  xpuview top node -m s -r          # the share nodes, every 2 seconds\n"
              "  xpuview top node -f cluster.json  # from saved objects\n",
          .groups = kInquiryGroups | kListGroup | kTopGroup,
          .offer = Offer::kNodes,
          .run = RunTopNode,
          .headings = TopHeadings};
}

}  // namespace xpuview::cli
