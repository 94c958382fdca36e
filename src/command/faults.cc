// The commands that list faults, and that end their holds.
#include "view/faults.h"

#include <algorithm>

#include "base/text.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/fault_columns.h"
#include "render/ledger_cells.h"
#include "view/conceal.h"

namespace xpuview::command {
namespace {

Result<ledger::FaultSearch> FaultSearchOf(const Options& options) {
  ledger::FaultSearch search;
  ASSIGN_OR_RETURN(search.uuids, ListOf(options.uuids, "--uuid"));
  ASSIGN_OR_RETURN(const std::vector<std::string> ids, ListOf(options.fault_ids, "--id"));
  for (const std::string& id : ids) {
    if (!(ParseInt(id) > 0)) {
      return FailAs(ErrorKind::kUsage, "--id is a number from `xpuview faults`, not '{}'",
                    Excerpt(id));
    }
    search.ids.push_back(*ParseInt(id));
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> levels, ListOf(options.levels, "--level"));
  for (const std::string& name : levels) {
    const std::optional<FaultLevel> level = ParseFaultLevel(name);
    if (!level) {
      return FailAs(ErrorKind::kUsage, "there is no level '{}'. The levels are: {}", Excerpt(name),
                    Join({kFaultLevels.begin(), kFaultLevels.end()}, ", "));
    }
    search.levels.push_back(*level);
  }
  return search;
}

// One run of `faults`, from a ledger, a cluster, or both.
class FaultList {
 public:
  FaultList(const Options& options, Context& context) : options_(options), context_(context) {}

  Status Run() {
    ASSIGN_OR_RETURN(render::Style style, StyleOf(options_, context_));
    ASSIGN_OR_RETURN(
        const render::Order order,
        render::Order::Parse(options_.sort_by, render::HeadingsOf(render::FaultColumns())));
    RETURN_IF_ERROR(ReadQuestion());
    if (options_.database.empty()) {
      RETURN_IF_ERROR(ReadCluster());
    } else if (!options_.selector.empty()) {
      return FailAs(ErrorKind::kUsage,
                    "a ledger has no labels of nodes, so -l does not go with --db");
    }
    RETURN_IF_ERROR(!cluster_ || IsServed(*cluster_) ? ReadLedger() : ReadPresent());
    const std::vector<std::string> absent = AbsentNodes();
    std::vector<view::FaultRow> rows = Rows();
    render::Sheet sheet = render::SheetOf(render::FaultColumns(), rows, now_);
    RETURN_IF_ERROR(Arrange(rows, sheet, order, style, context_));
    RETURN_IF_ERROR(AddJobs(rows));
    view::ConcealWarnings(warnings_, needs_);
    if (!render::IsDocument(style.format)) {
      sheet = render::InZone(sheet, {"TIME", "LAST_SEEN", "DEADLINE"}, period_.zone);
      if (ledger_ == nullptr) {
        for (const auto* title : {"ID", "DEADLINE", "JOBS", "CLEARED_BY"}) sheet.Hide(title);
      }
      context_.Warn(warnings_);
      if (cluster_) NoteIfWithoutAgents(*cluster_, context_);
      if (rows.empty()) context_.Note("found no faults");
    }
    std::string text = render::RenderList(sheet, warnings_, now_, style);
    if (!render::IsDocument(style.format) && render::HasRoomForAppendix(style)) {
      text += render::FaultAdvice(rows, style.colour);
    }
    RETURN_IF_ERROR(context_.Print(text));
    return absent.empty() ? Status()
                          : FailAs(ErrorKind::kNotFound, "no answer for {}", Join(absent, ", "));
  }

