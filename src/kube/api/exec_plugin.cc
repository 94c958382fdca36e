#include "kube/api/exec_plugin.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>

#include "base/json_syntax.h"
#include "base/text.h"
#include "kube/api/kubeconfig_files.h"
#include "kube/file/file_reader.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it.

namespace xpuview::kube {
namespace {

constexpr std::size_t kMaxOutputBytes = std::size_t{1} << 20;

std::string Quoted(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, text);
  return quoted;
}

std::string ExecInfo(const ExecPlugin& plugin, const ClusterEntry& cluster,
                     std::string_view authority, bool interactive) {
  std::string spec = fmt::format(R"("interactive":{})", interactive);
  if (plugin.provide_cluster_info) {
    spec += R"(,"cluster":{"server":)" + Quoted(cluster.server);
    const auto add = [&](bool present, std::string_view key, const std::string& json) {
      if (present) spec += fmt::format(R"(,"{}":{})", key, json);
    };
    add(!cluster.tls_server_name.empty(), "tls-server-name", Quoted(cluster.tls_server_name));
    add(cluster.insecure, "insecure-skip-tls-verify", "true");
    add(!authority.empty(), "certificate-authority-data", Quoted(EncodeBase64(authority)));
    add(!cluster.proxy_url.empty(), "proxy-url", Quoted(cluster.proxy_url));
    add(cluster.disable_compression, "disable-compression", "true");
    add(true, "config", cluster.exec_extension.empty() ? "null" : cluster.exec_extension);
    spec += '}';
  }
  return fmt::format(R"({{"kind":"ExecCredential","apiVersion":{},"spec":{{{}}}}})",
                     Quoted(plugin.api_version), spec);
}

std::vector<std::string> PluginEnvironment(const ExecPlugin& plugin, std::string info) {
  std::map<std::string, std::string> set;
  for (const auto& [name, value] : plugin.environment) set[name] = value;
  set["KUBERNETES_EXEC_INFO"] = std::move(info);
  std::vector<std::string> variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string variable = *inherited;
    if (!set.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : set) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno value, or 0.
int Spawn(pid_t& child, std::vector<std::string> arguments, std::vector<std::string> environment,
          int output, bool interactive) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!interactive) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // We ignore SIGPIPE, and a child would inherit that.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  sigset_t unblocked;  // A server's threads block the signals that end it.
  sigemptyset(&unblocked);
  posix_spawnattr_setsigmask(&attributes, &unblocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, &attributes,
                                 Pointers(arguments).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

Result<std::string> Run(const ExecPlugin& plugin, std::string info, bool interactive) {
  // The plugins of several contexts take turns at the terminal, and inherit no other's pipe.
  static std::mutex terminal;
  static std::mutex pipes;
  const auto turn = interactive ? std::unique_lock(terminal) : std::unique_lock<std::mutex>();
  std::unique_lock starting(pipes);
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return Fail("cannot be started: {}", std::strerror(errno));
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  std::vector<std::string> arguments = plugin.arguments;
  arguments.insert(arguments.begin(), plugin.command);
  pid_t child = 0;
  const int error = Spawn(child, std::move(arguments), PluginEnvironment(plugin, std::move(info)),
                          ends[1], interactive);
  close(ends[1]);
  starting.unlock();

  std::string output;
  std::array<char, 4096> buffer{};
  while (error == 0 && output.size() <= kMaxOutputBytes) {
    const ssize_t size = read(ends[0], buffer.data(), buffer.size());
    if (size > 0) output.append(buffer.data(), size);
    if (size == 0 || (size < 0 && errno != EINTR)) break;
  }
  close(ends[0]);
  if (error == ENOENT) {
    const std::string_view hint = Trim(plugin.install_hint);
    return Fail("is not installed. {}", hint.empty() ? "Install it, or add it to PATH" : hint);
  }
  if (error != 0) return Fail("cannot be started: {}", std::strerror(error));

  const bool too_long = output.size() > kMaxOutputBytes;
  if (too_long) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (too_long) return Fail("printed more than the limit of {} MiB", kMaxOutputBytes >> 20);
  if (WIFSIGNALED(status)) return Fail("was ended by signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) {
    return Fail("exited with status {}. Run it by hand, or log in again", WEXITSTATUS(status));
  }
  return output;
}

// Plugins may print YAML as well as JSON.
class CredentialReader final : public DocumentHandler {
 public:
  Status Document(Json document) override {
    const Json status = document["status"];
    api_version = document["apiVersion"].StringOrEmpty();
    credential = {std::string(status["token"].StringOrEmpty()),
                  std::string(status["clientCertificateData"].StringOrEmpty()),
                  std::string(status["clientKeyData"].StringOrEmpty()),
                  ParseTime(status["expirationTimestamp"].StringOrEmpty())};
    return {};
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json /*item*/) override { return {}; }
  Status EndList(bool /*closed*/) override { return {}; }

  std::string api_version;
  ExecCredential credential;
};

}  // namespace

Result<ExecCredential> ParseExecCredential(std::string_view output, std::string_view api_version) {
  CredentialReader reader;
  if (!ReadDocuments(OpenMemory(output), reader) || reader.api_version.empty()) {
    return Fail("did not print an ExecCredential. Run it by hand to see what it prints");
  }
  if (reader.api_version != api_version) {
    return Fail("answered in {}, but the kubeconfig asks for {}; make them agree",
                Excerpt(reader.api_version), api_version);
  }
  const ExecCredential& credential = reader.credential;
  if (credential.certificate.empty() != credential.key.empty() ||
      (credential.token.empty() && credential.key.empty())) {
    return Fail("gave neither a token nor a certificate with its key");
  }
  return credential;
}

Result<ExecCredential> RunExecPlugin(const ExecPlugin& plugin, const ClusterEntry& cluster,
                                     std::string_view authority) {
  const auto run = [&]() -> Result<ExecCredential> {
    const bool interactive = plugin.interactive_mode != "Never" && isatty(STDIN_FILENO) != 0;
    if (plugin.interactive_mode == "Always" && !interactive) {
      return Fail("needs a terminal (interactiveMode: Always), and standard input is not one");
    }
    ASSIGN_OR_RETURN(const std::string output,
                     Run(plugin, ExecInfo(plugin, cluster, authority, interactive), interactive));
    return ParseExecCredential(output, plugin.api_version);
  };
  Result<ExecCredential> credential = run();
  if (credential) return credential;
  return Fail("the credential plugin '{}' {}", plugin.command, credential.error().message);
}

}  // namespace xpuview::kube
