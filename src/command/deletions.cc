// The commands that delete from a node, and the one that tells who has.
#include <algorithm>

#include "base/text.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/cells.h"
#include "render/deletion_columns.h"
#include "render/ledger_cells.h"

namespace xpuview::command {
namespace {

constexpr Groups kDeletionGroups = kAnswerGroup | kSourceGroup | kGeneralGroup | kNodeGroup |
                                   kUnusedGroup | kDeleteGroup | kConsentGroup;

Result<DeletionOrder> OrderOf(const Options& options, std::string_view kind) {
  constexpr std::size_t kMostNames = 1000;
  DeletionOrder order{.kind = std::string(kind), .dry_run = options.dry_run};
  ASSIGN_OR_RETURN(order.unused_for, UnusedForOf(options));
  for (const std::string& name : options.names) {
    if (Trim(name).empty()) return FailAs(ErrorKind::kUsage, "a name is empty");
    // It would be another name by the time that it reached the agent.
    if (!IsUtf8(name)) return FailAs(ErrorKind::kUsage, "the name '{}' is not UTF-8", name);
    AddUnique(order.names, name);
  }
  if (order.names.empty() && !order.unused_for) {
    return FailAs(ErrorKind::kUsage, "name what to delete, or give --unused-for");
  }
  if (order.names.size() <= kMostNames) return order;
  return FailAs(ErrorKind::kUsage, "the limit is {} names at once", kMostNames);
}

bool HasGone(const DeletedItem& item) {
  return item.outcome == deletion::kDeleted || item.outcome == deletion::kWouldDelete;
}

std::optional<std::int64_t> FreedBy(const DeletionResult& result) {
  std::optional<std::int64_t> freed = 0;
  for (const DeletedItem& item : result.items) Accumulate(freed, item.FreedBytes());
  return result.is_done ? freed : std::nullopt;
}

Status PrintResult(const std::string& node, const DeletionResult& result,
                   const render::Style& style, Context& context) {
  std::vector<Warning> warnings;
  for (const DeletedItem& item : result.items) {
    if (item.warning.empty()) continue;
    warnings.push_back({"irreplaceable", "agent", item.name, item.name + ": " + item.warning});
  }
  if (!result.error.empty()) warnings.push_back({"unfinished", "agent", node, result.error});
  render::Sheet sheet = render::SheetOf(render::DeletedColumns(), result.items, Now());
  if (result.kind == deletion::kData) sheet.Hide("TAGS");
  const std::optional<std::int64_t> freed = FreedBy(result);
  if (render::IsDocument(style.format)) {
    return context.Print(render::ListDocument(sheet, warnings, Now(), style, {},
                                              {{"node", node},
                                               {"order", result.order},
                                               {"dryRun", result.dry_run},
                                               {"freedBytes", freed}}));
  }
  if (!result.error.empty()) warnings.pop_back();
  for (const Warning& warning : warnings) context.Note("warning: " + warning.message);
  RETURN_IF_ERROR(context.Print(render::RenderList(sheet, {}, Now(), style)));
  const auto gone = std::count_if(result.items.begin(), result.items.end(), HasGone);
  context.Note(fmt::format("{} {} on {}, {} {}", result.dry_run ? "would delete" : "deleted",
                           Plural(gone, "item"), node, result.dry_run ? "to free" : "and freed",
                           freed ? render::SizeCell(freed).text : "an unknown amount"));
  return {};
}

template <const std::string_view& Kind>
Status RunDelete(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(const std::vector<std::string> nodes, ListOf(options.nodes, "--node"));
  if (nodes.size() != 1) return FailAs(ErrorKind::kUsage, "name one node with --node");
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(DeletionOrder order, OrderOf(options, Kind));
  ASSIGN_OR_RETURN(const DeletionResult result, context.Delete(nodes[0], std::move(order)));
  RETURN_IF_ERROR(PrintResult(nodes[0], result, style, context));
  const auto kept =
      std::ssize(result.items) - std::count_if(result.items.begin(), result.items.end(), HasGone);
  if (!result.error.empty()) return Fail("{}", result.error);
  if (kept == 0) return {};
  return Fail("{} of {} {} not {}deleted", kept, result.items.size(),
              result.dry_run ? "would"
              : kept == 1    ? "was"
                             : "were",
              result.dry_run ? "be " : "");
}

Status RunAudit(const Options& given, Context& context) {
  constexpr std::size_t kMostRows = 10'000;
  ASSIGN_OR_RETURN(const Options options, WithNodesAsNames(given));
  RETURN_IF_ERROR(RequireFullSight("the audit log", context));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(
      const render::Order order,
      render::Order::Parse(options.sort_by, render::HeadingsOf(render::AuditColumns())));
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, Now()));
  ASSIGN_OR_RETURN(const std::vector<std::string> groups, ListOf(options.groups, "--group"));
  ASSIGN_OR_RETURN(History history, context.OpenHistory());
  RETURN_IF_ERROR(RequireGroupsSince(groups, period.since, period.zone, history, context));
  ASSIGN_OR_RETURN(std::vector<ledger::DeletionRecord> records,
                   history.ledger->Deletions({.nodes = options.names,
                                              .since = period.since,
                                              .until = period.until,
                                              .limit = kMostRows + 1,
                                              .groups = groups}));
  if (records.size() > kMostRows) {
    records.pop_back();
    history.warnings.push_back(
        {"cut-short", "ledger", "",
         fmt::format("these are the newest {}; give --until for older ones", kMostRows)});
  }
  render::Sheet sheet = render::SheetOf(render::AuditColumns(), records, history.as_of);
  RETURN_IF_ERROR(Arrange(records, sheet, order, style, context));
  if (!render::IsDocument(style.format)) {
    sheet = render::InZone(sheet, {"TIME"}, period.zone);
    if (style.format == render::Format::kTable) sheet.Hide("TAGS");
    context.Warn(history.warnings);
    if (records.empty()) context.Note("no deletions are on record");
  }
  return context.Print(render::RenderList(sheet, history.warnings, history.as_of, style));
}

}  // namespace

