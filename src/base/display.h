#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace xpuview {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

// Removes the first character of non-empty UTF-8 `text` and returns it. A byte that is not UTF-8
// gives kReplacementCharacter.
char32_t TakeCharacter(std::string_view& text);
void AppendCharacter(std::string& text, char32_t character);

// Whether a terminal would act on the character instead of drawing it: controls, line separators
// and the marks that reverse the direction of text.
bool IsControl(char32_t character);

// Valid UTF-8 on one line, with each control character spelt out (`\n`, `\x1b`, `\u202e`).
std::string Printable(std::string_view text);

// How many terminal cells Printable text takes.
std::size_t DisplayWidth(std::string_view text);

}  // namespace xpuview
