// For saying what a misspelt word may have meant.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace xpuview {

// How many characters must be added, removed, changed or swapped, whatever their case. Only the
// start of a long word counts.
std::size_t EditsBetween(std::string_view a, std::string_view b);

// The first of those that take the fewest edits; empty if there are none.
std::string Nearest(std::string_view word, std::span<const std::string> known);

// Whether they are so alike that one is likely a slip for the other.
bool IsSlipFor(std::string_view word, std::string_view meant);

}  // namespace xpuview
