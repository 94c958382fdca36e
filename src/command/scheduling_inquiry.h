// What `fit` and `why` have in common.
#pragma once

#include "command/inquiry.h"

namespace xpuview::command {

// Fails for CSV.
Result<render::Style> ProseStyleOf(const Options& options, const Context& context,
                                   std::string_view command);

// Of all nodes and their pods, whatever names and labels the options have.
// `namespace_name` may be empty, for the user's own or else all.
Result<std::unique_ptr<Inquiry>> OpenForScheduling(const Options& options, Context& context,
                                                   const std::string& namespace_name,
                                                   state::Needs needs);

}  // namespace xpuview::command
