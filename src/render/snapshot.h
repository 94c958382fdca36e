#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "base/result.h"
#include "state/snapshot.h"

namespace xpuview::render {

// As JSON with an item on each line, in pieces of a moderate size.
Status WriteSnapshot(const state::Snapshot& snapshot, FunctionRef<Status(std::string_view)> write);

}  // namespace xpuview::render
