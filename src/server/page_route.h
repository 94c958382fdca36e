// The console's page and its files, which need no login.
#pragma once

#include <string>
#include <string_view>

#include "server/call.h"

namespace xpuview::server {

// As /a/b, or empty for the root. kUsage for one that a URL would have to escape, or that the API
// has.
Result<std::string> CanonicalBasePath(std::string_view given);

// Whether the API has all paths that begin as this one does.
bool IsOfApi(std::string_view path);

// For a path that is not of the API.
Status ServePage(Call& call, std::string_view base_path);

}  // namespace xpuview::server
