#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/warning.h"

namespace xpuview::cli {

// Standard output for the answer, and standard error for all else.
class Terminal {
 public:
  // Whether the answer goes to a terminal that may be coloured.
  static bool HasColour();
  // Whether a line on standard error can be written over.
  static bool CanRewrite();

  // Fails with kStopped when the reader has gone, as `head` does.
  static Status Print(std::string_view text);
  // One line on standard error, with control characters spelt out.
  static void Note(std::string_view message);

  // Notes the first few warnings, except those that the last call had too, and the end of being
  // stale.
  void Warn(const std::vector<Warning>& warnings);

 private:
  std::set<std::string> standing_;
  bool stale_ = false;
};

bool IsStale(const std::vector<Warning>& warnings);

// Writes to standard error as it is.
void WriteError(std::string_view text);

}  // namespace xpuview::cli
