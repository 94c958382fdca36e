// Puts a failed request into words that say what to do about it.
#pragma once

#include <string_view>

#include "kube/api/kubeconfig.h"
#include "kube/api/query.h"
#include "net/http.h"

namespace xpuview::kube {

// `verb` is "list" or "watch".
struct Attempt {
  const Connection& connection;
  const Query& query;
  std::string_view verb;
};

Failure Explain(const Attempt& attempt, const net::TransportError& error);
// `body` may be a Status in protobuf or JSON, or any text.
Failure Explain(const Attempt& attempt, const net::Response& response, std::string_view body);

}  // namespace xpuview::kube
