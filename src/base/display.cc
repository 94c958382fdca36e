#include "base/display.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace xpuview {
namespace {

bool IsPlainAscii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

char32_t TakeCharacter(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &character);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? static_cast<char32_t>(character) : kReplacementCharacter;
}

void AppendCharacter(std::string& text, char32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
  text.append(bytes.begin(), bytes.begin() + length);
}

bool IsControl(char32_t character) {
  return character < 0x20 || (character >= 0x7F && character <= 0x9F) || character == 0x061C ||
         character == 0x200E || character == 0x200F ||
         (character >= 0x2028 && character <= 0x202E) ||
         (character >= 0x2066 && character <= 0x2069) || character == 0xFEFF ||
         character == 0xFFFE || character == 0xFFFF;
}

std::string Printable(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string printable;
  while (!text.empty()) {
    const char32_t character = TakeCharacter(text);
    const auto code = static_cast<std::uint32_t>(character);
    if (!IsControl(character)) {
      AppendCharacter(printable, character);
    } else if (character == '\n') {
      printable += "\\n";
    } else if (character == '\t') {
      printable += "\\t";
    } else {
      printable += code <= 0xFF ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return printable;
}

std::size_t DisplayWidth(std::string_view text) {
  if (IsPlainAscii(text)) return text.size();
  constexpr utf8proc_int32_t kEmojiPresentation = 0xFE0F;
  std::size_t width = 0;
  int cluster_width = 0;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  while (!text.empty()) {
    const auto character = static_cast<utf8proc_int32_t>(TakeCharacter(text));
    const bool is_flag_letter = character >= 0x1F1E6 && character <= 0x1F1FF;
    if (utf8proc_grapheme_break_stateful(previous, character, &state)) {
      width += cluster_width;
      cluster_width = utf8proc_charwidth(character);
    } else if (character == kEmojiPresentation || is_flag_letter) {
      cluster_width = 2;
    }
    previous = character;
  }
  return width + cluster_width;
}

}  // namespace xpuview
