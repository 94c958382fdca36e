// The commands on resource groups.
#include "view/groups.h"

#include <algorithm>

#include "base/text.h"
#include "command/inquiry.h"
#include "render/group_columns.h"

namespace xpuview::command {
namespace {

constexpr Groups kGroupListGroups = (kInquiryGroups & ~(kSelectorGroup | kNamespaceGroup)) |
                                    kListGroup | kInGroupGroup | kMetricsGroup;

Options WithNamesAsGroups(Options options) {
  options.groups.insert(options.groups.end(), options.names.begin(), options.names.end());
  options.names.clear();
  return options;
}

Status RunGroups(const Options& given, Context& context) {
  const Options options = WithNamesAsGroups(given);
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::GroupColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, view::ViolationNeeds()));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  RETURN_IF_ERROR(RequireNodes(reading.cluster));
  view::Answer<view::GroupRow> answer = view::Groups(reading.cluster, inquiry->needs());
  render::Sheet sheet = render::SheetOf(render::GroupColumns(), answer.rows, answer.as_of);
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    if (reading.cluster.groups().all().empty()) context.Note("no groups were found");
  }
  return context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style));
}

// Of an answer without any.
std::string_view WhyNoViolations(const view::ViolationsAnswer& answer,
                                 const state::NodeGroups& groups) {
  if (!answer.is_whole || !answer.undecided.empty()) return "no violations are known";
  return groups.HasRules() ? "there are no violations"
                           : "no group has a timeout, a CPU-Limit or namespaces to violate";
}

Status RunViolations(const Options& given, Context& context) {
  const Options options = WithNamesAsGroups(given);
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::ViolationColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, view::ViolationNeeds()));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  RETURN_IF_ERROR(RequireNodes(reading.cluster));
  view::ViolationsAnswer answer = view::Violations(reading.cluster, inquiry->needs());
  const bool has_none = answer.rows.empty();
  render::Sheet sheet = render::SheetOf(render::ViolationColumns(), answer.rows, answer.as_of);
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  render::Appendix undecided{
      "undecided",
      "Cannot tell:", render::SheetOf(render::ViolationColumns(), answer.undecided, answer.as_of)};
  for (const std::string_view title : {"ACTUAL", "AGE"}) undecided.sheet.Hide(title);
  undecided.sheet.headings.back().shown = render::Shown::kAlways;  // The reason.
  if (!render::IsDocument(style.format)) {
    if (render::HasRoomForAppendix(style)) {
      std::erase_if(answer.warnings, [](const Warning& one) { return one.code == "undecided"; });
    }
    context.Warn(answer.warnings);
    if (has_none) context.Note(WhyNoViolations(answer, reading.cluster.groups()));
  }
  return context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style, &undecided));
}

}  // namespace

Command GroupsCommand() {
  return {.name = "groups",
          .aliases = {"group"},
          .arguments = "[NAME...]",
          .summary = "List resource groups with their nodes, cards, jobs and settings",
          .examples =
              "  xpuview groups\n"
              "  xpuview groups --sort-by -free -o wide\n"
              "  xpuview nodes --group training    # the nodes of one\n",
          .groups = kGroupListGroups,
          .offer = Offer::kGroups,
          .route = "/v1/groups",
          .run = RunGroups,
          .headings = render::HeadingsFrom<render::GroupColumns>};
}

Command ViolationsCommand() {
  return {.name = "violations",
          .aliases = {"violation"},
          .arguments = "[GROUP...]",
          .summary = "Who breaks a group's timeouts, namespaces or CPU-Limit",
          .examples =
              "  xpuview violations\n"
              "  xpuview violations training -o wide\n",
          .groups = kGroupListGroups,
          .offer = Offer::kGroups,
          .route = "/v1/violations",
          .run = RunViolations,
          .headings = render::HeadingsFrom<render::ViolationColumns>};
}

}  // namespace xpuview::command
