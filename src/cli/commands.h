#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/flags.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "render/columns.h"

namespace xpuview::cli {

struct Command {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::string_view arguments;  // As the help shows them. Empty when it takes none.
  std::string_view summary;
  std::string_view examples;
  unsigned groups = kGeneralGroup;
  Offer offer = Offer::kNothing;
  Status (*run)(const Options&, Terminal&) = nullptr;
  std::vector<render::Heading> (*headings)() = nullptr;  // Of a list.
};

// In the order of the help.
const std::vector<Command>& Commands();

// One file each.
Command TopNodeCommand();
Command TopJobCommand();
Command NodesCommand();
Command CardsCommand();
Command FreeCommand();
Command PodsCommand();
Command IdleCommand();
Command SummaryCommand();
Command SourcesCommand();
Command DescribeNodeCommand();
Command SnapshotCommand();
Command CompletionCommand();
Command HelpCommand();
Command VersionCommand();

// Removes a command's words from the front of `words`. Null, leaving them, if they name none.
const Command* TakeCommand(std::vector<std::string>& words);

}  // namespace xpuview::cli
