#include <algorithm>

#include "access/token.h"
#include "base/hex.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/end_signals.h"
#include "cli/local_context.h"
#include "cli/usage_options.h"
#include "kube/file/byte_source.h"
#include "net/proxy.h"
#include "server/server.h"
#include "state/live.h"

namespace xpuview::cli {
namespace {

void ApplyFlags(const Options& options, settings::ServerSettings& server) {
  for (const auto& [flag, setting] : {std::pair(&options.listen, &server.listen),
                                      {&options.base_path, &server.base_path},
                                      {&options.database, &server.database},
                                      {&options.cluster_name, &server.cluster},
                                      {&options.certificate_file, &server.certificate_file},
                                      {&options.key_file, &server.key_file}}) {
    if (!flag->empty()) *setting = *flag;
  }
  settings::AccessSettings& access = server.access;
  access.tokens |= options.auth_tokens;
  access.anonymous |= options.anonymous_read;
  access.proxies.insert(access.proxies.end(), options.trusted_proxies.begin(),
                        options.trusted_proxies.end());
}

// Many clusters are named `kubernetes` or `default`, and are reached by one tunnel's address.
Result<std::string> FingerprintOf(const kube::Connection& connection) {
  const kube::Pem& authority = connection.cluster.authority;
  std::string identity = authority.empty() ? connection.server.Authority() : authority.text;
  if (!authority.path.empty()) {
    ASSIGN_OR_RETURN(identity, kube::ReadTextFile(authority.path));
  }
  std::erase_if(identity, [](char c) { return c == '\r' || c == '\n' || c == ' '; });
  return Hex(access::Digest(identity).substr(0, 4));
}

// One for each cluster, so that two are never mixed up.
Result<std::string> UsualLedgerPath(const kube::Connection& connection) {
  std::string folder = net::ProcessEnvironment("XDG_STATE_HOME");
  const std::string home = net::ProcessEnvironment("HOME");
  if (folder.empty() && home.empty()) {
    return FailAs(ErrorKind::kUsage,
                  "there is no $HOME to keep the ledger under, so give --db FILE");
  }
  if (folder.empty()) folder = home + "/.local/state";
  ASSIGN_OR_RETURN(const std::string fingerprint, FingerprintOf(connection));
  const std::string& name = connection.cluster_name;
  return fmt::format("{}/xpuview/{}-{}.db", folder,
                     name.empty() ? "cluster" : net::PercentEncode(name), fingerprint);
}

Status RunServe(const Options& options, Context& /*context*/) {
  if (!options.endpoint.empty()) {
    return FailAs(ErrorKind::kUsage, "`serve` reads a cluster, not an --endpoint");
  }
  if (std::count(options.metrics_files.begin(), options.metrics_files.end(), "-") > 0) {
    return FailAs(ErrorKind::kUsage,
                  "a server reads its --metrics-file again and again, so it cannot be -");
  }
  LocalContext local(options);
  server::Setup setup{.is_demo = options.demo};
  ASSIGN_OR_RETURN(setup.settings, local.Settings());
  settings::ServerSettings& settings = setup.settings.server;
  if (std::string named = NamedLedger(options); !named.empty()) {
    settings.database = std::move(named);
  }
  // Made-up or saved objects must not end the jobs of a real ledger unasked.
  if (options.demo || !options.files.empty()) settings.database.clear();
  ApplyFlags(options, settings);
  ASSIGN_OR_RETURN(const state::UsageOptions usage, UsageOptionsOf(options, setup.settings));
  if (!options.no_metrics) setup.usage = usage;
  state::Needs needs = state::ServingNeeds(setup.settings.catalog);
  // A live cluster's are read when they are asked for, as they would double a node's record.
  needs.images = options.demo || !options.files.empty();
  ASSIGN_OR_RETURN(setup.objects, local.OpenObjects(options, needs));
  setup.api = local.credentials();
  if (setup.api && settings.database.empty()) {
    ASSIGN_OR_RETURN(settings.database, UsualLedgerPath(setup.api->connection()));
  }

  const EndSignals signals;
  ASSIGN_OR_RETURN(const std::unique_ptr<server::Server> server,
                   server::Server::Start(std::move(setup)));
  constexpr Milliseconds kCheckInterval = 100;
  do {
    if (const std::optional<Error> failure = server->Check()) return Failure(*failure);
  } while (!signals.Await(kCheckInterval));
  Log(Level::kInfo, "stopping");
  return {};
}

}  // namespace

Command ServeCommand() {
  return {.name = "serve",
          .summary = "Keep the cluster's state and a ledger of its jobs, and serve them over HTTP",
          .examples =
              "  xpuview serve                     # then: export XPUVIEW_ENDPOINT=127.0.0.1:8750\n"
              "  xpuview serve --demo\n"
              "  xpuview serve --db postgres://xpuview@db/xpuview --cluster-name east\n"
              "  xpuview serve --listen :8750 --auth-tokens --tls-cert tls.crt --tls-key tls.key\n",
          .groups = command::kServeGroup | command::kLedgerGroup | command::kSourceGroup |
                    command::kMetricsGroup | command::kConnectionGroup | command::kGeneralGroup,
          .run = RunServe};
}

}  // namespace xpuview::cli
