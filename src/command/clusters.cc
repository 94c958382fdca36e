#include "command/clusters.h"

#include <algorithm>

#include "base/text.h"
#include "command/inquiry.h"

namespace xpuview::command {
namespace {

using ledger::ClusterRecord;

constexpr std::string_view kOthersTake =
    "any others take a login, the right to list the pods of all namespaces, and a server with "
    "server.access.otherClusters";

bool IsNamedBy(const ClusterRecord& cluster, std::string_view name) {
  return name == kAllClusters || (name == kOwnCluster ? cluster.is_own : name == cluster.name);
}

Failure NoSuchCluster(std::string_view name, const ledger::Clusters& seen, const History& history) {
  std::vector<std::string> names;
  for (const ClusterRecord& cluster : seen) names.push_back(cluster.name);
  if (!history.sees_other_clusters) {
    return FailAs(ErrorKind::kForbidden, "you may see only cluster {}; {}", Join(names, ", "),
                  kOthersTake);
  }
  if (name == kOwnCluster) {
    return FailAs(ErrorKind::kAmbiguous,
                  "name one of the clusters in the ledger with --cluster-name, or '*' for all: {}",
                  Join(names, ", "));
  }
  return FailAs(ErrorKind::kNotFound, "there is no cluster '{}' on record. The clusters are: {}",
                Excerpt(name), Join(names, ", "));
}

Warning AwayWarning(const ClusterRecord& cluster) {
  return {"stale-cluster", "ledger", cluster.name,
          cluster.observed_until
              ? fmt::format("no server has watched cluster {} since {}. Jobs that ran then are "
                            "counted as running still, and later ones are not on record",
                            cluster.name, FormatTime(*cluster.observed_until))
              : fmt::format("no server has watched cluster {} yet", cluster.name)};
}

}  // namespace

bool NamesSeveralClusters(std::string_view asked) {
  return Contains(asked, ",") || Trim(asked) == kAllClusters;
}

Status ChooseClusters(std::string_view asked, Reach usual, History& history) {
  ASSIGN_OR_RETURN(ledger::Clusters seen, history.ledger->ListClusters());
  for (ClusterRecord& cluster : seen) {
    cluster.is_own &= history.has_own_cluster;
    cluster.is_away = !cluster.is_own && cluster.observed_until < Now() - kLongestLag;
  }
  std::erase_if(seen, [&](const ClusterRecord& cluster) {
    return !cluster.is_own && !history.sees_other_clusters;
  });
  const auto has = [&](std::string_view name) {
    return std::any_of(seen.begin(), seen.end(),
                       [&](const ClusterRecord& cluster) { return IsNamedBy(cluster, name); });
  };
  std::vector<std::string> names{std::string(asked)};
  if (asked.empty()) {
    names[0] = usual == Reach::kOwn ? kOwnCluster : kAllClusters;
  } else if (!has(asked)) {  // A name may have commas of its own.
    ASSIGN_OR_RETURN(names, ListOf({names[0]}, "--cluster-name"));
  }
  for (const std::string& name : names) {
    if (!has(name)) return NoSuchCluster(name, seen, history);
  }
  const bool wants_all =
      asked.empty() ? usual == Reach::kAll : std::ranges::count(names, kAllClusters) > 0;
  if (wants_all && !history.sees_other_clusters) {
    history.warnings.push_back(
        {"restricted", "access", "",
         fmt::format("this is of only cluster {}; {}", seen.front().name, kOthersTake)});
  }
  std::erase_if(seen, [&](const ClusterRecord& cluster) {
    return std::none_of(names.begin(), names.end(),
                        [&](const std::string& name) { return IsNamedBy(cluster, name); });
  });
  history.clusters = std::move(seen);
  return {};
}

void WeighClusters(History& history, std::optional<Time> until) {
  const ledger::Clusters& clusters = history.clusters;
  if (std::ranges::count(clusters, true, &ClusterRecord::is_own) == 0) {
    // All these are about the own cluster.
    history.warnings.clear();
    history.present.reset();
    history.lacks_pods = false;
    history.stale_since =
        clusters.size() == 1 && clusters[0].is_away ? clusters[0].observed_until : std::nullopt;
  }
  for (const ClusterRecord& cluster : clusters) {
    if (cluster.is_away) {
      if (!until || cluster.observed_until < until) {
        history.warnings.push_back(AwayWarning(cluster));
      }
    } else if (!cluster.is_own && cluster.observed_until) {
      // Its last moments are not on record yet, and would count as unobserved.
      history.as_of = std::min(history.as_of, *cluster.observed_until);
    }
  }
}

}  // namespace xpuview::command
