#include "kube/api/kubeconfig.h"

#include <unistd.h>

#include <cerrno>

#include "base/text.h"
#include "kube/api/kubeconfig_files.h"
#include "kube/file/byte_source.h"

namespace xpuview::kube {
namespace {

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0 || errno == EACCES; }

std::vector<std::string> SearchPath(const ConnectionFlags& flags, const Surroundings& around) {
  if (!flags.kubeconfig.empty()) return {flags.kubeconfig};
  const std::string variable = around.environment("KUBECONFIG");
  if (variable.empty()) return {around.environment("HOME") + "/.kube/config"};
  std::vector<std::string> paths;
  for (const std::string_view path : Split(variable, ':')) AddUnique(paths, path);
  return paths;
}

Result<Kubeconfig> LoadFiles(const ConnectionFlags& flags, const Surroundings& around) {
  Kubeconfig merged;
  for (const std::string& path : SearchPath(flags, around)) {
    if (flags.kubeconfig.empty() && !Exists(path)) continue;
    const Result<std::string> text = ReadTextFile(path);
    if (!text) return Fail("kubeconfig {}", text.error().message);
    const std::size_t slash = path.rfind('/');
    Result<Kubeconfig> config =
        ParseKubeconfig(*text, slash == std::string::npos ? "." : path.substr(0, slash));
    if (!config) return Within("kubeconfig " + path, config.error());
    merged.Merge(std::move(*config));
  }
  return merged;
}

template <typename Entry>
std::vector<std::string> Names(const std::map<std::string, Entry>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.push_back(entry.first);
  return names;
}

// An entry that is not `required` and is missing reads as empty, as it does for kubectl.
template <typename Entry>
Result<Entry> Lookup(const std::map<std::string, Entry>& entries, const std::string& name,
                     std::string_view what, bool required) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  if (!required || name.empty()) return Entry{};
  return Fail("the kubeconfig has no {} '{}'. It has: {}", what, name,
              entries.empty() ? "none" : Join(Names(entries), ", "));
}

void Override(std::string& value, const std::string& flag) {
  if (!flag.empty()) value = flag;
}

void ApplyFlags(const ConnectionFlags& flags, ClusterEntry& cluster, UserEntry& user) {
  Override(cluster.server, flags.server);
  if (!flags.server.empty() || !flags.tls_server_name.empty()) {
    cluster.tls_server_name = flags.tls_server_name;
  }
  if (flags.insecure || !flags.certificate_authority.empty()) {
    cluster.insecure = flags.insecure;
    cluster.authority = {.path = flags.certificate_authority};
  }
  cluster.disable_compression |= flags.disable_compression;

  if (!flags.token.empty()) {
    user.token = flags.token;
    user.token_file.clear();
  }
  if (!flags.client_certificate.empty()) user.certificate = {.path = flags.client_certificate};
  if (!flags.client_key.empty()) user.key = {.path = flags.client_key};
  Override(user.impersonation.user, flags.impersonation.user);
  Override(user.impersonation.uid, flags.impersonation.uid);
  if (!flags.impersonation.groups.empty()) user.impersonation.groups = flags.impersonation.groups;
}

Status CheckExec(const ExecPlugin& plugin) {
  const std::string& mode = plugin.interactive_mode;
  const bool is_v1 = plugin.api_version == "client.authentication.k8s.io/v1";
  if (plugin.command.empty()) return Fail("its exec plugin has no command");
  if (!is_v1 && plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    return Fail(
        "its exec plugin has apiVersion '{}'; use client.authentication.k8s.io/v1 or v1beta1",
        plugin.api_version);
  }
  if (mode != "Never" && mode != "IfAvailable" && mode != "Always" && (is_v1 || !mode.empty())) {
    return Fail("its exec plugin needs an interactiveMode of Never, IfAvailable or Always");
  }
  return {};
}

Status Check(const ClusterEntry& cluster, const UserEntry& user) {
  for (const auto& [pem, key] : {std::pair(&cluster.authority, "certificate-authority"),
                                 {&user.certificate, "client-certificate"},
                                 {&user.key, "client-key"}}) {
    if (!pem->path.empty() && !pem->text.empty()) {
      return Fail("it has both {0} and {0}-data; keep one", key);
    }
  }
  if (cluster.insecure && !cluster.authority.empty()) {
    return Fail("it has both a certificate authority and insecure-skip-tls-verify; keep one");
  }
  if (!user.certificate.empty() && user.key.empty()) {
    return Fail("it has a client certificate but no client-key");
  }
  if (!user.token.empty() && !(user.username.empty() && user.password.empty())) {
    return Fail("it has both a token and a username; keep one");
  }
  const Impersonation& as = user.impersonation;
  if (as.user.empty() && !(as.uid.empty() && as.groups.empty() && as.extra.empty())) {
    return Fail("impersonating a group, UID or extra field needs a user too (--as)");
  }
  if (!user.auth_provider.empty() && (user.auth_provider != "oidc" || user.exec)) {
    return Fail("auth-provider '{}' is not supported{}; use an exec plugin alone",
                user.auth_provider, user.exec ? " beside exec" : "");
  }
  return user.exec ? CheckExec(*user.exec) : Status();
}

