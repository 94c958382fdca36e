#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace xpuview::cli {

// Standard output for the answer, and standard error for all else.
struct Terminal {
  // Whether the answer goes to a terminal that may be coloured.
  static bool HasColour();
  // Whether a line on standard error can be written over.
  static bool CanRewrite();

  // What the user types to run us: `xpuview`, unless another is set before any thread starts.
  static std::string_view& ProgramName();
  // The text with that name for each `xpuview ` that follows the character `after`.
  static std::string AsTyped(std::string_view text, char after);

  // Fails with kStopped when the reader has gone, as `head` does.
  static Status Print(std::string_view text);
  // One line on standard error, with control characters spelt out. Commands that it quotes
  // in backticks are spelt as the user would type them.
  static void Note(std::string_view message);
};

// Writes to standard error as it is.
void WriteError(std::string_view text);

}  // namespace xpuview::cli
