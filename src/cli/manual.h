#pragma once

#include <string>

namespace xpuview::cli {

// xpuview(1) in roff, from the tables that parsing and the help go by. `xpuview __manual` prints
// it.
std::string ManualPage();

}  // namespace xpuview::cli
