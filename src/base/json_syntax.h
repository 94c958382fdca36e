#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace xpuview {

struct SyntaxFault {
  std::size_t offset = 0;  // The size of the text, when it is sound but ends too early.
  std::string problem;
};

// The first place where the value at the start of `text` is not JSON. The fast parser gives no
// position, so this is run once it has failed.
std::optional<SyntaxFault> FindSyntaxFault(std::string_view text);

// Sound JSON, with the values that the fast parser refuses replaced: a number beyond 64 bits
// becomes a string, and half a surrogate pair U+FFFD.
std::string WithoutOddValues(std::string_view text);

// Appends `text` as a quoted string that is valid in JSON and YAML and safe on a terminal.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace xpuview
