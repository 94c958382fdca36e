#include "cli/remote.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/display.h"
#include "base/json.h"
#include "base/moment.h"
#include "base/text.h"
#include "cli/endpoint.h"
#include "cli/output_file.h"
#include "command/contexts.h"
#include "command/transcript.h"
#include "net/proxy.h"

namespace xpuview::cli {
namespace {

// By name where that can be told, since an offset is wrong for times across a change of the clocks.
std::string LocalZone() {
  constexpr std::string_view kFolder = "zoneinfo/";
  std::string name = net::ProcessEnvironment("TZ");
  std::array<char, 256> link{};
  if (name.empty() && readlink("/etc/localtime", link.data(), link.size() - 1) > 0) {
    name = link.data();
  }
  if (Contains(name, kFolder)) name.erase(0, name.rfind(kFolder) + kFolder.size());
  if (name.starts_with(':')) name.erase(0, 1);
  if (Contains(name, "/") && Zone::Parse(name)) return name;
  const std::time_t now = Now();
  std::tm fields{};
  localtime_r(&now, &fields);
  const long minutes = std::abs(fields.tm_gmtoff) / 60;
  return fmt::format("{}{:02}:{:02}", fields.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

// What a run here would have taken from its surroundings.
std::string Surroundings(const Command& command, const Options& options, bool colour) {
  std::string query = colour ? fmt::format("&{}=true", command::kColourParameter) : "";
  if ((command.groups & command::kRefreshGroup) != 0) {
    query += fmt::format("&{}={}", command::kLocalZoneParameter, net::PercentEncode(LocalZone()));
  }
  const bool is_of_pods = (command.groups & (command::kPodsGroup | command::kTopJobGroup |
                                             command::kFitGroup | command::kWhyGroup)) != 0;
  if (!is_of_pods || options.all_namespaces || !options.namespace_name.empty()) return query;
  const kube::ConnectionFlags& flags = options.connection;
  if (const auto connection =
          kube::LoadConnection({.kubeconfig = flags.kubeconfig, .context = flags.context})) {
    query += fmt::format("&{}={}", command::kHomeParameter,
                         net::PercentEncode(connection->default_namespace));
  }
  return query;
}

// Our server has done this already, but the terminal should not depend on who answers.
std::string WithoutControls(std::string_view text, bool colour) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() &&
           ((text[plain] >= ' ' && text[plain] < '\x7f') || text[plain] == '\n')) {
      ++plain;
    }
    if (plain == 0 && colour && text.starts_with("\x1b[")) {
      const std::size_t end = text.find_first_not_of("0123456789;", 2);
      if (end != std::string_view::npos && text[end] == 'm') plain = end + 1;
    }
    if (plain > 0) {
      safe += text.substr(0, plain);
      text.remove_prefix(plain);
      continue;
    }
    const std::string_view rest = text;
    TakeCharacter(text);
    safe += Printable(rest.substr(0, rest.size() - text.size()));
  }
  return safe;
}

// The file is ours to write, and the server only prints.
Status SaveFromEndpoint(Endpoint& endpoint, const Command& command, Options options,
                        Context& context) {
  const std::string path = options.names[0];
  options.names.clear();
  std::string what = "it";
  RETURN_IF_ERROR(WriteFile(path, [&](Write write) {
    return endpoint.Run(command, options, "", [&](std::string_view word, std::string_view bytes) {
      if (word == command::frame::kNote) context.Note(bytes);
      if (word == command::frame::kSaved) what = bytes;
      return word == command::frame::kOut ? write(bytes) : Status();
    });
  }));
  context.Note(fmt::format("wrote {} to {}", what, path));
  return {};
}

}  // namespace

std::string EndpointOf(const Options& options) {
  const kube::ConnectionFlags& flags = options.connection;
  const bool names_another = options.demo || !options.files.empty() || !options.database.empty() ||
                             !flags.kubeconfig.empty() || !flags.context.empty() ||
                             !flags.cluster.empty() || !flags.server.empty() ||
                             command::NamesContexts(options);
  return !options.endpoint.empty() || names_another ? options.endpoint
                                                    : net::ProcessEnvironment("XPUVIEW_ENDPOINT");
}

Status RunAtEndpoint(const Command& command, const Options& options, Context& context) {
  constexpr Milliseconds kRetryInterval = 2000;
  ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Of(EndpointOf(options), options));
  if ((command.groups & command::kSavingGroup) != 0 && options.names.size() == 1 &&
      options.names[0] != "-") {
    return SaveFromEndpoint(endpoint, command, options, context);
  }
  const bool colour = context.HasColour();
  const std::string more = Surroundings(command, options, colour);
  Options question = options;
  bool has_begun = false;
  bool is_cut_off = false;
  while (true) {
    Status status =
        endpoint.Run(command, question, more, [&](std::string_view word, std::string_view bytes) {
          has_begun = true;
          if (std::exchange(is_cut_off, false)) context.Note("the answer is current again");
          if (word == command::frame::kNote) context.Note(bytes);
          if (word == command::frame::kExit) {
            context.SetExitStatus(
                static_cast<int>(std::clamp<std::int64_t>(ParseInt(bytes).value_or(1), 1, 125)));
          }
          return word == command::frame::kOut ? context.Print(WithoutControls(bytes, colour))
                                              : Status();
        });
    if (status || !options.follow || !has_begun || status.error().kind != ErrorKind::kNotReady) {
      return status;
    }
    if (!std::exchange(is_cut_off, true)) {
      context.Note(fmt::format("warning: stale: {}. We keep trying, and will then list all again",
                               status.error().message));
    }
    question.no_headers |= Lowercase(options.output) == "csv";
    RETURN_IF_ERROR(context.Pause(kRetryInterval));
  }
}

Result<std::vector<std::string>> NamesAtEndpoint(const Command& command, Options options) {
  options.output = "json";
  options.sort_by.clear();
  options.by.clear();
  options.no_metrics = true;
  ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Of(EndpointOf(options), options));
  std::string text;
  RETURN_IF_ERROR(endpoint.Run(command, options, Surroundings(command, options, /*colour=*/false),
                               [&](std::string_view word, std::string_view bytes) {
                                 if (word == command::frame::kOut) text += bytes;
                                 return Status();
                               }));
  JsonParser parser;
  ASSIGN_OR_RETURN(const Json list, parser.Parse(text));
  std::vector<std::string> names;
  list["items"].ForEachElement(
      [&](Json item) { names.emplace_back(item["name"].StringOrEmpty()); });
  return names;
}

}  // namespace xpuview::cli
