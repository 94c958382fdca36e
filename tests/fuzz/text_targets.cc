#include "base/quantity.h"
#include "base/text.h"
#include "cli/parse.h"
#include "fuzz/targets.h"
#include "kube/api/exec_plugin.h"
#include "kube/api/kubeconfig_files.h"
#include "model/selector.h"
#include "render/pod_columns.h"
#include "render/sort.h"

namespace xpuview::fuzz {
namespace {

void FuzzKubeconfig(std::string_view input) {
  const Result<kube::Kubeconfig> config = kube::ParseKubeconfig(input, "/folder");
  if (!config) return;
  for (const auto& [name, user] : config->users) {
    Require(user.token_file.empty() || user.token_file.starts_with('/'), "paths are made absolute");
  }
}

void FuzzExecCredential(std::string_view input) {
  const auto credential = kube::ParseExecCredential(input, "client.authentication.k8s.io/v1");
  Require(!credential || !credential->token.empty() || !credential->key.empty(),
          "a credential has a secret");
}

void FuzzScalars(std::string_view input) {
  if (const std::optional<Quantity> amount = Quantity::Parse(input)) {
    Require(Quantity::Parse(amount->ToString()) == amount, "a quantity reads back as itself");
  }
  if (const std::optional<Time> time = ParseTime(input);
      time >= kEarliestTime && time <= kLatestTime) {
    Require(ParseTime(FormatTime(time.value_or(0))) == time, "a time reads back as itself");
  }
  Require(ParseDuration(input).value_or(0) >= 0, "a duration is not negative");
}

void FuzzSelector(std::string_view input) {
  const Result<Selector> selector = Selector::Parse(input);
  if (!selector || selector->empty()) return;
  const StringMap labels({{"a", "1"}, {"b", ""}});
  const Result<Selector> twice = Selector::Parse(fmt::format("{0},{0}", input));
  Require(twice && twice->Matches(labels) == selector->Matches(labels),
          "saying it twice changes nothing");
}

// A URL, and then NO_PROXY on the next line.
void FuzzUrl(std::string_view input) {
  const std::vector<std::string_view> lines = Split(input, '\n');
  const Result<net::Url> url = net::Url::Parse(std::string(lines.front()));
  if (!url) return;
  const std::string proxy = net::ProxyFromEnvironment(*url, [&](std::string_view name) {
    return std::string(name == "NO_PROXY" ? lines.back() : "proxy.test");
  });
  Require(proxy.empty() || proxy == "http://proxy.test", "the proxy is the one that is set");
}

// Only parses: nothing is run.
void FuzzCommandLine(std::string_view input) {
  const std::vector<std::string_view> words = Split(input, ' ');
  const Status status =
      cli::Parse({words.begin(), words.end()}).and_then([](const cli::Invocation& call) -> Status {
        RETURN_IF_ERROR(
            render::Order::Parse(call.options.sort_by, HeadingsOf(render::PodColumns())));
        return {};
      });
  Require(status || status.error().kind == ErrorKind::kUsage, "a bad command line is wrong usage");
}

}  // namespace

Targets TextTargets() {
  return {{"kubeconfig", FuzzKubeconfig},
          {"exec-credential", FuzzExecCredential},
          {"scalars", FuzzScalars},
          {"selector", FuzzSelector},
          {"url", FuzzUrl},
          {"command-line", FuzzCommandLine}};
}

}  // namespace xpuview::fuzz
