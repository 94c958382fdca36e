#include "http/exchange.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace xpuview::http {
namespace {

Result<std::string> Unescape(std::string_view text, char plus) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    char c = text[at] == '+' ? plus : text[at];
    if (c == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      unsigned char byte = 0;
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
      if (end - digits.data() != 2) {
        return FailAs(ErrorKind::kUsage, "'{}' has a % without two hexadecimal digits after it",
                      Excerpt(text));
      }
      c = static_cast<char>(byte);
      at += 2;
    }
    if (c == '\0') return FailAs(ErrorKind::kUsage, "'{}' holds a NUL", Excerpt(text));
    plain += c;
  }
  return plain;
}

}  // namespace

std::optional<std::string_view> Request::Header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::vector<std::string_view> Request::Headers(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [key, value] : headers) {
    if (key == name) values.emplace_back(value);
  }
  return values;
}

bool IsHeaderName(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](char c) {
    return IsLetter(c) || IsDigit(c) || Contains("!#$%&'*+-.^_`|~", {&c, 1});
  });
}

Result<std::string> DecodePath(std::string_view path) { return Unescape(path, '+'); }

Result<Fields> DecodeQuery(std::string_view query) {
  Fields fields;
  for (const std::string_view field : Split(query, '&')) {
    if (field.empty()) continue;
    const std::size_t equals = field.find('=');
    auto& [name, value] = fields.emplace_back();
    ASSIGN_OR_RETURN(name, Unescape(field.substr(0, equals), ' '));
    if (equals == std::string_view::npos) continue;
    ASSIGN_OR_RETURN(value, Unescape(field.substr(equals + 1), ' '));
  }
  return fields;
}

}  // namespace xpuview::http
