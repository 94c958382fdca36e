#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace xpuview::render {

// A value on its way out as JSON, YAML or CSV. The default one is null, which means unknown.
class Datum {
 public:
  // Elements are made as they are written, so a long list is never held as a tree.
  struct List {
    std::size_t size = 0;
    std::function<Datum(std::size_t)> at;
  };
  struct Member;
  struct Object : std::vector<Member> {
    Object() = default;
    // Takes the members of a literal, which a vector would copy with all that is nested in them.
    Object(std::initializer_list<Member> members);
    void Append(std::initializer_list<Member> members);
  };

  // NOLINTBEGIN(google-explicit-constructor): values are written in place, as in a literal.
  Datum();
  template <std::same_as<bool> Bool>
  Datum(Bool value) : value_(value) {}
  Datum(std::int64_t value);
  Datum(double value);
  Datum(std::string value);
  Datum(std::string_view value);
  Datum(const char* value);
  Datum(List value);
  Datum(Object value);
  template <typename T>
  Datum(const std::optional<T>& value) : Datum(value ? Datum(*value) : Datum()) {}
  template <typename T>
  Datum(std::vector<T> values) : Datum(Hold(std::vector<Datum>(values.begin(), values.end()))) {}
  // NOLINTEND(google-explicit-constructor)

  Datum(const Datum& other);
  Datum(Datum&& other) noexcept;
  Datum& operator=(const Datum& other);
  Datum& operator=(Datum&& other) noexcept;
  ~Datum();

  // A list with an element for each of `rows`, which must outlive it.
  template <typename Rows, typename Convert>
  static Datum Each(const Rows& rows, Convert convert) {
    return List{rows.size(), [&rows, convert](std::size_t i) { return Datum(convert(rows[i])); }};
  }

  bool IsNull() const { return value_.index() == 0; }
  // Null for a value of another type.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&value_);
  }
  std::optional<double> AsNumber() const;

  // Sets a member of this object, which a null becomes. `path` may name a nested one: cards.total.
  void Set(std::string_view path, Datum value);

  // As a table or CSV shows it: N/A for null, and a list's elements between commas.
  std::string Text() const;

 private:
  static List Hold(std::vector<Datum> elements);

  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Object> value_;
};

struct Datum::Member {
  // Mutable, since a literal's elements are const.
  mutable std::string key;
  mutable Datum value;
};

inline constexpr std::string_view kUnknown = "N/A";
inline constexpr std::string_view kNone = "<none>";

// Null in place of empty text.
Datum NullIfEmpty(std::string_view text);

}  // namespace xpuview::render
