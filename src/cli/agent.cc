#include "agent/agent.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/end_signals.h"
#include "host/files.h"
#include "net/proxy.h"

namespace xpuview::cli {
namespace {

Result<std::string> ReadFileOfFlag(std::string_view flag, const std::string& path) {
  Result<std::string> text = host::ReadFile(path);
  if (!text) return FailAs(ErrorKind::kUsage, "{}: {}", flag, text.error().message);
  if (Trim(*text).empty()) return FailAs(ErrorKind::kUsage, "{}: {} is empty", flag, path);
  return text;
}

Result<net::Request> RouteToServer(const Options& options) {
  const std::string address =
      options.endpoint.empty() ? net::ProcessEnvironment("XPUVIEW_ENDPOINT") : options.endpoint;
  if (address.empty()) {
    return FailAs(ErrorKind::kUsage, "name the server with --endpoint or $XPUVIEW_ENDPOINT");
  }
  const Result<net::Url> url =
      net::Url::Parse(Contains(address, "://") ? address : "http://" + address);
  if (!url || (url->scheme != "http" && url->scheme != "https")) {
    return FailAs(ErrorKind::kUsage, "--endpoint is a URL such as https://xpuview.example:8750");
  }
  net::Request request{.server = *url};
  request.proxy = net::ProxyFromEnvironment(*url, net::ProcessEnvironment);
  request.tls.server_name = options.connection.tls_server_name;
  request.tls.insecure = options.connection.insecure;
  std::string authority = options.connection.certificate_authority;
  if (authority.empty()) authority = net::ProcessEnvironment("XPUVIEW_CA");
  if (!authority.empty()) {
    ASSIGN_OR_RETURN(request.tls.authority, ReadFileOfFlag("the certificate authority", authority));
  }
  return request;
}

Status ChooseToken(const Options& options, agent::Setup& setup) {
  setup.token = Trim(options.connection.token);
  setup.token_file = options.agent.token_file;
  if (!setup.token_file.empty()) {
    if (!setup.token.empty()) {
      return FailAs(ErrorKind::kUsage, "give either --token or --token-file");
    }
    RETURN_IF_ERROR(ReadFileOfFlag("--token-file", setup.token_file));
    return {};
  }
  if (setup.token.empty()) setup.token = Trim(net::ProcessEnvironment("XPUVIEW_TOKEN"));
  if (!setup.token.empty() || net::ProcessEnvironment("KUBERNETES_SERVICE_HOST").empty()) return {};
  // It also opens the API server, so it goes only where nobody else can read it.
  const net::Url& server = setup.server.server;
  if (net::IsLoopback(server.host) || (server.scheme == "https" && !setup.server.tls.insecure)) {
    setup.token_file = kube::Surroundings().service_account_folder + "/token";
  } else {
    Log(Level::kWarning, "the pod's token is not sent, as the endpoint is not verified HTTPS");
  }
  return {};
}

Result<std::string> NodeOfAgent(const Options& options) {
  if (options.nodes.size() > 1) return FailAs(ErrorKind::kUsage, "an agent has one --node");
  std::string node =
      options.nodes.empty() ? net::ProcessEnvironment("NODE_NAME") : options.nodes[0];
  if (node.empty()) return FailAs(ErrorKind::kUsage, "name this node with --node or $NODE_NAME");
  return node;
}

Status ReadHostFlags(const command::AgentFlags& flags, agent::Setup& setup) {
  setup.host_root = flags.host_root.empty() ? "/" : flags.host_root;
  std::error_code error;
  if (!std::filesystem::is_directory(setup.host_root, error)) {
    return FailAs(ErrorKind::kUsage, "--host-root {} is not a folder", setup.host_root);
  }
  std::string_view socket = flags.cri_socket;
  ConsumePrefix(socket, "unix://");
  if (Contains(socket, "://")) {
    return FailAs(ErrorKind::kUsage, "--cri-socket is a path, or unix:// and a path");
  }
  setup.cri_socket = socket;
  setup.kubelet_folder = flags.kubelet_dir;
  setup.state_folder = flags.state_dir;
  for (const std::string& root : flags.cache_roots) {
    if (root.empty()) return FailAs(ErrorKind::kUsage, "a --cache-root is empty");
    AddUnique(setup.cache_roots, root);
  }
  setup.ignored_pods = flags.ignored_pods;
  setup.uploader_label = flags.uploader_label;
  setup.allows_delete = flags.allow_delete;

  constexpr int kDeepest = 8;
  if (!flags.cache_depth.empty()) {
    const std::int64_t depth = ParseInt(flags.cache_depth).value_or(0);
    if (depth < 1 || depth > kDeepest) {
      return FailAs(ErrorKind::kUsage, "--cache-depth is a number from 1 to {}", kDeepest);
    }
    setup.cache_depth = static_cast<int>(depth);
  }
  if (!flags.interval.empty()) setup.interval = ParseDuration(flags.interval).value_or(0);
  if (setup.interval < 100 || setup.interval > 60'000) {
    return FailAs(ErrorKind::kUsage, "--interval is a time from 100ms to 1m, such as 10s");
  }
  return {};
}

Status ChooseCollectors(const std::string& flag, agent::Setup& setup) {
  const std::string names = flag.empty() ? net::ProcessEnvironment("XPUVIEW_COLLECTORS") : flag;
  if (names.empty()) return {};
  const auto& known = agent::kHostCollectors;
  setup.collectors.clear();
  for (const std::string_view name : Split(names, ',')) {
    const auto* found = std::find(known.begin(), known.end(), Trim(name));
    if (found == known.end()) {
      return FailAs(ErrorKind::kUsage, "{}: '{}' is none of {}",
                    flag.empty() ? "$XPUVIEW_COLLECTORS" : "--collectors", Excerpt(name),
                    fmt::join(known, ", "));
    }
    setup.collectors.push_back(*found);
  }
  return {};
}

Status RunAgent(const Options& options, Context& /*context*/) {
  agent::Setup setup;
  ASSIGN_OR_RETURN(setup.server, RouteToServer(options));
  ASSIGN_OR_RETURN(setup.node, NodeOfAgent(options));
  RETURN_IF_ERROR(ReadHostFlags(options.agent, setup));
  RETURN_IF_ERROR(ChooseCollectors(options.agent.collectors, setup));
  RETURN_IF_ERROR(ChooseToken(options, setup));
  const EndSignals signals;
  RETURN_IF_ERROR(
      agent::Run(std::move(setup), [&](Milliseconds timeout) { return signals.Await(timeout); }));
  // A driver's library may wait, as it is unloaded, for the call that hangs.
  _exit(0);
}

}  // namespace

Command AgentCommand() {
  return {.name = "agent",
          .summary = "Tell a server what only this node knows: its cards, images, data and faults",
          .examples =
              "  xpuview agent --endpoint 127.0.0.1:8750 --node gpu-1\n"
              "  xpuview agent --endpoint https://xpuview.example:8750 --node gpu-1 \\\n"
              "    --host-root /host --cache-root /host/data/cache --allow-delete\n",
          .groups = command::kAgentGroup | command::kHostGroup | command::kNodeGroup |
                    command::kGeneralGroup,
          .run = RunAgent};
}

}  // namespace xpuview::cli
