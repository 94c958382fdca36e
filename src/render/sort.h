#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "render/columns.h"

namespace xpuview::render {

// A --sort-by: columns between commas, each by title or path, after `-` for descending.
class Order {
 public:
  // Empty text keeps the rows as they are.
  static Result<Order> Parse(std::string_view text, const std::vector<Heading>& headings);

  // Sorts the rows that `sheet` was made of. Numbers inside text compare as numbers, unknown values
  // go last in either direction, and ties keep their order.
  template <typename Row>
  void Sort(const Sheet& sheet, std::vector<Row>& rows) const {
    if (keys_.empty()) return;
    std::vector<Row> sorted;
    sorted.reserve(rows.size());
    for (const std::size_t row : Ranking(sheet)) sorted.push_back(std::move(rows[row]));
    rows = std::move(sorted);
  }
  // The sheet's rows, in that order.
  std::vector<std::size_t> Ranking(const Sheet& sheet) const;
  bool Reads(std::size_t column) const;

 private:
  struct Key {
    std::size_t column = 0;
    bool descending = false;
  };

  std::vector<Key> keys_;
};

// The usual spelling of each column that can be sorted by.
std::vector<std::string> SortNames(const std::vector<Heading>& headings);

}  // namespace xpuview::render
