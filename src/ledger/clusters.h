// The clusters that share one database.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::ListClusters.
Clusters ClustersOnRecord(const Scope& scope);

// The same transaction, once for each. They refer to `clusters`, which must outlive them.
std::vector<Scope> ScopesOf(const Scope& scope, const Clusters& clusters);

std::string NameOfCluster(const Scope& scope);

// Says whose it is. The end of one that may have gone unseen is a guess.
void SetCluster(const Scope& scope, JobStatus& status);

}  // namespace xpuview::ledger
