#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "net/proxy.h"
#include "net/url.h"

namespace xpuview::kube {

// A certificate or key, as a file or as the PEM text of a `*-data` field.
struct Pem {
  std::string path;
  std::string text;
  bool empty() const { return path.empty() && text.empty(); }
};

struct ClusterEntry {
  std::string server;
  Pem authority;
  bool insecure = false;
  std::string tls_server_name;
  std::string proxy_url;
  bool disable_compression = false;
  std::string exec_extension;  // JSON that a credential plugin may ask for.
};

struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, std::string>> environment;
  std::string interactive_mode;
  std::string install_hint;
  bool provide_cluster_info = false;
};

struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::vector<std::pair<std::string, std::string>> extra;
};

struct UserEntry {
  std::string token;
  std::string token_file;
  std::string username;
  std::string password;
  Pem certificate;
  Pem key;
  std::optional<ExecPlugin> exec;
  std::string auth_provider;
  std::string id_token;  // The one that kubectl's oidc provider last stored.
  Impersonation impersonation;
};

// kubectl's connection flags. Empty ones leave the kubeconfig's values alone.
struct ConnectionFlags {
  std::string kubeconfig;
  std::string context;
  std::string cluster;
  std::string user;
  std::string server;
  std::string token;
  std::string certificate_authority;
  std::string client_certificate;
  std::string client_key;
  std::string tls_server_name;
  bool insecure = false;
  bool disable_compression = false;
  Impersonation impersonation;
  Milliseconds request_timeout = 0;
};

// All that is needed to call one API server.
struct Connection {
  net::Url server;
  ClusterEntry cluster;
  UserEntry user;
  std::string proxy;  // From the kubeconfig or the environment.
  std::string default_namespace;
  std::string origin;  // For messages: "context 'prod'".
  Milliseconds request_timeout = 0;
  std::string cluster_name;  // In the kubeconfig. Empty if the server was named some other way.
};

// What the process finds around it.
struct Surroundings {
  net::Environment environment = net::ProcessEnvironment;
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// Merges and checks kubeconfigs by kubectl's rules, and falls back on the pod's service account.
Result<Connection> LoadConnection(const ConnectionFlags& flags, const Surroundings& around = {});

struct ContextConnection {
  std::string context;
  Result<Connection> connection;
};
// For each of those contexts, once, or for all if there are none. A value that is no context's name
// is several between commas. It fails only if the kubeconfig does.
Result<std::vector<ContextConnection>> LoadConnections(ConnectionFlags flags,
                                                       const std::vector<std::string>& contexts,
                                                       const Surroundings& around = {});

Result<std::vector<std::string>> ContextNames(const ConnectionFlags& flags,
                                              const Surroundings& around = {});

}  // namespace xpuview::kube
