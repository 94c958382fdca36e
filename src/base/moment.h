// Times as people write them. All of it is thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace xpuview {

// A time zone. Cheap to copy.
class Zone {
 public:
  Zone() = default;  // UTC.
  // An IANA name, UTC, or an offset such as +08:00. Errors are kUsage.
  static Result<Zone> Parse(std::string_view name);

  // RFC 3339 with the zone's offset at that time, or Z for UTC.
  std::string Format(Time time) const;

  // A wall time is what the zone's clocks show, counted as if that were UTC.
  Time WallTimeAt(Time time) const;

  // The two differ where clocks were put back. Where they jumped over it, both are the jump.
  struct Showings {
    Time first = 0;
    Time last = 0;
  };
  Showings ShowingsOf(Time wall_time) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;  // Null for a fixed offset.
  Time offset_ = 0;
};

// Reads any of these, in `zone` unless the text has an offset of its own:
//   2026-03, 2026-03-09, today, yesterday   the start of that month or day
//   2026-03-09 03:10, and RFC 3339          the first time that the clocks showed it
//   03:10                                   the last time that they did, up to `now`
//   now, 7d                                 that long before `now`
// Errors are kUsage.
Result<Time> ParseMoment(std::string_view text, const Zone& zone, Time now);

// In seconds: 7d, 1d12h, 90m, 2w, 30s. A day is 24 hours, and a bare number is refused.
std::optional<Time> ParseSpan(std::string_view text);
// As that reads it, exactly: 1d12h.
std::string FormatSpan(Time seconds);

}  // namespace xpuview
