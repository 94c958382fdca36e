#pragma once

#include <string>
#include <vector>

#include "command/command.h"

namespace xpuview::cli {

using command::Command;
using command::Context;
using command::Flag;
using command::Offer;
using command::Options;

// In the order of the help.
const std::vector<Command>& Commands();

// Those that no server runs.
Command ServeCommand();
Command BackupCommand();
Command MigrateCommand();
Command AgentCommand();
Command WhoamiCommand();
Command CompletionCommand();
Command HelpCommand();
Command VersionCommand();

// Removes a command's words from the front of `words`. Null, leaving them, if they name none.
const Command* TakeCommand(std::vector<std::string>& words);

}  // namespace xpuview::cli
