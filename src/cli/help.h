#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"

namespace xpuview::cli {

// Flags that many commands take, and that are listed apart from a command's own.
struct SharedFlags {
  command::Groups group;
  std::string_view name;
  std::string_view remark;  // Follows the name in a heading.
};
inline constexpr auto kSharedFlags = std::to_array<SharedFlags>({
    {command::kSourceGroup, "Source", " (by default, the kubeconfig's cluster)"},
    {command::kMetricsGroup, "Metrics",
     " (by default, those of the settings, of arena or of the cluster)"},
    {command::kConnectionGroup, "Connection", ", as for kubectl"},
});

// The command's groups of flags, less the shared ones.
command::Groups OwnGroups(const Command& command);

// The flags of those groups that users are told of.
std::vector<const Flag*> ShownFlags(command::Groups groups);

// The help of one command, or of the whole tool for null.
std::string HelpOf(const Command* command);

}  // namespace xpuview::cli