 private:
  Status ReadQuestion() {
    constexpr Time kUsualSpan = 7 * Time{86'400};
    ASSIGN_OR_RETURN(const settings::Settings settings, context_.Settings());
    ASSIGN_OR_RETURN(period_, PeriodOf(options_, settings, now_));
    ASSIGN_OR_RETURN(search_, FaultSearchOf(options_));
    ASSIGN_OR_RETURN(search_.nodes, ListOf(options_.nodes, "--node"));
    search_.nodes.insert(search_.nodes.end(), options_.names.begin(), options_.names.end());
    ASSIGN_OR_RETURN(search_.groups, ListOf(options_.groups, "--group"));
    if (options_.all && options_.only_open) {
      return FailAs(ErrorKind::kUsage, "give --all or --open, not both");
    }
    search_.since = period_.since;
    search_.until = period_.until;
    if (!period_.since && !period_.until && !options_.all) {
      search_.since = now_ - (options_.only_open ? 0 : kUsualSpan);
    }
    return {};
  }

  Status ReadCluster() {
    Options of_nodes = options_;
    of_nodes.names = search_.nodes;
    // A ledger also knows groups that are no more.
    of_nodes.groups.clear();
    state::Needs needs{.usage = true, .faults = true};
    if (!search_.groups.empty()) needs.group_use = state::Needs::GroupUse::kNeeded;
    ASSIGN_OR_RETURN(inquiry_, Inquiry::Open(of_nodes, context_, std::move(needs)));
    ASSIGN_OR_RETURN(state::Reading reading, inquiry_->Read());
    cluster_ = std::move(reading.cluster);
    needs_ = inquiry_->needs();
    search_.nodes = needs_.names;
    warnings_ = cluster_->provenance().warnings;
    return {};
  }

  Status ReadLedger() {
    ASSIGN_OR_RETURN(History history, context_.OpenHistory());
    RETURN_IF_ERROR(
        RequireGroupsSince(search_.groups, search_.since, period_.zone, history, context_));
    ledger_ = history.ledger;
    for (const Warning& warning : history.warnings) {
      if (std::count(warnings_.begin(), warnings_.end(), warning) == 0) {
        warnings_.push_back(warning);
      }
    }
    if (history.restriction) warnings_.push_back(*history.restriction);
    ASSIGN_OR_RETURN(faults_, ledger_->Faults(search_));
    std::erase_if(faults_, [&](const Fault& fault) {
      if (needs_.selector.empty()) return false;
      const state::NodeIndex* index = cluster_->FindNode(fault.node);
      return index == nullptr || index->node == nullptr ||
             !needs_.selector.Matches(index->node->meta.labels);
    });
    return {};
  }

  Status ReadPresent() {
    if (!search_.ids.empty()) {
      return FailAs(ErrorKind::kUsage, "only faults on record have IDs. Give --endpoint or --db");
    }
    RETURN_IF_ERROR(RequireGroups(search_.groups, *cluster_));
    needs_.groups = search_.groups;
    view::Answer<Fault> answer = view::PresentFaults(*cluster_, needs_);
    if (cluster_->nodes().empty()) RETURN_IF_ERROR(RequireNodes(*cluster_));
    now_ = answer.as_of;
    faults_ = std::move(answer.rows);
    std::erase_if(warnings_, [](const Warning& warning) { return warning.source == "pods"; });
    warnings_.insert(warnings_.end(), answer.warnings.begin(), answer.warnings.end());
    if (!cluster_->HasReadings()) {
      warnings_.push_back(
          {"no-metrics", std::string(kMetricsSource), "",
           fmt::format("no exporter was read, so Xids and memory errors are unknown. {}",
                       kNameASource)});
    }
    // Without a time, a fault may be of any.
    std::erase_if(faults_, [&](const Fault& fault) {
      return !search_.Admits(fault) ||
             (fault.IsDated() && period_.until && fault.First() > period_.until);
    });
    return {};
  }

  // Those that were asked for, and that neither the cluster nor a fault has.
  std::vector<std::string> AbsentNodes() {
    std::vector<std::string> absent;
    for (const std::string& name : needs_.names) {
      const auto is_on_it = [&](const Fault& fault) { return fault.node == name; };
      if (cluster_->FindNode(name) != nullptr ||
          std::any_of(faults_.begin(), faults_.end(), is_on_it)) {
        continue;
      }
      absent.push_back(name);
      warnings_.push_back(
          {"not-found", "nodes", name, fmt::format("found no node named {}", name)});
    }
    return absent;
  }

  // The newest first.
  std::vector<view::FaultRow> Rows() {
    std::vector<view::FaultRow> rows =
        view::FaultRows(std::move(faults_), cluster_ ? &*cluster_ : nullptr, needs_.sight, now_);
    std::erase_if(rows, [&](const view::FaultRow& row) {
      const bool may_be_open =
          row.state == view::FaultState::kOpen || row.state == view::FaultState::kUnknown;
      // The ledger also gives a latch that shows an old code still.
      const bool is_old = ledger_ != nullptr && search_.ids.empty() &&
                          std::max(row.last, row.deadline) < search_.since;
      return !may_be_open && (options_.only_open || is_old);
    });
    std::stable_sort(rows.begin(), rows.end(),
                     [](const view::FaultRow& a, const view::FaultRow& b) {
                       return std::tie(a.first, a.fault.level) > std::tie(b.first, b.fault.level);
                     });
    return rows;
  }

  Status AddJobs(std::vector<view::FaultRow>& rows) const {
    if (ledger_ == nullptr) return {};
    for (view::FaultRow& row : rows) {
      ASSIGN_OR_RETURN(row.fault.jobs, ledger_->JobsOf(row.fault.id));
      view::ConcealJobs(row.fault, needs_.sight);
    }
    return {};
  }

  const Options& options_;
  Context& context_;
  Time now_ = Now();
  Period period_;
  ledger::FaultSearch search_;
  std::unique_ptr<Inquiry> inquiry_;
  state::Needs needs_;
  std::optional<state::Cluster> cluster_;
  ledger::Ledger* ledger_ = nullptr;
  std::vector<Fault> faults_;
  std::vector<Warning> warnings_;
};

Status RunFaults(const Options& options, Context& context) {
  return FaultList(options, context).Run();
}

Status RunClear(const Options& options, Context& context) {
  if (options.names.size() != 1 || options.names[0].empty()) {
    return FailAs(ErrorKind::kUsage, "`clear` takes one node");
  }
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(ledger::FaultSearch search, FaultSearchOf(options));
  search.nodes = options.names;
  search.since = Now();
  ASSIGN_OR_RETURN(std::vector<Fault> cleared, context.ClearFaults(search));
  if (cleared.empty()) {
    return FailAs(ErrorKind::kNotFound, "node {} has no {}open fault", Excerpt(options.names[0]),
                  search.ids.empty() && search.uuids.empty() ? "" : "such ");
  }
  const std::vector<view::FaultRow> rows =
      view::FaultRows(std::move(cleared), nullptr, context.Sight(), Now());
  render::Sheet sheet = render::SheetOf(render::FaultColumns(), rows, Now());
  for (const auto* title : {"SCHEDULABLE", "JOBS", "MODEL"}) sheet.Hide(title);
  return context.Print(render::RenderList(sheet, {}, Now(), style));
}

}  // namespace

Command FaultsCommand() {
  return {
      .name = "faults",
      .arguments = "[NODE...]",
      .summary = "What has gone wrong with cards and their nodes, and what to do about it",
      .examples =
          "  xpuview faults\n"
          "  xpuview faults gpu-1 --open -o wide\n"
          "  xpuview faults --level critical,fatal --since 30d --endpoint http://127.0.0.1:8750\n",
      .groups = kInquiryGroups | kHistoryGroups | kMetricsGroup | kListGroup | kNodeGroup |
                kCardsGroup | kSpanGroup | kFaultsGroup | kFaultIdGroup | kInGroupGroup,
      .offer = Offer::kNodes,
      .route = "/v1/faults",
      .unpublished = kNamespaceGroup,
      .run = RunFaults,
      .headings = render::HeadingsFrom<render::FaultColumns>};
}

Command ClearCommand() {
  return {.name = "clear",
          .arguments = "NODE",
          .summary = "Close a node's open faults, so that their cards count as free again",
          .examples =
              "  xpuview clear gpu-1 --endpoint http://127.0.0.1:8750\n"
              "  xpuview clear gpu-1 --uuid GPU-8f1c  # just that card's\n",
          .groups = kAnswerGroup | kSourceGroup | kGeneralGroup | kCardsGroup | kFaultIdGroup,
          .offer = Offer::kNodes,
          .route = "/v1/faults/clear",
          .writes = true,
          .run = RunClear};
}

}  // namespace xpuview::command
