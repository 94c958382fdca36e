#include "base/text.h"
#include "command/clusters.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/job_status.h"
#include "view/history.h"

namespace xpuview::command {
namespace {

Status AddCards(const Options& options, ledger::JobSearch& search) {
  ASSIGN_OR_RETURN(search.uuids, ListOf(options.uuids, "--uuid"));
  ASSIGN_OR_RETURN(const std::vector<std::string> cards, ListOf(options.cards, "--card"));
  for (const std::string& card : cards) {
    constexpr std::size_t kLongestIndex = 3;
    if (card.size() > kLongestIndex || !ParseInt(card)) {
      search.uuids.push_back(card);
    } else if (search.nodes.empty() || cards.size() > 1) {
      return FailAs(ErrorKind::kUsage, "--card takes one index with --node, or UUIDs");
    } else {
      search.index = ParseInt(card);
    }
  }
  return {};
}

Result<ledger::JobSearch> SearchOf(const Options& options, const Period& period, Context& context) {
  constexpr std::size_t kMostJobs = 5000;
  ledger::JobSearch search{.names = options.names,
                           .since = period.since,
                           .until = period.until,
                           .sight = context.Sight(),
                           .after = options.after};
  ASSIGN_OR_RETURN(search.limit, LimitOf(options, search.limit, kMostJobs));
  if (!options.all_namespaces) AddUnique(search.namespaces, options.namespace_name);
  for (const std::string& name : search.namespaces) {
    RETURN_IF_ERROR(RequireSight(name, context.Sight()));
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> states, ListOf(options.states, "--state"));
  for (const std::string& name : states) {
    const std::optional<ledger::State> state = ledger::ParseState(name);
    if (!state) {
      return FailAs(ErrorKind::kUsage,
                    "there is no state '{}'. The states are: in_queue, in_progress, completed, "
                    "failed, cancelled, timed_out",
                    Excerpt(name));
    }
    search.states.push_back(*state);
  }
  ASSIGN_OR_RETURN(view::HardwareFilter hardware, HardwareOf(options));
  search.model = view::TestOf(std::move(hardware));
  ASSIGN_OR_RETURN(search.nodes, ListOf(options.nodes, "--node"));
  ASSIGN_OR_RETURN(search.groups, ListOf(options.groups, "--group"));
  RETURN_IF_ERROR(AddCards(options, search));
  ASSIGN_OR_RETURN(const Selector selector, Selector::Parse(options.selector));
  if (!selector.empty()) {
    search.labels = [selector](const StringMap& labels) { return selector.Matches(labels); };
  }
  return search;
}

Status RunJobs(const Options& options, Context& context) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::JobHeadings()));
  if (options.sort_all && options.sort_by.empty()) {
    return FailAs(ErrorKind::kUsage, "--sort-all needs --sort-by, such as --sort-by -card_hours");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, Now()));
  ASSIGN_OR_RETURN(ledger::JobSearch search, SearchOf(options, period, context));
  search.match = style.match;
  search.omissions = render::OmissionsOf(style);
  if (render::ReadsAttempts(order)) search.omissions.attempts = false;
  ASSIGN_OR_RETURN(History history, context.OpenSharedHistory());
  RETURN_IF_ERROR(ChooseClusters(options.cluster_name, Reach::kSeen, history));
  WeighClusters(history, search.until);
  context.SetAsOf(history);
  search.clusters = history.clusters;
  RETURN_IF_ERROR(RequireGroupsSince(search.groups, search.since, period.zone, history, context));
  if (options.sort_all) {
    const auto rank = [&](const std::vector<ledger::JobStatus>& jobs) {
      return order.Ranking(render::JobsSheet(jobs, history.as_of));
    };
    search.ranking = {rank, render::ReadsAttempts(order)};
  }
  ASSIGN_OR_RETURN(ledger::JobPage page, history.ledger->Search(search));
  order.Sort(render::JobsSheet(page.jobs, history.as_of), page.jobs);
  style.next = page.next;
  context.SetNext(page.next);
  if (history.restriction && search.namespaces.empty()) {
    history.warnings.push_back(*history.restriction);
  }
  if (page.unplaced > 0) {
    history.warnings.push_back(
        {"unknown-holder", "ledger", "",
         fmt::format("{} on that node may have had the card too: no source said which card they "
                     "had. Search by --node",
                     Plural(page.unplaced, "holding"))});
  }
  if (!page.shortfall.empty()) {
    history.warnings.push_back(
        {"cut-short", "ledger", "", page.shortfall + ". Narrow the search, as by time"});
  }
  if (!render::IsDocument(style.format)) {
    context.Warn(history.warnings);
    if (page.jobs.empty()) context.Note("no jobs were found");
    if (!page.next.empty()) {
      context.Note(fmt::format("there are {}: --continue {}",
                               options.sort_all ? "more" : "older ones", page.next));
    }
  }
  return context.Print(render::RenderJobs(page.jobs, search.clusters.size() > 1, history.warnings,
                                          period.zone, style, history.as_of));
}

}  // namespace

Command JobsCommand() {
  return {.name = "jobs",
          .aliases = {"job"},
          .arguments = "[NAME...]",
          .summary = "Search the ledger: who ran on what, and when",
          .examples =
              "  xpuview jobs -n vision --state failed --since 7d\n"
              "  xpuview jobs --card GPU-8f1c --at 03:10 --tz Asia/Shanghai  # who was on it\n"
              "  xpuview jobs --sort-by -card_hours --sort-all --limit 10   # the ten largest\n"
              "  xpuview jobs --db ledger.db --model h100 -o csv            # without the server\n",
          .groups = kHistoryGroups | kNamespaceGroup | kSelectorGroup | kListGroup |
                    kHardwareGroup | kNodeGroup | kCardsGroup | kSpanGroup | kJobsGroup |
                    kPagingGroup | kInGroupGroup | kClustersGroup,
          .route = "/v1/jobs",
          .run = RunJobs,
          .headings = render::JobHeadings};
}

}  // namespace xpuview::command
