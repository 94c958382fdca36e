#include "base/json_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/display.h"
#include "base/json.h"
#include "base/text.h"

namespace xpuview {
namespace {

// Each method returns false after recording a fault.
class Checker {
 public:
  explicit Checker(std::string_view text) : text_(text) {}

  std::optional<SyntaxFault> Run() {
    Value(0);
    return fault_;
  }

 private:
  char Peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool Take(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }

  bool TakeAfterSpace(char c) {
    while (IsSpace(Peek())) ++at_;
    return Take(c);
  }

  bool Expected(std::string_view what) {
    std::string_view rest = text_.substr(at_);
    std::string found;
    if (!rest.empty()) AppendCharacter(found, TakeCharacter(rest));
    fault_ = {at_, fmt::format("expected {} but found '{}'", what, Printable(found))};
    return false;
  }

  bool Value(std::size_t depth) {
    if (depth > kMaxNesting) {
      fault_ = {at_, fmt::format("nested deeper than the limit of {} levels", kMaxNesting)};
      return false;
    }
    if (TakeAfterSpace('{')) return Members(depth);
    if (Take('[')) return Elements(depth);
    if (Take('"')) return StringRest();
    if (Peek() == '-' || IsDigit(Peek())) return Number();
    for (const std::string_view word : {"true", "false", "null"}) {
      if (Peek() != word.front()) continue;
      return std::all_of(word.begin(), word.end(), [&](char c) { return Take(c); }) ||
             Expected(word);
    }
    return Expected("a value");
  }

  bool Members(std::size_t depth) {
    if (TakeAfterSpace('}')) return true;
    do {
      if (!TakeAfterSpace('"')) return Expected("a key in double quotes");
      if (!StringRest()) return false;
      if (!TakeAfterSpace(':')) return Expected("':'");
      if (!Value(depth + 1)) return false;
    } while (TakeAfterSpace(','));
    return Take('}') || Expected("',' or '}'");
  }

  bool Elements(std::size_t depth) {
    if (TakeAfterSpace(']')) return true;
    do {
      if (!Value(depth + 1)) return false;
    } while (TakeAfterSpace(','));
    return Take(']') || Expected("',' or ']'");
  }

  bool StringRest() {
    while (!Take('"')) {
      if (static_cast<unsigned char>(Peek()) < ' ') return Expected("the closing '\"'");
      if (!Take('\\')) {
        ++at_;
      } else if (Take('u')) {
        for (int i = 0; i < 4; ++i) {
          if (!TakeOneOf("0123456789abcdefABCDEF")) return Expected("a hexadecimal digit");
        }
      } else if (!TakeOneOf("\"\\/bfnrt")) {
        return Expected("an escape");
      }
    }
    return true;
  }

  bool Number() {
    Take('-');
    if (!Take('0') && !Digits()) return false;
    if (Take('.') && !Digits()) return false;
    if (!TakeOneOf("eE")) return true;
    TakeOneOf("+-");
    return Digits();
  }

  bool Digits() {
    if (!IsDigit(Peek())) return Expected("a digit");
    while (IsDigit(Peek())) ++at_;
    return true;
  }

  bool TakeOneOf(std::string_view characters) {
    return characters.find(Peek()) != std::string_view::npos && Take(Peek());
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::optional<SyntaxFault> fault_;
};

}  // namespace

std::optional<SyntaxFault> FindSyntaxFault(std::string_view text) { return Checker(text).Run(); }

std::string WithoutOddValues(std::string_view text) {
  constexpr std::size_t kEscape = 6;
  constexpr std::size_t kLongestSafeNumber = 18;
  const auto starts_half = [&](std::size_t at, std::string_view second_digits) {
    const std::string escape = Lowercase(text.substr(std::min(at, text.size()), kEscape));
    return escape.size() == kEscape && escape.starts_with("\\ud") &&
           Contains(second_digits, escape.substr(3, 1));
  };
  std::string out;
  bool in_string = false;
  for (std::size_t size = 1; !text.empty(); text.remove_prefix(std::min(size, text.size()))) {
    const char first = text.front();
    size = 1;
    if (first == '\\' && starts_half(0, "89ab") && starts_half(kEscape, "cdef")) {
      size = 2 * kEscape;
    } else if (first == '\\' && starts_half(0, "89abcdef")) {
      size = kEscape;
      out += "\\ufffd";
      continue;
    } else if (first == '\\') {
      size = 2;
    } else if (first == '"') {
      in_string = !in_string;
    } else if (!in_string && (first == '-' || IsDigit(first))) {
      const std::string_view number = text.substr(0, text.find_first_not_of("0123456789+-.eE"));
      size = number.size();
      if (size > kLongestSafeNumber || !ParseDouble(number)) {
        AppendJsonString(out, number);
        continue;
      }
    }
    out += text.substr(0, size);
  }
  return out;
}

void AppendJsonString(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  out += '"';
  while (true) {
    const std::size_t plain = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const char32_t character = TakeCharacter(text);
    if (character == '"' || character == '\\') {
      out += {'\\', static_cast<char>(character)};
    } else if (character == '\n') {
      out += "\\n";
    } else if (IsControl(character)) {
      out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character));
    } else {
      AppendCharacter(out, character);
    }
  }
  out += '"';
}

}  // namespace xpuview
