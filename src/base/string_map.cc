#include "base/string_map.h"

#include <algorithm>

namespace xpuview {
namespace {

constexpr std::size_t kMore = 0x80;

void Pack(std::string& packed, std::string_view text) {
  std::size_t length = text.size();
  for (; length >= kMore; length >>= 7) packed += static_cast<char>(length % kMore + kMore);
  packed += static_cast<char>(length);
  packed += text;
}

std::string_view Unpack(const char*& at) {
  std::size_t length = 0;
  for (int shift = 0;; shift += 7) {
    const std::size_t byte = static_cast<unsigned char>(*at++);
    length |= (byte % kMore) << shift;
    if (byte < kMore) break;
  }
  at += length;
  return {at - length, length};
}

}  // namespace

StringMap::StringMap(std::vector<Entry> entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.first < b.first; };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key)) {
    std::stable_sort(entries.begin(), entries.end(), by_key);
  }
  std::size_t size = 0;
  for (const auto& [key, value] : entries) size += key.size() + value.size() + 2;
  std::string packed;
  packed.reserve(size);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + 1 < entries.size() && entries[i + 1].first == entries[i].first) continue;
    Pack(packed, entries[i].first);
    Pack(packed, entries[i].second);
  }
  packed_ = std::move(packed);
}

std::optional<std::string_view> StringMap::Find(std::string_view key) const {
  const std::string& packed = *packed_;
  for (const char* at = packed.data(); at != packed.data() + packed.size();) {
    const std::string_view candidate = Unpack(at);
    const std::string_view value = Unpack(at);
    if (candidate == key) return value;
  }
  return std::nullopt;
}

std::vector<StringMap::Entry> StringMap::Entries() const {
  std::vector<Entry> entries;
  const std::string& packed = *packed_;
  for (const char* at = packed.data(); at != packed.data() + packed.size();) {
    const std::string_view key = Unpack(at);
    entries.emplace_back(key, Unpack(at));
  }
  return entries;
}

}  // namespace xpuview
