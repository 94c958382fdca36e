#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/commands.h"

namespace xpuview::cli {

struct Invocation {
  const Command* command =
      nullptr;  // Null when there are only flags, or --help follows unknown words.
  Options options;
};

// Flags go before, between or after the words, in any of kubectl's forms: `-o json`, `-ojson`,
// `-o=json`, `--output=json`, `-Aw`, `--all=false`. Errors are kUsage. Not thread-safe.
Result<Invocation> Parse(std::vector<std::string> arguments);

}  // namespace xpuview::cli
