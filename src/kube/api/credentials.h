#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "kube/api/exec_plugin.h"
#include "kube/api/kubeconfig.h"
#include "net/http.h"

namespace xpuview::kube {

// Who we are to the API server at one moment.
struct Identity {
  net::TlsOptions tls;
  std::string authorization;  // The header's value; may be empty.
  int plugin_run = 0;         // Which run of the exec plugin it comes from; 0 for none.
};

// Keeps credentials current: files are read for each request, so that rotation is followed, and a
// plugin is run again when its answer expires or is refused. Thread-safe.
class Credentials {
 public:
  explicit Credentials(Connection connection) : connection_(std::move(connection)) {}

  const Connection& connection() const { return connection_; }

  Result<Identity> Current();
  // The server has refused `identity`. Returns whether Current() may now give another.
  bool Discard(const Identity& identity);

 private:
  Result<std::string> Authorization();

  const Connection connection_;
  std::mutex mutex_;  // Guards the rest, and keeps two threads from starting two logins.
  std::string last_file_token_;
  std::optional<ExecCredential> from_plugin_;
  int plugin_runs_ = 0;
};

}  // namespace xpuview::kube
