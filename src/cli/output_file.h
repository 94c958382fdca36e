#pragma once

#include <string>
#include <string_view>

#include "command/context.h"

namespace xpuview::cli {

using command::Write;

// Writes what `produce` gives, gzipped if the name ends in .gz. A file that is already there is
// replaced only once the new one is whole.
Status WriteFile(const std::string& path, FunctionRef<Status(Write)> produce);

}  // namespace xpuview::cli
