#include "cli/help.h"

#include "cli/terminal.h"
#include "render/table.h"

namespace xpuview::cli {
namespace {

std::string FlagSection(std::string_view title, command::Groups groups) {
  render::Table table(/*colour=*/false, 2);
  for (const Flag* flag : ShownFlags(groups)) {
    const std::string letter = flag->letter != 0 ? fmt::format("-{},", flag->letter) : "";
    table.AddRow({fmt::format("{:3} --{} {}", letter, flag->name, flag->value), flag->help});
  }
  const std::string rows = table.Take();
  return rows.empty() ? rows : fmt::format("\n{}:\n{}", title, rows);
}

std::string Overview() {
  render::Table table(/*colour=*/false, 2);
  for (const Command& command : Commands()) table.AddRow({command.name, command.summary});
  return fmt::format(
      "xpuview shows who holds the GPUs and NPUs of a Kubernetes cluster, and how busy they "
      "are.\n\n"
      "Usage:\n  {0} COMMAND [flags]\n\n"
      "Commands:\n{1}\n"
      "Examples:\n"
      "  {0} summary --demo            # try it without a cluster\n"
      "  {0} free                      # what is free, and what is waiting\n"
      "  {0} pods -A                   # who holds the rest\n"
      "  kubectl get nodes,pods -A -o json | {0} nodes -f -\n\n"
      "`xpuview COMMAND --help` lists a command's flags.\n"
      "The exit status is 0 for an answer, 1 for a failure and 2 for wrong usage.\n",
      Terminal::ProgramName(), table.Take());
}

std::string CommandHelp(const Command& command) {
  std::string help =
      fmt::format("{}.\n\nUsage:\n  {} {} {}{}[flags]\n\nExamples:\n{}", command.summary,
                  Terminal::ProgramName(), command.name, command.arguments,
                  command.arguments.empty() ? "" : " ", Terminal::AsTyped(command.examples, ' '));
  help += FlagSection("Flags", OwnGroups(command));
  for (const SharedFlags& flags : kSharedFlags) {
    help +=
        FlagSection(fmt::format("{}{}", flags.name, flags.remark), command.groups & flags.group);
  }
  return help;
}

Status RunHelp(const Options& options, Context& context) {
  std::vector<std::string> words = options.names;
  return context.Print(HelpOf(TakeCommand(words)));
}

Status RunVersion(const Options& /*options*/, Context& context) {
  return context.Print("xpuview " XPUVIEW_VERSION "\n");
}

}  // namespace

command::Groups OwnGroups(const Command& command) {
  command::Groups groups = command.groups;
  for (const SharedFlags& flags : kSharedFlags) groups &= ~flags.group;
  return groups;
}

std::vector<const Flag*> ShownFlags(command::Groups groups) {
  std::vector<const Flag*> shown;
  for (const Flag& flag : command::Flags()) {
    if ((flag.group & groups) != 0 && !flag.help.empty()) shown.push_back(&flag);
  }
  return shown;
}

std::string HelpOf(const Command* command) {
  return Terminal::AsTyped(command == nullptr ? Overview() : CommandHelp(*command), '`');
}

Command HelpCommand() {
  return {.name = "help",
          .arguments = "[COMMAND]",
          .summary = "Show a command's flags and examples",
          .examples = "  xpuview help top node\n",
          .offer = Offer::kCommands,
          .run = RunHelp};
}

Command VersionCommand() {
  return {.name = "version",
          .summary = "Show the version",
          .examples = "  xpuview version\n",
          .run = RunVersion};
}

}  // namespace xpuview::cli
