// The definitions of resource groups, in the settings file or by themselves.
#pragma once

#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "model/group.h"
#include "model/records.h"

namespace xpuview::settings {

inline constexpr std::string_view kGroupsKey = "groups.yaml";

// An error names the entry, its group and the key.
Status ReadGroups(Json list, std::vector<ResourceGroup>& groups);
Status ReadGroupsMapName(Json value, GroupSettings& settings);

// YAML or JSON that has `groups`, and no other setting.
Result<std::vector<ResourceGroup>> ParseGroups(std::string_view text, GroupOrigin origin);
// From its key groups.yaml, or from its only key.
Result<std::vector<ResourceGroup>> GroupsIn(const ConfigMap& map);

}  // namespace xpuview::settings
