// Every flag, described once for the parser, the help and completion.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "command/options.h"

namespace xpuview::command {

// A command takes the flags of some of these groups, and a flag may be in several.
using Groups = std::uint64_t;
enum Group : Groups {
  kTopGroup = 1 << 0,
  kPodsGroup = 1 << 1,
  kListGroup = 1 << 2,
  kAnswerGroup = 1 << 3,
  kSourceGroup = 1 << 4,
  kConnectionGroup = 1 << 5,
  kGeneralGroup = 1 << 6,
  kHardwareGroup = 1 << 7,
  kCardsGroup = 1 << 8,
  kSavingGroup = 1 << 9,
  kRefreshGroup = 1 << 10,
  kTopJobGroup = 1 << 11,
  kMetricsGroup = 1 << 12,
  kWindowGroup = 1 << 13,
  kIdleGroup = 1 << 14,
  kSummaryGroup = 1 << 15,
  kByGroup = 1 << 16,
  kNodeGroup = 1 << 17,
  kSpanGroup = 1 << 18,
  kZoneGroup = 1 << 19,
  kJobsGroup = 1 << 20,
  kPagingGroup = 1 << 21,
  kStatusGroup = 1 << 22,
  kLedgerGroup = 1 << 23,
  kServeGroup = 1 << 24,
  kSelectorGroup = 1 << 25,
  kNamespaceGroup = 1 << 26,
  kAgentGroup = 1 << 27,
  kHostGroup = 1 << 28,
  kUnusedGroup = 1 << 29,
  kDeleteGroup = 1 << 30,
  kConsentGroup = Groups{1} << 31,
  kFaultsGroup = Groups{1} << 40,
  kFaultIdGroup = Groups{1} << 41,
  kInGroupGroup = Groups{1} << 42,
  kFitGroup = Groups{1} << 46,  // The command takes a manifest too.
  kWhyGroup = Groups{1} << 47,
  kClustersGroup = Groups{1} << 48,  // --cluster-name is part of the question.
  kContextsGroup = Groups{1} << 49,
  // Only routes take these.
  kOffsetGroup = Groups{1} << 43,
  kMatchGroup = Groups{1} << 44,
  kOmitGroup = Groups{1} << 45,
};
// These say where an answer comes from. The others are part of the question, and go to a server.
inline constexpr Groups kLocalGroups = kSourceGroup | kMetricsGroup | kConnectionGroup |
                                       kGeneralGroup | kLedgerGroup | kServeGroup | kConsentGroup |
                                       kContextsGroup;

// What completion offers for a flag's value or a command's names.
enum class Offer : std::uint8_t {
  kNothing,
  kFiles,
  kFormats,
  kModes,
  kColumns,
  kGroupings,
  kVendors,
  kStates,
  kLevels,
  kContexts,
  kGroups,
  kNodes,
  kPods,
  kShells,
  kCommands
};

// Where a flag's value goes. Nowhere, for one that is accepted and ignored.
using Target = std::variant<std::monostate, bool*, std::string*, std::vector<std::string>*>;

struct Flag {
  const char* name;
  char letter;             // 0 for none.
  std::string_view value;  // Its name in the help. Empty for a switch.
  Groups group;
  std::string_view help;  // Empty to keep it out of the help and completion.
  Target (*target)(Options&);
  Offer offer = Offer::kNothing;
};

std::span<const Flag> Flags();

// By `--name` or `-l`. Null if there is none.
const Flag* FindFlag(std::string_view spelling);

bool IsRepeatable(const Flag& flag);

// `value` is `true` for a switch that was given without one.
Status Store(const Flag& flag, std::string_view value, Options& options);
// As they would be given. None for a flag that was not.
std::vector<std::string> ValuesOf(const Flag& flag, const Options& options);

}  // namespace xpuview::command
