#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/shared.h"

namespace xpuview {

// An immutable map of text, such as labels, packed into a string that copies share: a cluster has
// hundreds of thousands of labels. Look-up is linear.
class StringMap {
 public:
  using Entry = std::pair<std::string_view, std::string_view>;

  StringMap() = default;
  // Copies the text. Of two entries with one key, the later is kept.
  explicit StringMap(std::vector<Entry> entries);

  std::optional<std::string_view> Find(std::string_view key) const;
  // The value, or empty text when the key is absent.
  std::string_view Get(std::string_view key) const { return Find(key).value_or(""); }
  // Sorted by key. The views last as long as the map.
  std::vector<Entry> Entries() const;

  bool empty() const { return packed_.IsDefault(); }
  bool operator==(const StringMap&) const = default;

 private:
  Shared<std::string> packed_;  // Keys and values in turn, each after its length in 7-bit groups.
};

}  // namespace xpuview
