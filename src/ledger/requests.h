// The requests that workers say they have served.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

void RecordRequest(Writing& writing, const PodRow& worker, const RequestFact& fact);
// Sends the ends of the requests that a worker, which has just ended, left unfinished.
void AnnounceAbandoned(Writing& writing, Id worker);

// The namespaces that have a request of that ID.
std::vector<std::string> NamespacesOfRequest(const Scope& scope, std::string_view id);
JobStatus StatusOfRequest(const Scope& scope, std::string_view namespace_name, std::string_view id);

}  // namespace xpuview::ledger
