#include "ledger/clusters.h"

#include <algorithm>

namespace xpuview::ledger {

Clusters ClustersOnRecord(const Scope& scope) {
  Clusters clusters;
  sql::Rows rows = scope.db.Query(
      "SELECT id, name, (SELECT MAX(until) FROM observed WHERE cluster = clusters.id) "
      "FROM clusters");
  for (ClusterRecord record; rows.Next(record.id, record.name, record.observed_until);) {
    record.is_own = record.id == scope.cluster;
    clusters.push_back(record);
  }
  // Here, as databases differ in their order of text.
  std::sort(clusters.begin(), clusters.end(),
            [](const ClusterRecord& a, const ClusterRecord& b) { return a.name < b.name; });
  return clusters;
}

std::vector<Scope> ScopesOf(const Scope& scope, const Clusters& clusters) {
  std::vector<Scope> scopes;
  if (clusters.empty()) scopes.push_back(scope);
  for (const ClusterRecord& record : clusters) {
    Scope& added = scopes.emplace_back(scope);
    added.cluster = record.id;
    added.record = &record;
  }
  return scopes;
}

std::string NameOfCluster(const Scope& scope) {
  if (scope.record != nullptr) return scope.record->name;
  std::string name;
  scope.db.Query("SELECT name FROM clusters WHERE id = $1", scope.cluster).Next(name);
  return name;
}

void SetCluster(const Scope& scope, JobStatus& status) {
  status.cluster = NameOfCluster(scope);
  status.is_estimate |= scope.record != nullptr && scope.record->is_away && !IsFinal(status.state);
}

}  // namespace xpuview::ledger
