#pragma once

#include <array>
#include <vector>

#include "model/records.h"
#include "model/warning.h"

namespace xpuview {

// How much of a kind was read. A kind that was not listed is unknown, not empty.
enum class Coverage : std::uint8_t { kNone, kPartial, kAll };

// Where a set of records comes from, and how far it can be trusted.
struct Provenance {
  std::array<Coverage, kKindCount> coverage{};
  std::vector<Warning> warnings;
  Time as_of = 0;
  bool groups_unread = false;     // So their ConfigMap may exist, though no record has it.
  bool lacks_scheduling = false;  // Some are from a snapshot that did not keep Pod::scheduling.

  Coverage& Of(Kind kind) { return coverage[static_cast<std::size_t>(kind)]; }
  Coverage Of(Kind kind) const { return coverage[static_cast<std::size_t>(kind)]; }
};

}  // namespace xpuview
