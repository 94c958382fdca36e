// Which of the clusters that share a ledger an answer is of.
#pragma once

#include <cstdint>
#include <string_view>

#include "command/context.h"

namespace xpuview::command {

// Among the names of --cluster-name.
inline constexpr std::string_view kOwnCluster = ".";
inline constexpr std::string_view kAllClusters = "*";

// What a command is of when no cluster is named.
enum class Reach : std::uint8_t {
  kOwn,
  kSeen,  // All that the asker may see.
  kAll,   // The same, with a warning to one who may see no others.
};

// Whether that value of --cluster-name is a list, or stands for all.
bool NamesSeveralClusters(std::string_view asked);

// Sets `history.clusters`. One who may see no others learns nothing of which there are.
Status ChooseClusters(std::string_view asked, Reach usual, History& history);

// Makes the history's warnings and times those of its clusters. A server that has been away only
// since `until` is no cause for a warning.
void WeighClusters(History& history, std::optional<Time> until = std::nullopt);

}  // namespace xpuview::command