// Works out the server's URL and the route to it.
Status Route(Connection& connection, const Surroundings& around) {
  const ClusterEntry& cluster = connection.cluster;
  std::string server = cluster.server;
  if (!Contains(server, "://")) {
    const bool tls =
        !cluster.authority.empty() || !connection.user.certificate.empty() || cluster.insecure;
    server.insert(0, tls ? "https://" : "http://");
  }
  const Result<net::Url> url = net::Url::Parse(server);
  if (!url || (url->scheme != "https" && url->scheme != "http")) {
    return Fail("its server '{}' is not a URL such as https://host:6443", cluster.server);
  }
  connection.server = *url;
  if (url->scheme == "http") {
    // Credentials never travel in the clear.
    connection.user = {.impersonation = connection.user.impersonation};
    connection.cluster.authority = {};
  }
  const std::string& proxy = cluster.proxy_url;
  if (!proxy.empty() && !proxy.starts_with("http://") && !proxy.starts_with("https://") &&
      !proxy.starts_with("socks5://")) {
    return Fail("its proxy-url must start with http://, https:// or socks5://");
  }
  connection.proxy = proxy.empty() ? net::ProxyFromEnvironment(*url, around.environment) : proxy;
  return {};
}

// Returns whether this process is in a pod that has a service account.
bool UseServiceAccount(Connection& connection, const Surroundings& around) {
  const std::string& folder = around.service_account_folder;
  const std::string host = around.environment("KUBERNETES_SERVICE_HOST");
  const std::string port = around.environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty() || !Exists(folder + "/token")) return false;
  connection.cluster = {
      .server = fmt::format("https://{}:{}", Contains(host, ":") ? '[' + host + ']' : host, port)};
  if (Exists(folder + "/ca.crt")) connection.cluster.authority.path = folder + "/ca.crt";
  connection.user = {.token_file = folder + "/token"};
  connection.origin = "the pod's service account";
  std::string& name = connection.default_namespace;
  if (name.empty()) name = around.environment("POD_NAMESPACE");
  if (name.empty()) name = Trim(ReadTextFile(folder + "/namespace").value_or(""));
  return true;
}

Failure NoCluster(const Kubeconfig& config, const std::string& context,
                  const std::vector<std::string>& searched) {
  if (!context.empty()) return Fail("context '{}' of the kubeconfig names no server", context);
  if (!config.contexts.empty()) {
    return Fail("the kubeconfig has no current context. Choose one with --context: {}",
                Join(Names(config.contexts), ", "));
  }
  return Fail(
      "no cluster is configured in {}. Name a kubeconfig with --kubeconfig or KUBECONFIG, read "
      "saved objects with -f FILE, or try --demo",
      Join(searched, ", "));
}

Result<Connection> ConnectionIn(const Kubeconfig& config, const ConnectionFlags& flags,
                                const Surroundings& around) {
  const std::string& name = flags.context.empty() ? config.current_context : flags.context;
  ASSIGN_OR_RETURN(ContextEntry context, Lookup(config.contexts, name, "context", true));
  Override(context.cluster, flags.cluster);
  Override(context.user, flags.user);

  Connection connection{
      .default_namespace = context.namespace_name,
      .origin = name.empty() ? "the command line" : fmt::format("context '{}'", name),
      .request_timeout = flags.request_timeout,
      .cluster_name = flags.server.empty() ? context.cluster : ""};
  const bool needs_cluster = flags.server.empty() || !flags.cluster.empty();
  ASSIGN_OR_RETURN(connection.cluster,
                   Lookup(config.clusters, context.cluster, "cluster", needs_cluster));
  ASSIGN_OR_RETURN(connection.user,
                   Lookup(config.users, context.user, "user", !flags.user.empty()));
  if (connection.cluster.server.empty() && flags.server.empty() &&
      !UseServiceAccount(connection, around)) {
    return NoCluster(config, name, SearchPath(flags, around));
  }
  if (connection.default_namespace.empty()) connection.default_namespace = "default";

  ApplyFlags(flags, connection.cluster, connection.user);
  const Status usable = Check(connection.cluster, connection.user).and_then([&] {
    return Route(connection, around);
  });
  if (!usable) return Within("cannot use " + connection.origin, usable.error());
  return connection;
}

}  // namespace

Result<Connection> LoadConnection(const ConnectionFlags& flags, const Surroundings& around) {
  ASSIGN_OR_RETURN(const Kubeconfig config, LoadFiles(flags, around));
  return ConnectionIn(config, flags, around);
}

Result<std::vector<ContextConnection>> LoadConnections(ConnectionFlags flags,
                                                       const std::vector<std::string>& contexts,
                                                       const Surroundings& around) {
  ASSIGN_OR_RETURN(const Kubeconfig config, LoadFiles(flags, around));
  if (config.contexts.empty()) {
    return Fail(
        "no cluster is configured in {}, as it has no contexts. Name a kubeconfig with "
        "--kubeconfig or KUBECONFIG",
        Join(SearchPath(flags, around), ", "));
  }
  std::vector<std::string> names =
      contexts.empty() ? Names(config.contexts) : std::vector<std::string>();
  for (const std::string& given : contexts) {
    for (const std::string_view name : config.contexts.contains(given)
                                           ? std::vector<std::string_view>{given}
                                           : Split(given, ',')) {
      // Which would stand for the current one.
      if (name.empty()) return FailAs(ErrorKind::kUsage, "the name of a context is empty");
      AddUnique(names, name);
    }
  }
  std::vector<ContextConnection> connections;
  for (const std::string& name : names) {
    flags.context = name;
    connections.push_back({name, ConnectionIn(config, flags, around)});
  }
  return connections;
}

Result<std::vector<std::string>> ContextNames(const ConnectionFlags& flags,
                                              const Surroundings& around) {
  ASSIGN_OR_RETURN(const Kubeconfig config, LoadFiles(flags, around));
  return Names(config.contexts);
}

}  // namespace xpuview::kube
