#include "base/moment.h"

#include <absl/time/time.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/text.h"

namespace xpuview {
namespace {

constexpr Time kSecondsInHour = 3600;
constexpr Time kSecondsInDay = 24 * kSecondsInHour;
constexpr absl::CivilSecond kWallEpoch(1970, 1, 1, 0, 0, 0);

// In `shape`, 0 stands for any digit.
bool StartsLike(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(),
                    [](char wanted, char c) { return wanted == '0' ? IsDigit(c) : c == wanted; });
}

bool HasShape(std::string_view text, std::string_view shape) {
  return text.size() == shape.size() && StartsLike(text, shape);
}

Time TakeDigits(std::string_view& text, std::size_t count) {
  const Time value = ParseInt(text.substr(0, count)).value_or(0);
  text.remove_prefix(count);
  return value;
}

// Z, +08:00, +0800 or +08. A plus that was not escaped in a URL arrives as a space.
std::optional<Time> ParseOffset(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  const bool is_west = ConsumePrefix(text, "-");
  if (!is_west && !ConsumePrefix(text, "+") && !ConsumePrefix(text, " ")) return std::nullopt;
  if (!HasShape(text, "00:00") && !HasShape(text, "0000") && !HasShape(text, "00")) {
    return std::nullopt;
  }
  const Time hours = TakeDigits(text, 2);
  ConsumePrefix(text, ":");
  const Time minutes = TakeDigits(text, text.size());
  if (hours > 23 || minutes > 59) return std::nullopt;
  return (is_west ? -1 : 1) * (hours * kSecondsInHour + minutes * 60);
}

// Removes 3:10, 03:10 or 03:10:05.5 from the front, and returns the whole seconds since midnight.
std::optional<Time> TakeTimeOfDay(std::string_view& text) {
  if (!StartsLike(text, "00:00") && !StartsLike(text, "0:00")) return std::nullopt;
  const Time hour = TakeDigits(text, text.find(':'));
  text.remove_prefix(1);
  const Time minute = TakeDigits(text, 2);
  Time second = 0;
  if (StartsLike(text, ":00")) {
    text.remove_prefix(1);
    second = TakeDigits(text, 2);
    if (StartsLike(text, ".0")) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789", 1), text.size()));
    }
  }
  if (hour > 23 || minute > 59 || second > 60) return std::nullopt;
  return hour * kSecondsInHour + minute * 60 + second;
}

std::optional<Time> ParseDated(std::string_view text, const Zone& zone) {
  constexpr std::string_view kDate = "0000-00-00";
  if (HasShape(text, "0000-00")) return ParseDated(std::string(text) + "-01", zone);
  if (!StartsLike(text, kDate)) return std::nullopt;
  const std::optional<Time> midnight =
      ParseTime(fmt::format("{}T00:00:00", text.substr(0, kDate.size())));
  if (!midnight) return std::nullopt;
  text.remove_prefix(kDate.size());
  if (text.empty()) return zone.ShowingsOf(*midnight).first;

  if (!Contains("Tt ", text.substr(0, 1))) return std::nullopt;
  text.remove_prefix(1);
  const std::optional<Time> time_of_day = TakeTimeOfDay(text);
  if (!time_of_day) return std::nullopt;
  if (text.empty()) return zone.ShowingsOf(*midnight + *time_of_day).first;
  const std::optional<Time> offset = ParseOffset(text);
  return offset ? std::optional(*midnight + *time_of_day - *offset) : std::nullopt;
}

std::optional<Time> ParseRelative(std::string_view text, const Zone& zone, Time now) {
  const Time wall_now = zone.WallTimeAt(now);
  const Time midnight = wall_now - (wall_now % kSecondsInDay + kSecondsInDay) % kSecondsInDay;
  const std::string word = Lowercase(text);
  if (word == "now") return now;
  if (word == "today") return zone.ShowingsOf(midnight).first;
  if (word == "yesterday") return zone.ShowingsOf(midnight - kSecondsInDay).first;
  if (const std::optional<Time> span = ParseSpan(text)) return now - *span;

  const std::optional<Time> time_of_day = TakeTimeOfDay(text);
  if (!time_of_day || !text.empty()) return std::nullopt;
  // Clocks that were put back over midnight have shown tomorrow already.
  for (Time day = midnight + kSecondsInDay;; day -= kSecondsInDay) {
    const Zone::Showings showings = zone.ShowingsOf(day + *time_of_day);
    if (showings.last <= now) return showings.last;
    if (showings.first <= now) return showings.first;
  }
}

