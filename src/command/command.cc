#include "command/command.h"

namespace xpuview::command {

const std::vector<Command>& ServedCommands() {
  static const std::vector<Command> kCommands = {
      SummaryCommand(),      TopNodeCommand(), TopJobCommand(),      NodesCommand(),
      CardsCommand(),        FreeCommand(),    FitCommand(),         WhyCommand(),
      PodsCommand(),         IdleCommand(),    GroupsCommand(),      ViolationsCommand(),
      DescribeNodeCommand(), SourcesCommand(), SnapshotCommand(),    StatusCommand(),
      JobsCommand(),         ReportCommand(),  InventoryCommand(),   RetireCommand(),
      FaultsCommand(),       ClearCommand(),   ProcessesCommand(),   ImagesCommand(),
      DataCommand(),         MountsCommand(),  DeleteImageCommand(), DeleteDataCommand(),
      AuditCommand()};
  return kCommands;
}

bool IsParameter(const Flag& flag, const Command& command) {
  if (flag.name == std::string_view("no-metrics")) return (command.groups & kMetricsGroup) != 0;
  // Only `jobs` needs pages on a command line.
  const bool has_rows = command.headings != nullptr || command.name == "describe node";
  Groups groups = (command.groups & ~kLocalGroups) | (has_rows ? kPagingGroup : Groups{0});
  // `top` keeps arena's shapes.
  if (command.headings != nullptr && !command.name.starts_with("top ")) {
    groups |= kMatchGroup | kOmitGroup;
    if ((command.groups & kPagingGroup) == 0) groups |= kOffsetGroup;
  }
  if ((command.groups & kStatusGroup) != 0) groups |= kOmitGroup;
  return (flag.group & groups) != 0 && !flag.help.empty();
}

}  // namespace xpuview::command
