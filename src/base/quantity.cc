#include "base/quantity.h"

#include <algorithm>
#include <limits>

#include "base/text.h"

namespace xpuview {
namespace {

__extension__ using Wide = __int128;

constexpr Wide kBillion = 1'000'000'000;
constexpr std::int64_t kLargestWhole = std::numeric_limits<std::int64_t>::max();
constexpr Wide kLargest = kLargestWhole * kBillion;
constexpr std::string_view kDecimalSuffixes = "num kMGTPE";  // From 10^-9, in steps of 10^3.
constexpr std::string_view kBinarySuffixes = "KMGTPE";

struct Scale {
  std::int64_t tens = 0;
  std::size_t kibis = 0;
  bool is_exponent = false;
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t at = kDecimalSuffixes.find(suffix[0]);
    if (at == std::string_view::npos || suffix[0] == ' ') return std::nullopt;
    return Scale{.tens = static_cast<std::int64_t>(at) * 3 - 9};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const std::size_t at = kBinarySuffixes.find(suffix[0]);
    if (at == std::string_view::npos) return std::nullopt;
    return Scale{.kibis = at + 1};
  }
  if (!ConsumePrefix(suffix, "e") && !ConsumePrefix(suffix, "E")) return std::nullopt;
  if (ConsumePrefix(suffix, "+") && suffix.starts_with('-')) return std::nullopt;
  const std::optional<std::int64_t> tens = ParseInt(suffix);
  if (!tens) return std::nullopt;
  // Past these bounds every accepted mantissa is out of range or rounds up to one nano.
  return Scale{.tens = std::clamp<std::int64_t>(*tens, -1000, 1000), .is_exponent = true};
}

void MultiplyDigits(std::string& digits, int factor) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// `digits` times 10^`tens`, rounded up. Anything above kLargest is returned as kLargest + 1.
Wide Shift(std::string_view digits, std::int64_t tens) {
  bool dropped = false;
  for (; tens < 0 && !digits.empty(); ++tens) {
    dropped = dropped || digits.back() != '0';
    digits.remove_suffix(1);
  }
  Wide value = 0;
  for (const char digit : digits) value = std::min(value * 10 + (digit - '0'), kLargest + 1);
  for (; tens > 0 && value != 0 && value <= kLargest; --tens) value *= 10;
  return std::min(value + (dropped ? 1 : 0), kLargest + 1);
}

std::string_view TakeDigits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && IsDigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::string Spell(Wide value) {
  std::string digits;
  for (; value > 0; value /= 10) digits += static_cast<char>('0' + static_cast<int>(value % 10));
  return {digits.rbegin(), digits.rend()};
}

Wide DivideAwayFromZero(Wide value, Wide divisor) {
  return (value + (value < 0 ? 1 - divisor : divisor - 1)) / divisor;
}

}  // namespace

Quantity::Quantity(std::int64_t whole) : nanos_(whole * kBillion) {}

Quantity Quantity::Unknown() {
  Quantity unknown;
  unknown.notation_ = Notation::kUnknown;
  return unknown;
}

std::optional<Quantity> Quantity::Parse(std::string_view text) {
  constexpr std::size_t kLongest = 128;
  if (text.size() > kLongest) return std::nullopt;
  const bool negative = ConsumePrefix(text, "-");
  if (!negative) ConsumePrefix(text, "+");
  std::string digits(TakeDigits(text));
  const std::string_view fraction = ConsumePrefix(text, ".") ? TakeDigits(text) : "";
  digits += fraction;
  const std::optional<Scale> scale = ParseSuffix(text);
  if (digits.empty() || !scale) return std::nullopt;

  for (std::size_t i = 0; i < scale->kibis; ++i) MultiplyDigits(digits, 1024);
  Wide nanos = Shift(digits, 9 + scale->tens - static_cast<std::int64_t>(fraction.size()));
  if (nanos > kLargest && scale->kibis == 0) return std::nullopt;
  nanos = std::min(nanos, kLargest);

  Quantity quantity;
  quantity.nanos_ = negative ? -nanos : nanos;
  if (scale->kibis > 0) quantity.notation_ = Notation::kBinary;
  if (scale->is_exponent) quantity.notation_ = Notation::kExponent;
  return quantity;
}

std::optional<std::int64_t> Quantity::Whole() const {
  if (!known()) return std::nullopt;
  return static_cast<std::int64_t>(
      DivideAwayFromZero(std::clamp(nanos_, -kLargest, kLargest), kBillion));
}

std::optional<double> Quantity::Millis() const {
  if (!known()) return std::nullopt;
  return static_cast<double>(DivideAwayFromZero(nanos_, kBillion / 1000));
}

std::string Quantity::ToString() const {
  if (!known()) return "N/A";
  if (nanos_ == 0) return "0";
  const std::string sign = nanos_ < 0 ? "-" : "";
  Wide mantissa = nanos_ < 0 ? -nanos_ : nanos_;

  if (notation_ == Notation::kBinary && mantissa >= 1024 * kBillion && mantissa % kBillion == 0) {
    mantissa /= kBillion;
    std::size_t kibis = 0;
    for (; kibis < kBinarySuffixes.size() && mantissa % 1024 == 0; ++kibis) mantissa /= 1024;
    if (kibis == 0) return sign + Spell(mantissa);
    return sign + Spell(mantissa) + kBinarySuffixes[kibis - 1] + 'i';
  }

  std::size_t step = 0;
  for (; step + 1 < kDecimalSuffixes.size() && mantissa % 1000 == 0; ++step) mantissa /= 1000;
  const int tens = static_cast<int>(step) * 3 - 9;
  if (tens == 0) return sign + Spell(mantissa);
  if (notation_ == Notation::kExponent) return sign + Spell(mantissa) + 'e' + std::to_string(tens);
  return sign + Spell(mantissa) + kDecimalSuffixes[step];
}

Quantity& Quantity::operator+=(const Quantity& other) {
  if (!known() || !other.known()) return *this = Unknown();
  if (nanos_ == 0) notation_ = other.notation_;
  nanos_ += other.nanos_;
  return *this;
}

void Quantity::RaiseTo(const Quantity& other) {
  if (known() && (!other.known() || other.nanos_ > nanos_)) *this = other;
}

}  // namespace xpuview