Command DeleteImageCommand() {
  return {.name = "delete image",
          .aliases = {"delete images"},
          .arguments = "[NAME...]",
          .summary = "Have a node's agent remove images that nothing uses",
          .examples =
              "  xpuview delete image reg.example/a/train:v2 --node gpu-1\n"
              "  xpuview delete image --unused-for 14d --node gpu-1 --dry-run\n",
          .groups = kDeletionGroups,
          .route = "/v1/delete/images",
          .writes = true,
          .run = RunDelete<deletion::kImage>};
}

Command DeleteDataCommand() {
  return {.name = "delete data",
          .aliases = {"delete dataset", "delete datasets"},
          .arguments = "[PATH...]",
          .summary = "Have a node's agent delete cached datasets that nothing uses",
          .examples =
              "  xpuview delete data /cache/imagenet --node gpu-1\n"
              "  xpuview delete data --unused-for 14d --node gpu-1 --yes\n",
          .groups = kDeletionGroups,
          .route = "/v1/delete/data",
          .writes = true,
          .run = RunDelete<deletion::kData>};
}

Command AuditCommand() {
  return {.name = "audit",
          .arguments = "[NODE...]",
          .summary = "Who has deleted which images and datasets, and which were refused",
          .examples = "  xpuview audit gpu-1 --since 7d\n",
          .groups = kHistoryGroups | kListGroup | kNodeGroup | kSpanGroup | kInGroupGroup,
          .offer = Offer::kNodes,
          .route = "/v1/audit",
          .run = RunAudit,
          .headings = render::HeadingsFrom<render::AuditColumns>};
}

}  // namespace xpuview::command
