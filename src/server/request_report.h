// The body of POST /v1/requests.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "ledger/facts.h"

namespace xpuview::server {

struct RequestReport {
  std::string worker;  // namespace/pod, if it says.
  std::vector<ledger::RequestFact> requests;
};

// Errors are kUsage, and name the entry. A time that an entry leaves out is taken to be `now`.
Result<RequestReport> ParseRequestReport(std::string_view body, Milliseconds now);

}  // namespace xpuview::server
