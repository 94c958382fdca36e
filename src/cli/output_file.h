#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/result.h"

namespace xpuview::cli {

using Write = FunctionRef<Status(std::string_view)>;

// Writes what `produce` gives, gzipped if the name ends in .gz. A file that is already there is
// replaced only once the new one is whole.
Status WriteFile(const std::string& path, FunctionRef<Status(Write)> produce);

}  // namespace xpuview::cli
