#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xpuview {

using Time = std::int64_t;  // Seconds since 1970 in UTC, the resolution of Kubernetes' objects.
using Milliseconds = std::int64_t;

inline constexpr Time kEarliestTime = -62135596800;  // Year 1.
inline constexpr Time kLatestTime = 253402300799;    // Year 9999.

Time Now();
// A clock that never goes back, from an arbitrary start.
Milliseconds Uptime();

// RFC 3339, and the looser forms that YAML tools write back: a space for `T`, no zone for UTC.
std::optional<Time> ParseTime(std::string_view text);
std::string FormatTime(Time time);       // 2026-01-02T03:04:05Z
std::string FormatLocalTime(Time time);  // 2026-01-02 03:04:05

// An age as kubectl prints it: 45s, 3m10s, 17h, 2d4h. Unknown when `since` is absent.
std::string FormatAge(std::optional<Time> since, Time now);

// As kubectl's --request-timeout: whole seconds, or Go's form (500ms, 1.5s, 1m30s).
std::optional<Milliseconds> ParseDuration(std::string_view text);

}  // namespace xpuview
