#include "command/status.h"

#include <algorithm>

#include "base/text.h"
#include "command/clusters.h"
#include "command/inquiry.h"
#include "command/questions.h"
#include "render/job_status.h"

namespace xpuview::command {
namespace {

using ledger::ClusterRecord;
using ledger::JobStatus;

// Null unless the own cluster has changes that are not on record yet.
const Warning* LagOf(const History& history) {
  for (const Warning& warning : history.warnings) {
    if (warning.source == kLedgerSource && warning.code == "unavailable") return &warning;
  }
  return nullptr;
}

// Whether FindJob's answer is from other clusters than the own.
bool IsFromOthers(const History& history) {
  return !history.clusters.empty() &&
         std::ranges::count(history.clusters, true, &ClusterRecord::is_own) == 0;
}

Status RunStatus(const Options& options, Context& context) {
  if (options.names.size() != 1 || options.names[0].empty()) {
    return FailAs(ErrorKind::kUsage,
                  "`status` takes one ID: a UID, NAMESPACE/NAME, or a job-id label");
  }
  ASSIGN_OR_RETURN(const render::Style style, StyleOf(options, context));
  if (style.format == render::Format::kCsv) {
    return FailAs(ErrorKind::kUsage, "`status` has no CSV form; `jobs` has");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  ASSIGN_OR_RETURN(const Period period, PeriodOf(options, settings, Now()));
  ASSIGN_OR_RETURN(History history, context.OpenSharedHistory());
  const std::string& id = options.names[0];
  const std::string namespace_name = options.all_namespaces ? "" : options.namespace_name;
  ASSIGN_OR_RETURN(const std::vector<ledger::JobStatus> found,
                   FindJob({id, namespace_name, options.cluster_name, context.Sight(),
                            render::OmissionsOf(style)},
                           history));
  context.SetAsOf(history);
  context.Warn(history.warnings);
  if (found.size() > 1 && !options.model_only) context.SetCandidates(found);
  if (found.size() != 1) return Failure(WhyNoStatus(id, found, history, options.model_only));
  return context.Print(render::RenderStatus(found[0], options.model_only, IsFromOthers(history),
                                            period.zone, style));
}

}  // namespace

Result<std::vector<JobStatus>> FindJob(const StatusQuestion& question, History& history) {
  const auto find = [&](const ledger::Clusters& clusters) {
    return history.ledger->Find(question.id, question.namespace_name, question.sight,
                                question.omissions, clusters);
  };
  ledger::Clusters& clusters = history.clusters;
  const bool is_named = !question.clusters.empty();
  if (is_named) RETURN_IF_ERROR(ChooseClusters(question.clusters, Reach::kSeen, history));
  const bool has_own = history.has_own_cluster && !IsFromOthers(history);
  if (has_own) {
    ASSIGN_OR_RETURN(std::vector<JobStatus> own, find({}));
    if (!own.empty() || !history.sees_other_clusters) return own;
  }
  if (!is_named) RETURN_IF_ERROR(ChooseClusters("", Reach::kSeen, history));
  ledger::Clusters others = clusters;
  std::erase_if(others, [](const ClusterRecord& cluster) { return cluster.is_own; });
  if (others.empty()) return std::vector<JobStatus>();
  ASSIGN_OR_RETURN(std::vector<JobStatus> found, find(others));
  // The own cluster may yet turn out to have a job of that name, which would go first.
  const bool is_by_uid = found.size() == 1 && found[0].owner.uid == question.id;
  if (has_own && LagOf(history) != nullptr && !is_by_uid) found.clear();
  std::erase_if(clusters, [&](const ClusterRecord& cluster) {
    return !found.empty() && std::ranges::count(found, cluster.name, &JobStatus::cluster) == 0;
  });
  WeighClusters(history);
  return found;
}

Error WhyNoStatus(std::string_view id, const std::vector<ledger::JobStatus>& found,
                  const History& history, bool model_only) {
  if (found.empty()) {
    if (const Warning* lag = LagOf(history)) {
      return {ErrorKind::kNotReady, fmt::format("cannot tell whether there is a job '{}': {}",
                                                Excerpt(id), lag->message)};
    }
    return {ErrorKind::kNotFound,
            fmt::format("there is no job '{}' on record{}", Excerpt(id),
                        history.restriction ? "; " + history.restriction->message : "")};
  }
  if (model_only) {
    return {ErrorKind::kAmbiguous, fmt::format("several jobs have the ID '{}'", Excerpt(id))};
  }
  const bool names_clusters = IsFromOthers(history);
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const ledger::JobStatus& job : found) {
    names.push_back(fmt::format("{} {}/{}{}{}", job.owner.kind, job.namespace_name, job.owner.name,
                                job.owner.uid.empty() ? "" : " (" + job.owner.uid + ')',
                                names_clusters ? " of cluster " + job.cluster : ""));
  }
  return {ErrorKind::kAmbiguous,
          fmt::format("'{}' could be {}. Give a UID, or the namespace{}", Excerpt(id),
                      Join(names, ", or "), names_clusters ? " or the cluster" : "")};
}

Command StatusCommand() {
  return {.name = "status",
          .arguments = "ID",
          .summary = "A job's state and times, and the cards that it ran on, also once it is gone",
          .examples =
              "  xpuview status vision/train-0 --endpoint http://127.0.0.1:8750\n"
              "  xpuview status order-17 --model-only -o json  # by its label xpuview/job-id\n",
          .groups = kHistoryGroups | kNamespaceGroup | kStatusGroup | kClustersGroup,
          .route = "/v1/status",
          .run = RunStatus};
}

}  // namespace xpuview::command
