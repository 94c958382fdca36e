#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "command/context.h"
#include "command/flags.h"
#include "command/options.h"
#include "render/columns.h"

namespace xpuview::command {

struct Command {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::string_view arguments;  // As the help shows them. Empty when it takes none.
  std::string_view summary;
  std::string_view examples;
  Groups groups = kGeneralGroup;
  Offer offer = Offer::kNothing;
  std::string_view route;  // At which a server runs it. Empty for one that only runs here.
  // Groups that say nothing there, or what only a terminal needs. They are no part of the API.
  Groups unpublished = 0;
  bool writes = false;  // So that route takes a POST.
  Status (*run)(const Options&, Context&) = nullptr;
  std::vector<render::Heading> (*headings)() = nullptr;  // Of a list.
};

// Those that have a route, in the order of the help.
const std::vector<Command>& ServedCommands();

// Whether the flag is a parameter of the command's route.
bool IsParameter(const Flag& flag, const Command& command);

// One file each.
Command TopNodeCommand();
Command TopJobCommand();
Command NodesCommand();
Command CardsCommand();
Command FreeCommand();
Command FitCommand();
Command WhyCommand();
Command GroupsCommand();
Command ViolationsCommand();
Command PodsCommand();
Command IdleCommand();
Command SummaryCommand();
Command SourcesCommand();
Command DescribeNodeCommand();
Command SnapshotCommand();
Command StatusCommand();
Command JobsCommand();
Command ReportCommand();
Command InventoryCommand();
Command RetireCommand();
Command FaultsCommand();
Command ClearCommand();
Command ProcessesCommand();
Command ImagesCommand();
Command DataCommand();
Command MountsCommand();
Command DeleteImageCommand();
Command DeleteDataCommand();
Command AuditCommand();

}  // namespace xpuview::command
