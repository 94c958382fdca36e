#include "cli/commands.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview::cli {

const std::vector<Command>& Commands() {
  static const std::vector<Command> kCommands = [] {
    std::vector<Command> all = command::ServedCommands();
    all.insert(all.end(), {ServeCommand(), BackupCommand(), MigrateCommand()});
#ifdef XPUVIEW_HAS_AGENT
    all.insert(all.end(), {AgentCommand(), WhoamiCommand()});
#endif
    all.insert(all.end(), {CompletionCommand(), HelpCommand(), VersionCommand()});
    return all;
  }();
  return kCommands;
}

const Command* TakeCommand(std::vector<std::string>& words) {
  // kubectl's `describe node/gpu-1`.
  if (words.size() > 1 && words[0] == "describe" && Contains(words[1], "/")) {
    words.insert(words.begin() + 1, words[1].substr(0, words[1].find('/')));
  }
  const auto take = [&](std::string_view name) {
    const std::vector<std::string_view> parts = Split(name, ' ');
    const auto [part, word] = std::mismatch(parts.begin(), parts.end(), words.begin(), words.end());
    if (part == parts.end()) words.erase(words.begin(), word);
    return part == parts.end();
  };
  for (const Command& command : Commands()) {
    if (take(command.name) || std::any_of(command.aliases.begin(), command.aliases.end(), take)) {
      return &command;
    }
  }
  return nullptr;
}

}  // namespace xpuview::cli
