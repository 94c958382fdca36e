#include "ledger/clusters.h"

#include "ledger/store.h"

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

Result<std::vector<std::string>> ClusterNamesAt(const std::string& path) {
  ASSIGN_OR_RETURN(const auto store, Store::Open(path, /*read_only=*/true));
  std::vector<std::string> names;
  RETURN_IF_ERROR(store->Read([&](sql::Connection& db) {
    for (ClusterRecord& record : ClustersOnRecord({db})) names.push_back(std::move(record.name));
  }));
  return names;
}

}  // namespace xpuview::ledger
