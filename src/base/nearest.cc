#include "base/nearest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace xpuview {

std::size_t EditsBetween(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongest = 128;
  const std::string from = Lowercase(a.substr(0, kLongest));
  const std::string to = Lowercase(b.substr(0, kLongest));
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string Nearest(std::string_view word, std::span<const std::string> known) {
  const auto nearest = std::ranges::min_element(
      known, {}, [&](const std::string& other) { return EditsBetween(word, other); });
  return nearest != known.end() ? *nearest : "";
}

bool IsSlipFor(std::string_view word, std::string_view meant) {
  constexpr std::size_t kShortWord = 5;
  return word != meant && EditsBetween(word, meant) <= (meant.size() <= kShortWord ? 1U : 2U);
}

}  // namespace xpuview
