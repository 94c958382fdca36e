#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/result.h"

namespace xpuview {

inline constexpr std::size_t kMaxNesting = 200;

// A view of a parsed JSON value, valid until its parser is used again or destroyed. An absent
// value reads as null, so look-ups can be chained.
class Json {
 public:
  enum class Type { kNull, kBool, kNumber, kString, kArray, kObject };

  Json() = default;

  Type type() const;
  bool IsNull() const { return type() == Type::kNull; }
  bool IsArray() const { return type() == Type::kArray; }
  bool IsObject() const { return type() == Type::kObject; }

  Json operator[](std::string_view key) const;
  // Both do nothing on a value of another type.
  void ForEachMember(FunctionRef<void(std::string_view, Json)> visit) const;
  void ForEachElement(FunctionRef<void(Json)> visit) const;

  std::optional<std::string_view> AsString() const;
  std::string_view StringOrEmpty() const { return AsString().value_or(""); }
  // These also read a string that spells such a value, because YAML scalars arrive as strings.
  std::optional<double> AsDouble() const;
  std::optional<std::int64_t> AsInt() const;
  std::optional<bool> AsBool() const;

  // The value as compact JSON text.
  std::string Serialize() const;

 private:
  friend class JsonParser;
  using Handle = std::array<std::uintptr_t, 2>;
  explicit Json(Handle handle) : handle_(handle) {}

  Handle handle_{};
};

// Keeps its buffers from one text to the next. Not thread-safe.
class JsonParser {
 public:
  // How many readable bytes must follow the text given to ParsePadded.
  static constexpr std::size_t kPadding = 64;

  JsonParser();
  ~JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;

  Result<Json> Parse(std::string_view text) { return Parse(text, /*padded=*/false); }
  // Saves a copy of the text.
  Result<Json> ParsePadded(std::string_view text) { return Parse(text, /*padded=*/true); }

 private:
  struct State;
  Result<Json> Parse(std::string_view text, bool padded);

  std::unique_ptr<State> state_;
};

bool IsUtf8(std::string_view text);

}  // namespace xpuview
