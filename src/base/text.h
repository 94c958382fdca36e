#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xpuview {

inline constexpr std::string_view kWhitespace = " \t\r\n";

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool IsSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

// Each removes the affix, if `text` has it, and says whether it did.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);
bool ConsumeSuffix(std::string_view& text, std::string_view suffix);

// Keeps empty pieces: "a,,b" has three and "" has one.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& pieces, std::string_view separator);

// Appends `value` unless it is empty or already there.
void AddUnique(std::vector<std::string>& values, std::string_view value);

// The whole text must be the number, and a double must be finite.
std::optional<std::int64_t> ParseInt(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

// At most `decimals` places and no trailing zeros: 2, 0.5, 0.14. A value that is not zero gets as
// many more places as it needs not to read as zero.
std::string FormatDecimal(double value, int decimals);

// "1 node", "2 nodes".
std::string Plural(std::size_t count, std::string_view noun);

// The start of `text`, for quoting a value of any length in a message.
std::string Excerpt(std::string_view text);

}  // namespace xpuview
