#include "base/time.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <utility>

#include "base/text.h"

namespace xpuview {
namespace {

constexpr Time kMinute = 60;
constexpr Time kHour = 60 * kMinute;
constexpr Time kDay = 24 * kHour;
constexpr Time kYear = 365 * kDay;

// The number in `count` digits at `at`, or -1.
int DigitsAt(std::string_view text, std::size_t at, std::size_t count) {
  if (at + count > text.size()) return -1;
  int value = 0;
  for (const char c : text.substr(at, count)) {
    if (!IsDigit(c)) return -1;
    value = value * 10 + (c - '0');
  }
  return value;
}

std::optional<Time> ParseZoneOffset(std::string_view zone) {
  if (zone.empty() || zone == "Z" || zone == "z") return 0;
  const int hours = DigitsAt(zone, 1, 2);
  const int minutes = DigitsAt(zone, 4, 2);
  if (zone.size() != 6 || (zone[0] != '+' && zone[0] != '-') || zone[3] != ':' || hours < 0 ||
      minutes < 0) {
    return std::nullopt;
  }
  return (zone[0] == '-' ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

std::string FormatFields(const std::tm& t, char separator) {
  return fmt::format("{:04}-{:02}-{:02}{}{:02}:{:02}:{:02}", t.tm_year + 1900, t.tm_mon + 1,
                     t.tm_mday, separator, t.tm_hour, t.tm_min, t.tm_sec);
}

}  // namespace

Time Now() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

Milliseconds Uptime() {
  const auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count();
}

std::optional<Time> ParseTime(std::string_view text) {
  constexpr std::size_t kLength = 19;
  if (text.size() < kLength || text[4] != '-' || text[7] != '-' || text[13] != ':' ||
      text[16] != ':' || (text[10] != 'T' && text[10] != 't' && text[10] != ' ')) {
    return std::nullopt;
  }
  const int year = DigitsAt(text, 0, 4);
  const int month = DigitsAt(text, 5, 2);
  const int day = DigitsAt(text, 8, 2);
  const int hour = DigitsAt(text, 11, 2);
  const int minute = DigitsAt(text, 14, 2);
  const int second = DigitsAt(text, 17, 2);
  if (year < 1 || month < 0 || day < 0 || hour < 0 || hour > 23 || minute < 0 || minute > 59 ||
      second < 0 || second > 60) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                         std::chrono::day(day)};
  text.remove_prefix(kLength);
  if (ConsumePrefix(text, ".")) {
    while (!text.empty() && IsDigit(text.front())) text.remove_prefix(1);
  }
  const std::optional<Time> offset = ParseZoneOffset(text);
  if (!date.ok() || !offset) return std::nullopt;
  const Time days = std::chrono::sys_days(date).time_since_epoch().count();
  return days * kDay + hour * kHour + minute * kMinute + second - *offset;
}

std::string FormatTime(Time time) {
  if (time < 0 || time > kLatestTime) {
    const std::time_t seconds = time;
    std::tm fields{};
    gmtime_r(&seconds, &fields);
    return FormatFields(fields, 'T') + "Z";
  }
  // Not by gmtime_r, which takes a lock, nor by a format: a reply can have thousands of times.
  const auto day =
      std::chrono::floor<std::chrono::days>(std::chrono::sys_seconds(std::chrono::seconds(time)));
  const std::chrono::year_month_day date(day);
  const Time second = time - day.time_since_epoch().count() * kDay;
  std::string text = "0000-00-00T00:00:00Z";
  const auto put = [&](std::size_t last, Time number) {
    for (; number > 0; number /= 10) text[last--] = static_cast<char>('0' + number % 10);
  };
  put(3, static_cast<int>(date.year()));
  put(6, static_cast<unsigned>(date.month()));
  put(9, static_cast<unsigned>(date.day()));
  put(12, second / kHour);
  put(15, second % kHour / kMinute);
  put(18, second % kMinute);
  return text;
}

std::string FormatLocalTime(Time time) {
  const std::time_t seconds = time;
  std::tm fields{};
  localtime_r(&seconds, &fields);
  return FormatFields(fields, ' ');
}

std::string FormatAge(std::optional<Time> since, Time now) {
  struct Band {
    Time below;
    Time unit;
    char name;
    Time minor_unit = 0;
    char minor_name = 0;
  };
  static constexpr std::array<Band, 8> kBands = {{{2 * kMinute, 1, 's'},
                                                  {10 * kMinute, kMinute, 'm', 1, 's'},
                                                  {3 * kHour, kMinute, 'm'},
                                                  {8 * kHour, kHour, 'h', kMinute, 'm'},
                                                  {2 * kDay, kHour, 'h'},
                                                  {8 * kDay, kDay, 'd', kHour, 'h'},
                                                  {2 * kYear, kDay, 'd'},
                                                  {8 * kYear, kYear, 'y', kDay, 'd'}}};
  if (!since) return "N/A";
  const Time age = now - *since;
  if (age < -1) return "<invalid>";  // A second of skew between clocks is tolerated.
  if (age < 0) return "0s";
  for (const Band& band : kBands) {
    if (age >= band.below) continue;
    const Time minor = band.minor_unit == 0 ? 0 : age % band.unit / band.minor_unit;
    if (minor == 0) return fmt::format("{}{}", age / band.unit, band.name);
    return fmt::format("{}{}{}{}", age / band.unit, band.name, minor, band.minor_name);
  }
  return fmt::format("{}y", age / kYear);
}

std::optional<Milliseconds> ParseDuration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 6> kUnits = {
      {{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 36e5}}};
  constexpr double kLongest = 1e12;
  if (text.empty()) return std::nullopt;
  if (ParseInt(text)) return ParseDuration(std::string(text) + "s");
  double total = 0;
  while (!text.empty()) {
    const std::size_t digits = text.find_first_not_of("0123456789.");
    const std::optional<double> number = ParseDouble(text.substr(0, digits));
    if (!number || digits == std::string_view::npos) return std::nullopt;
    text.remove_prefix(digits);
    const auto* unit = kUnits.begin();
    while (unit != kUnits.end() && !ConsumePrefix(text, unit->first)) ++unit;
    if (unit == kUnits.end()) return std::nullopt;
    total += *number * unit->second;
  }
  if (total > kLongest) return std::nullopt;
  return static_cast<Milliseconds>(std::ceil(total));
}

}  // namespace xpuview
