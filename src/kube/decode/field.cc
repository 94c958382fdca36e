#include "kube/decode/field.h"

#include <limits>

#include "base/text.h"

namespace xpuview::kube {

std::string_view Field::ConvertToText() const {
  if (wire_ == Wire::kJson) {
    if (const auto text = json_.AsString()) return *text;
    if (json_.IsNull()) return {};
    if (!json_.IsArray() && !json_.IsObject()) {
      return notes_->spelt_values.emplace_front(json_.Serialize());
    }
  }
  FlagShape("text");
  return {};
}

std::int32_t Field::Int() const {
  if (wire_ == Wire::kVarint) return static_cast<std::int32_t>(varint_);
  using Limits = std::numeric_limits<std::int32_t>;
  const std::optional<std::int64_t> value = json_.AsInt();
  if (value && *value >= Limits::min() && *value <= Limits::max()) {
    return static_cast<std::int32_t>(*value);
  }
  FlagShape("a whole number");
  return 0;
}

std::int64_t Field::Int64() const {
  if (wire_ == Wire::kVarint) return static_cast<std::int64_t>(varint_);
  const std::optional<std::int64_t> value = json_.AsInt();
  if (!value) FlagShape("a whole number");
  return value.value_or(0);
}

bool Field::Bool() const {
  if (wire_ == Wire::kVarint) return varint_ != 0;
  const std::optional<bool> value = json_.AsBool();
  if (!value) FlagShape("true or false");
  return value.value_or(false);
}

std::optional<Time> Field::Timestamp() const {
  std::optional<Time> time;
  if (wire_ == Wire::kJson) {
    time = ParseTime(Text());
    if (!time) notes_->Flag(fmt::format("{} '{}' is not a time", name_, Excerpt(Text())));
  } else {
    ForEachField([&](const Field& part) {
      if (part.number_ == 1) time = static_cast<Time>(part.varint_);
    });
  }
  // Go's zero time, which means unset, is kEarliestTime.
  if (time && (*time <= kEarliestTime || *time > kLatestTime)) return std::nullopt;
  return time;
}

std::string_view Field::TextOf(std::uint32_t number, std::string_view name) const {
  std::string_view text;
  ForEachField([&](const Field& field) {
    if (field.Is(number, name)) text = field.Text();
  });
  return text;
}

Quantity Field::Amount(std::string_view name) const {
  if (IsJson() && json_.IsNull()) return {};
  const std::string_view text = IsJson() ? Trim(Text()) : TextOf(1, "string");
  const std::optional<Quantity> amount = Quantity::Parse(text);
  if (amount && !amount->IsNegative()) return *amount;
  notes_->Flag(
      fmt::format("{} of {} is '{}', which is not an amount", name_, Excerpt(name), Excerpt(text)));
  return Quantity::Unknown();
}

void Field::ReadResources(Resources& resources) const {
  ForEachEntry([&](std::string_view name, const Field& value) {
    value.name_ = name_;
    resources.Set(name, value.Amount(name));
  });
}

void Field::ReadTexts(std::vector<std::string>& texts) const {
  ForEachElement([&](const Field& value) { texts.emplace_back(value.Text()); });
}

void Field::ReadTexts(std::vector<StringMap::Entry>& entries) const {
  ForEachEntry(
      [&](std::string_view key, const Field& value) { entries.emplace_back(key, value.Text()); });
}

bool Field::AdmitEntry() const {
  // Some work on an object is quadratic, such as matching statuses to containers.
  constexpr int kMostEntries = 10'000;
  if (++notes_->entries <= kMostEntries) return true;
  if (notes_->shape_flaws++ == 0) {
    notes_->Flag(
        fmt::format("its lists and maps have more than the limit of {} entries", kMostEntries));
  }
  return false;
}

void Field::FlagShape(std::string_view expected) const {
  ++notes_->shape_flaws;
  notes_->Flag(fmt::format("{} is not {}", name_.empty() ? "it" : Excerpt(name_), expected));
}

}  // namespace xpuview::kube
