#pragma once

#include <vector>

#include "command/context.h"
#include "render/list.h"

namespace xpuview::command {

// How many dashes go on each side of the time.
struct Rule {
  int before = 0;
  int after = 0;
};

// Ends one printing of `top -r`, and waits until the next is due.
Status AwaitRefresh(const std::vector<Warning>& warnings, Time as_of, Rule rule,
                    render::Style& style, Context& context);

}  // namespace xpuview::command
