#include "server/pages.h"

#include <algorithm>
#include <map>

#include "base/hex.h"
#include "base/text.h"

namespace xpuview::server {
namespace {

constexpr Milliseconds kKeptFor = 120'000;
constexpr std::size_t kMostKept = 32;

std::string StampOf(std::string_view question) {
  return fmt::format("{:08x}", static_cast<std::uint32_t>(std::hash<std::string_view>()(question)));
}

}  // namespace

Result<Pages::Place> Pages::PlaceOf(std::string_view token, std::string_view question) {
  if (token.empty()) return Place();
  const std::vector<std::string_view> parts = Split(token, '.');
  const std::int64_t row = parts.size() == 3 ? ParseInt(parts[1]).value_or(-1) : -1;
  if (row < 0 || parts[2] != StampOf(question)) {
    return FailAs(ErrorKind::kUsage,
                  "`continue` is not the `next` of a page with these parameters");
  }
  return Place{std::string(parts[0]), static_cast<std::size_t>(row)};
}

std::string Pages::TokenOf(const Place& place, std::string_view question) {
  return fmt::format("{}.{}.{}", place.pin, place.row, StampOf(question));
}

std::string Pages::Pin(state::Cluster cluster, const std::string& caller) {
  std::string pin = RandomHex(16);
  const std::lock_guard lock(mutex_);
  entries_.push_back({pin, caller, std::move(cluster), Uptime() + kKeptFor});
  if (entries_.size() <= kMostKept) return pin;
  std::map<std::string, std::size_t> counts;
  for (const Entry& entry : entries_) ++counts[entry.caller];
  entries_.erase(std::max_element(
      entries_.begin(), entries_.end(),
      [&](const Entry& a, const Entry& b) { return counts[a.caller] < counts[b.caller]; }));
  return pin;
}

Result<state::Cluster> Pages::Find(std::string_view pin) {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.pin == pin) return entry.cluster;
  }
  return FailAs(ErrorKind::kExpired,
                "the list that this page is of is no longer kept; start again");
}

void Pages::DropExpired() {
  const std::lock_guard lock(mutex_);
  while (!entries_.empty() && entries_.front().until < Uptime()) entries_.pop_front();
}

}  // namespace xpuview::server
