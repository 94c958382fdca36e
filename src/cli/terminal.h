#pragma once

#include <string_view>

#include "base/result.h"

namespace xpuview::cli {

// Standard output for the answer, and standard error for all else.
struct Terminal {
  // Whether the answer goes to a terminal that may be coloured.
  static bool HasColour();
  // Whether a line on standard error can be written over.
  static bool CanRewrite();

  // Fails with kStopped when the reader has gone, as `head` does.
  static Status Print(std::string_view text);
  // One line on standard error, with control characters spelt out.
  static void Note(std::string_view message);
};

// Writes to standard error as it is.
void WriteError(std::string_view text);

}  // namespace xpuview::cli
