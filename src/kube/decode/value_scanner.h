#pragma once

#include <cstddef>
#include <string_view>

namespace xpuview::kube {

// Finds where one JSON value ends, without checking it, in text that may still be growing.
class ValueScanner {
 public:
  enum class Outcome { kEnded, kNeedsMore, kTooDeep };

  // Scans from `at`, which is the value's first byte on the first call, and moves it on: to just
  // past the value on kEnded, after which the scanner is ready for another.
  Outcome Scan(std::string_view text, std::size_t& at);

  // Whether a value has been started and not ended.
  bool busy() const { return depth_ > 0 || in_string_ || in_word_; }

 private:
  Outcome ScanBytes(std::string_view text, std::size_t& at, std::size_t end);
  Outcome ScanBlock(std::string_view text, std::size_t& at);
  Outcome Bracket(char bracket);

  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_word_ = false;  // A number, true, false or null outside all brackets.
};

}  // namespace xpuview::kube