// The library takes any path as a name, and keeps for good each name that it was asked for.
bool IsInZoneDatabase(std::string_view name) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  // The database's other files, such as localtime, start with a small letter.
  if (name.empty() || name[0] < 'A' || name[0] > 'Z' || Contains(name, "//") ||
      !std::all_of(name.begin(), name.end(), is_plain)) {
    return false;
  }
  const char* folder = std::getenv("TZDIR");
  if (folder == nullptr || *folder == '\0') folder = "/usr/share/zoneinfo";
  struct stat file {};
  return stat(fmt::format("{}/{}", folder, name).c_str(), &file) == 0 && S_ISREG(file.st_mode);
}

}  // namespace

struct Zone::Rules {
  absl::TimeZone zone;
};

Result<Zone> Zone::Parse(std::string_view name) {
  Zone zone;
  if (Lowercase(name) == "utc" || name == "Etc/UTC") return zone;
  if (const std::optional<Time> offset = ParseOffset(name)) {
    zone.offset_ = *offset;
    return zone;
  }
  Rules rules;
  if (!IsInZoneDatabase(name) || !absl::LoadTimeZone(std::string(name), &rules.zone)) {
    return FailAs(ErrorKind::kUsage,
                  "'{}' is not a time zone: give UTC, an offset such as +08:00, or a name such as "
                  "Asia/Shanghai from the package tzdata",
                  Excerpt(name));
  }
  zone.rules_ = std::make_shared<const Rules>(rules);
  return zone;
}

std::string Zone::Format(Time time) const {
  if (!rules_ && offset_ == 0) return FormatTime(time);
  // Some early offsets have seconds, which RFC 3339 cannot write.
  const Time minutes = (WallTimeAt(time) - time) / 60;
  std::string text = FormatTime(time + minutes * 60);
  text.back() = minutes < 0 ? '-' : '+';
  return fmt::format("{}{:02}:{:02}", text, std::abs(minutes) / 60, std::abs(minutes) % 60);
}

Time Zone::WallTimeAt(Time time) const {
  return time + (rules_ ? rules_->zone.At(absl::FromUnixSeconds(time)).offset : offset_);
}

Zone::Showings Zone::ShowingsOf(Time wall_time) const {
  if (!rules_) return {wall_time - offset_, wall_time - offset_};
  const absl::TimeZone::TimeInfo found = rules_->zone.At(kWallEpoch + wall_time);
  const bool is_skipped = found.kind == absl::TimeZone::TimeInfo::SKIPPED;
  return {absl::ToUnixSeconds(is_skipped ? found.trans : found.pre),
          absl::ToUnixSeconds(is_skipped ? found.trans : found.post)};
}

Result<Time> ParseMoment(std::string_view text, const Zone& zone, Time now) {
  text = Trim(text);
  const std::optional<Time> moment =
      StartsLike(text, "0000-") ? ParseDated(text, zone) : ParseRelative(text, zone, now);
  if (moment && *moment >= kEarliestTime && *moment <= kLatestTime) return *moment;
  return FailAs(ErrorKind::kUsage,
                "'{}' is not a time such as 2026-03-09, 2026-03, '2026-03-09 03:10', "
                "2026-03-09T03:10:00Z, 03:10, now, today, yesterday, or 7d for that long ago",
                Excerpt(text));
}

std::optional<Time> ParseSpan(std::string_view text) {
  static constexpr std::array<std::pair<char, Time>, 5> kUnits = {
      {{'w', 7 * kSecondsInDay}, {'d', kSecondsInDay}, {'h', kSecondsInHour}, {'m', 60}, {'s', 1}}};
  constexpr Time kLongest = kLatestTime - kEarliestTime;
  if (text.empty()) return std::nullopt;
  Time total = 0;
  for (const auto& [unit, seconds] : kUnits) {
    const std::size_t digits = text.find_first_not_of("0123456789");
    if (digits == std::string_view::npos || text[digits] != unit) continue;
    const std::optional<Time> count = ParseInt(text.substr(0, digits));
    if (!count || *count > (kLongest - total) / seconds) return std::nullopt;
    total += *count * seconds;
    text.remove_prefix(digits + 1);
  }
  return text.empty() ? std::optional(total) : std::nullopt;
}

std::string FormatSpan(Time seconds) {
  std::string text;
  for (const auto& [length, unit] : {std::pair(86'400, 'd'), {3600, 'h'}, {60, 'm'}, {1, 's'}}) {
    if (seconds >= length) text += std::to_string(seconds / length) + unit;
    seconds %= length;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace xpuview
