#include "view/free.h"

#include <algorithm>

#include "command/contexts.h"
#include "render/free_columns.h"

namespace xpuview::command {
namespace {

state::Needs FreeNeeds() { return {.every_pod = true, .demand = true}; }

// Each cluster counts once, by the context that sees most of its pods.
std::vector<view::FreeTotal> TotalsOfContexts(std::vector<ContextInquiry::Part>& parts,
                                              const std::vector<view::FreeRow>& rows,
                                              const std::vector<render::ContextRow>& places) {
  const auto coverage = [](const ContextInquiry::Part* part, Kind kind) {
    return part->cluster ? part->cluster->provenance().Of(kind) : Coverage::kNone;
  };
  std::vector<ContextInquiry::Part*> known;
  for (ContextInquiry::Part& part : parts) {
    if (coverage(&part, Kind::kNode) == Coverage::kAll) known.push_back(&part);
  }
  std::stable_sort(known.begin(), known.end(), [&](const auto* a, const auto* b) {
    return coverage(a, Kind::kPod) > coverage(b, Kind::kPod);
  });
  std::vector<const view::FreeRow*> counted;
  for (auto part = known.begin(); part != known.end(); ++part) {
    const std::string& name = (*part)->context;
    const auto same = std::find_if(known.begin(), part, [&](const ContextInquiry::Part* earlier) {
      return view::IsSameCluster(*earlier->cluster, *(*part)->cluster);
    });
    if (same != part) {
      (*part)->warnings.push_back(
          {"same-cluster", "context", name,
           fmt::format("it has the nodes of context {}, so the totals leave it out",
                       (*same)->context)});
      continue;
    }
    for (const render::ContextRow& place : places) {
      if (place.context == name) counted.push_back(&rows[place.row]);
    }
  }
  return view::FreeTotals(counted, known.size() < parts.size());
}

Status RunFreeInContexts(const Options& options, const view::HardwareFilter& filter,
                         const render::Style& style, Context& context) {
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by,
                           render::WithContextHeading(render::HeadingsOf(render::FreeColumns()))));
  ASSIGN_OR_RETURN(ContextInquiry inquiry, ContextInquiry::Read(options, context, FreeNeeds()));
  view::FreeAnswer all;
  std::vector<render::ContextRow> places;
  std::vector<render::ContextRow> demand_places;
  for (ContextInquiry::Part& part : inquiry.parts()) {
    if (!part.cluster) continue;
    view::FreeAnswer answer = view::Free(*part.cluster, inquiry.needs(), filter);
    if (!ContextInquiry::Accept(part, answer)) continue;
    AddRowsOf(part.context, answer.rows, all.rows, places);
    AddRowsOf(part.context, answer.demand, all.demand, demand_places);
  }
  const std::vector<view::FreeTotal> totals = TotalsOfContexts(inquiry.parts(), all.rows, places);
  const render::Sheet demand = render::SheetOf(render::DemandColumns(), all.demand, Now());
  return inquiry.Print(
      render::SheetOf(render::FreeColumns(), all.rows, Now()), places, order,
      {{"totals", "In all:", render::SheetOf(render::FreeTotalColumns(), totals, Now())},
       {"waiting", "Waiting for cards:", render::WithContexts(demand, demand_places)}},
      style, context);
}

Status RunFree(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(const view::HardwareFilter filter, HardwareOf(options));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  if (NamesContexts(options)) return RunFreeInContexts(options, filter, style, context);
  NoteIfContextRepeats(options, context);
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::FreeColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, FreeNeeds()));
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
  return {
      .name = "free",
      .arguments = "[NODE...]",
      .summary = "Free cards by model, why others are of no use, and what is waiting",
      .examples =
          "  xpuview free\n"
          "  xpuview free --model h100 -o wide # with the node that has the most\n"
          "  xpuview free -l pool=train -o json\n"
          "  xpuview free --all-contexts       # in each cluster of the kubeconfig, and in all\n",
      .groups = kInquiryGroups | kInGroupGroup | kListGroup | kHardwareGroup | kContextsGroup,
      .offer = Offer::kNodes,
      .route = "/v1/free",
      .unpublished = kNamespaceGroup,
      .run = RunFree,
      .headings = render::HeadingsFrom<render::FreeColumns>};
}

}  // namespace xpuview::command
