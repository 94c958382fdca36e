#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xpuview {

// A Kubernetes quantity (3500m, 4Gi, 1k), exact to 10^-9. It may be unknown, and then so is every
// sum and maximum that it is part of.
class Quantity {
 public:
  Quantity() = default;  // Zero.
  explicit Quantity(std::int64_t whole);
  static Quantity Unknown();

  // Absent for text outside the grammar, and for a decimal form above 2^63-1. Binary forms are
  // capped there, as the API server caps them.
  static std::optional<Quantity> Parse(std::string_view text);

  bool known() const { return notation_ != Notation::kUnknown; }
  bool IsZero() const { return known() && nanos_ == 0; }
  bool IsNegative() const { return nanos_ < 0; }

  // Both round up, as Kubernetes does, and are absent when unknown.
  std::optional<std::int64_t> Whole() const;
  std::optional<double> Millis() const;

  // The canonical spelling, as kubectl prints it, or N/A.
  std::string ToString() const;

  // A sum keeps the notation of its first term that is not zero.
  Quantity& operator+=(const Quantity& other);
  void RaiseTo(const Quantity& other);

  // Compares amounts, not notations.
  bool operator==(const Quantity& other) const {
    return known() == other.known() && nanos_ == other.nanos_;
  }
  // Whether they also print alike.
  bool IsSameAs(const Quantity& other) const {
    return notation_ == other.notation_ && nanos_ == other.nanos_;
  }

 private:
  enum class Notation : std::uint8_t { kDecimal, kBinary, kExponent, kUnknown };
  // 64 bits of millis overflow at 8 PiB, which sums of storage reach.
  __extension__ using Nanos = __int128;

  Nanos nanos_ = 0;
  Notation notation_ = Notation::kDecimal;
};

}  // namespace xpuview
