#include "render/report.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "command/clusters.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "view/history.h"
#include "view/prices.h"

namespace xpuview::command {
namespace {

Status AddKeys(const Options& options, ledger::ReportQuestion& question,
               render::ReportTerms& terms) {
  // In the order of ReportKey::By.
  constexpr std::array<std::string_view, 7> kNames = {"namespace", "job",   "queue",  "model",
                                                      "node",      "group", "cluster"};
  constexpr std::array<std::string_view, 7> kTitles = {"NAMESPACE", "JOB",   "QUEUE",  "MODEL",
                                                       "NODE",      "GROUP", "CLUSTER"};
  constexpr std::size_t kMostKeys = 8;
  ASSIGN_OR_RETURN(std::vector<std::string> given, ListOf(options.by, "--by"));
  if (given.empty()) given.emplace_back("namespace");
  if (given.size() > kMostKeys) {
    return FailAs(ErrorKind::kUsage, "--by takes {} keys at most", kMostKeys);
  }
  for (const std::string& word : given) {
    const std::string lower = Lowercase(word);
    const auto by = std::find(kNames.begin(), kNames.end(), lower) - kNames.begin();
    const bool is_label = by == std::ssize(kNames);
    const std::string label = lower.starts_with("label:") ? word.substr(word.find(':') + 1) : "";
    if (is_label && label.empty()) {
      return FailAs(
          ErrorKind::kUsage,
          "--by is namespace, job, queue, model, node, group, cluster or label:KEY, not '{}'",
          Excerpt(word));
    }
    const std::string name = is_label ? "label:" + label : lower;
    if (std::count(terms.by.begin(), terms.by.end(), name) > 0) continue;
    question.keys.push_back({static_cast<ledger::ReportKey::By>(by), label});
    terms.by.push_back(name);
    terms.titles.push_back(is_label ? name : std::string(kTitles[by]));
  }
  return {};
}

bool IsByCluster(const ledger::ReportQuestion& question) {
  return std::ranges::count(question.keys, ledger::ReportKey::By::kCluster,
                            &ledger::ReportKey::by) > 0;
}

// A model or a label means the same everywhere. Other names are each cluster's own.
void KeepClustersApart(ledger::ReportQuestion& question, render::ReportTerms& terms) {
  using By = ledger::ReportKey::By;
  const auto is_common = [](const ledger::ReportKey& key) {
    return key.by == By::kModel || key.by == By::kLabel;
  };
  if (IsByCluster(question) || std::all_of(question.keys.begin(), question.keys.end(), is_common)) {
    return;
  }
  question.keys.insert(question.keys.begin(), {By::kCluster});
  terms.by.insert(terms.by.begin(), "cluster");
  terms.titles.insert(terms.titles.begin(), "CLUSTER");
}

void WarnOfGaps(const ledger::Report& report, const render::ReportTerms& terms, History& history) {
  std::vector<Warning>& warnings = history.warnings;
  const auto warn = [&](std::string code, std::string message) {
    warnings.push_back({std::move(code), "ledger", "", std::move(message)});
  };
  const auto hours = [](double value) { return FormatDecimal(value, 2); };
  const ledger::ReportRow& total = report.total;
  if (report.kept_since) {
    warn("partial",
         "the ledger has dropped jobs that ended before " + terms.zone.Format(*report.kept_since));
  }
  for (const std::string& node : report.unknown_nodes) {
    warn("not-found", fmt::format("there is no node {} on record", Excerpt(node)));
  }
  const bool is_of_own = history.clusters.size() == 1 && history.clusters[0].is_own;
  for (const auto& [cluster, unobserved] : report.unobserved_hours) {
    if (unobserved <= kShareNoise) continue;
    warnings.push_back(
        {"unobserved", "ledger", is_of_own ? "" : cluster,
         fmt::format(
             "{} card-hours{} passed unobserved, and pods that came and went then are not counted",
             hours(unobserved), is_of_own ? "" : " of cluster " + cluster)});
  }
  if (const ledger::Ungrouped& unknown = terms.ungrouped;
      unknown.HasHoldings() || unknown.capacity_hours > 0) {
    warn("partial",
         fmt::format("a node's group is not on record for {}{} card-hours held and {} of capacity, "
                     "which {}",
                     unknown.uncounted_pod_hours > 0 ? "at least " : "", hours(unknown.card_hours),
                     hours(unknown.capacity_hours),
                     terms.is_of_some_groups ? "this leaves out" : "may be any group's"));
  }
  // A node that joins is seen a moment after it is made.
  constexpr double kFewestHours = 0.01;
  if (report.presumed_hours >= kFewestHours) {
    warn("presumed-group",
         fmt::format("{} card-hours are from before their node was first seen, and count for the "
                     "group that it was in then",
                     hours(report.presumed_hours)));
  }
  if (total.uncounted_pod_hours > 0) {
    warn("uncounted", fmt::format("for {} hours, pods held a number of cards that is unknown",
                                  hours(total.uncounted_pod_hours)));
  }
  if (terms.has_prices && total.unpriced_hours > kShareNoise) {
    warn("no-price", fmt::format("{} card-hours have no price; `--by model` shows which",
                                 hours(total.unpriced_hours)));
  }
}

std::vector<render::Heading> ReportHeadings() {
  static const render::ReportTerms kUsual{.by = {"namespace"}, .titles = {"NAMESPACE"}};
  return render::ReportSheet({}, kUsual).headings;
}

Status RunReport(const Options& options, Context& context) {
  constexpr Time kUsualSpan = 30 * Time{86'400};
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  const Time now = Now();
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, now));
  ledger::ReportQuestion question{.until = period.until.value_or(now), .sight = context.Sight()};
  question.since =
      period.since.value_or(std::max(kEarliestTime, std::min(question.until, now) - kUsualSpan));
  if (question.since >= now) {
    return FailAs(ErrorKind::kUsage, "--since, {}, is not in the past",
                  period.zone.Format(question.since));
  }
  render::ReportTerms terms{.since = question.since,
                            .zone = period.zone,
                            .has_prices = !settings.prices.empty(),
                            .currency = settings.currency};
  RETURN_IF_ERROR(AddKeys(options, question, terms));
  if (NamesSeveralClusters(options.cluster_name)) KeepClustersApart(question, terms);
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::ReportSheet({}, terms).headings));
  if (!options.all_namespaces) AddUnique(question.namespaces, options.namespace_name);
  for (const std::string& name : question.namespaces) {
    RETURN_IF_ERROR(RequireSight(name, context.Sight()));
  }
  ASSIGN_OR_RETURN(question.nodes, ListOf(options.nodes, "--node"));
  ASSIGN_OR_RETURN(question.groups, ListOf(options.groups, "--group"));
  terms.is_of_some_groups = !question.groups.empty();
  ASSIGN_OR_RETURN(view::HardwareFilter hardware, HardwareOf(options));
  question.model = view::TestOf(std::move(hardware));
  question.rates = [&](std::string_view /*vendor*/, std::string_view model) {
    return view::RatesOf(model, settings.prices);
  };

  ASSIGN_OR_RETURN(History history, context.OpenSharedHistory());
  RETURN_IF_ERROR(ChooseClusters(options.cluster_name,
                                 IsByCluster(question) ? Reach::kAll : Reach::kOwn, history));
  WeighClusters(history, period.until);
  context.SetAsOf(history);
  question.clusters = history.clusters;
  question.until = std::max(question.since, std::min(question.until, history.as_of));
  question.most_rows = history.most_report_rows;
  if (question.CountsGroups()) RETURN_IF_ERROR(CheckGroups(question.groups, history, context));
  ASSIGN_OR_RETURN(ledger::Report report, history.ledger->MakeReport(question));
  terms.ungrouped = report.ungrouped.value_or(ledger::Ungrouped());
  terms.lacks_pods = history.lacks_pods;
  render::Sheet sheet = render::ReportSheet(report.rows, terms);
  RETURN_IF_ERROR(Arrange(report.rows, sheet, order, style, context));
  if (history.restriction && question.namespaces.empty()) {
    history.warnings.push_back(*history.restriction);
  }
  WarnOfGaps(report, terms, history);
  if (!render::IsDocument(style.format)) context.Warn(history.warnings);
  return context.Print(render::RenderReport(report, terms, history.warnings, style, history.as_of));
}

}  // namespace

Command ReportCommand() {
  return {.name = "report",
          .summary = "Card-hours held and busy, and their cost, from the ledger",
          .examples =
              "  xpuview report                    # by namespace, for the last 30 days\n"
              "  xpuview report --by label:team,model --since 7d\n"
              "  xpuview report --by cluster       # of all that share the ledger\n"
              "  xpuview report --since 2026-03-01 --until 2026-04-01 --tz Europe/Berlin -o csv\n",
          .groups = kHistoryGroups | kNamespaceGroup | kListGroup | kHardwareGroup | kNodeGroup |
                    kSpanGroup | kByGroup | kInGroupGroup | kClustersGroup,
          .route = "/v1/report",
          .run = RunReport,
          .headings = ReportHeadings};
}

}  // namespace xpuview::command
