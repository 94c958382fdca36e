// What a node is for and how it is set up, and why any of its facts is unknown.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "view/nodes.h"

namespace xpuview::view {

// Its label's, or else its group's.
std::optional<GroupPurpose> PurposeOf(const NodeRow& node);

// idle, partial, full or unavailable. Empty where it is unknown.
std::string_view ComputeStatusOf(const NodeRow& node);

// In whole units: cores or bytes.
std::optional<double> AllocatableOf(const NodeRow& node, std::string_view resource);

// The roots of its data cache. Empty if it has none.
std::optional<std::vector<std::string>> CacheRootsOf(const NodeRow& node);

// Each is a state as `sources` has them, or empty where it is unknown.
std::string_view DevicePluginStateOf(const NodeRow& node);
std::string_view AgentStateOf(const NodeRow& node);
std::string_view MetricsStateOf(const NodeRow& node);

// The JSON path of each fact that is unknown, and a word for the reason.
std::vector<std::pair<std::string_view, std::string_view>> UnknownFactsOf(const NodeRow& node);

}  // namespace xpuview::view
