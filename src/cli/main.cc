#include <csignal>
#include <exception>

#include "cli/consent.h"
#include "cli/help.h"
#include "cli/local_context.h"
#include "cli/manifest_file.h"
#include "cli/manual.h"
#include "cli/offers.h"
#include "cli/parse.h"
#include "cli/remote.h"
#include "cli/terminal.h"

namespace xpuview::cli {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitUsage = 2;

Status Run(const Command& command, const Options& options, Context& context) {
  if (command.route.empty() || EndpointOf(options).empty()) return command.run(options, context);
  const bool deletes = (command.groups & command::kConsentGroup) != 0;
  return (deletes ? DeleteWithConsent : RunAtEndpoint)(command, options, context);
}

// `command` is set as soon as it is known.
Status Dispatch(std::vector<std::string> arguments, const Command*& command, int& exit_status) {
  if (!arguments.empty() && arguments.front() == "__complete") {
    return Terminal::Print(Offers({arguments.begin() + 1, arguments.end()}));
  }
  if (arguments == std::vector<std::string>{"__manual"}) return Terminal::Print(ManualPage());
  ASSIGN_OR_RETURN(Invocation call, Parse(std::move(arguments)));
  command = call.command;
  LocalContext context(call.options);
  if (call.options.version) return VersionCommand().run(call.options, context);
  if (call.options.help) return Terminal::Print(HelpOf(command));
  if (command == nullptr) {
    WriteError(HelpOf(nullptr) + '\n');
    return FailAs(ErrorKind::kUsage, "name a command");
  }
  if ((command->groups & command::kFitGroup) != 0) RETURN_IF_ERROR(LoadManifest(call.options));
  Status status = Run(*command, call.options, context);
  exit_status = context.exit_status();
  return status;
}

// kubectl finds us by two links, and `path` tells which was used.
int Main(std::string_view path, std::vector<std::string> arguments) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name == "kubectl_complete-xpuview") {
    return Terminal::Print(OffersForKubectl(arguments)) ? 0 : kExitFailed;
  }
  if (name == "kubectl-xpuview") Terminal::ProgramName() = "kubectl xpuview";

  const Command* command = nullptr;
  int exit_status = 0;
  const Status status = Dispatch(std::move(arguments), command, exit_status);
  if (status || status.error().kind == ErrorKind::kStopped) return exit_status;
  Terminal::Note(status.error().message);
  if (status.error().kind != ErrorKind::kUsage) return kExitFailed;
  Terminal::Note(fmt::format("see `xpuview {}--help`",
                             command != nullptr ? fmt::format("{} ", command->name) : ""));
  return kExitUsage;
}

}  // namespace
}  // namespace xpuview::cli

int main(int count, char** arguments) {
  // A closed socket or pipe is an error to handle, not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return xpuview::cli::Main(arguments[0], {arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    xpuview::cli::WriteError("xpuview: failed: ");
    xpuview::cli::WriteError(error.what());
    xpuview::cli::WriteError("\n");
    return xpuview::cli::kExitFailed;
  }
}
