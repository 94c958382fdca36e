#include "render/datum.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview::render {
namespace {

// Enough for any share, and few enough to hide the noise of adding them.
constexpr int kDecimals = 6;

}  // namespace

// Not in the class, where Member is still incomplete.
Datum::Datum() = default;
Datum::Datum(std::int64_t value) : value_(value) {}
Datum::Datum(double value) : value_(value) {}
Datum::Datum(std::string value) : value_(std::move(value)) {}
Datum::Datum(std::string_view value) : value_(std::string(value)) {}
Datum::Datum(const char* value) : value_(std::string(value)) {}
Datum::Datum(List value) : value_(std::move(value)) {}
Datum::Datum(Object value) : value_(std::move(value)) {}
Datum::Datum(const Datum& other) = default;
Datum::Datum(Datum&& other) noexcept = default;
Datum& Datum::operator=(const Datum& other) = default;
Datum& Datum::operator=(Datum&& other) noexcept = default;
Datum::~Datum() = default;

Datum::Object::Object(std::initializer_list<Member> members) { Append(members); }

void Datum::Object::Append(std::initializer_list<Member> members) {
  reserve(size() + members.size());
  for (const Member& member : members) push_back({std::move(member.key), std::move(member.value)});
}

Datum::List Datum::Hold(std::vector<Datum> elements) {
  const std::size_t size = elements.size();
  return {size, [held = std::move(elements)](std::size_t i) { return held[i]; }};
}

std::optional<double> Datum::AsNumber() const {
  if (const auto* whole = As<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* number = As<double>()) return *number;
  return std::nullopt;
}

void Datum::Set(std::string_view path, Datum value) {
  if (As<Object>() == nullptr) value_ = Object();
  auto& members = std::get<Object>(value_);
  const std::size_t dot = path.find('.');
  const std::string_view key = path.substr(0, dot);
  auto member = std::find_if(members.begin(), members.end(),
                             [&](const Member& known) { return known.key == key; });
  if (member == members.end()) member = members.insert(member, {std::string(key), Datum()});
  if (dot == std::string_view::npos) {
    member->value = std::move(value);
  } else {
    member->value.Set(path.substr(dot + 1), std::move(value));
  }
}

std::string Datum::Text() const {
  if (const auto* text = As<std::string>()) return *text;
  if (const auto* truth = As<bool>()) return *truth ? "true" : "false";
  if (const auto* whole = As<std::int64_t>()) return std::to_string(*whole);
  if (const auto* number = As<double>()) return FormatDecimal(*number, kDecimals);
  if (IsNull()) return std::string(kUnknown);
  std::vector<std::string> pieces;
  if (const auto* list = As<List>()) {
    for (std::size_t i = 0; i < list->size; ++i) pieces.push_back(list->at(i).Text());
  } else {
    for (const auto& [key, value] : std::get<Object>(value_)) {
      pieces.push_back(key + '=' + value.Text());
    }
  }
  return Join(pieces, ",");
}

Datum NullIfEmpty(std::string_view text) { return text.empty() ? Datum() : Datum(text); }

}  // namespace xpuview::render
