#include "base/moment.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace xpuview {
namespace {

// What `text` means, written in the same zone; or the error.
std::string MomentIn(const char* zone_name, const char* text,
                     const char* now = "2026-03-09T02:00:00Z") {
  const Zone zone = Zone::Parse(zone_name).value();
  const Result<Time> moment = ParseMoment(text, zone, ParseTime(now).value());
  return moment ? zone.Format(*moment) : moment.error().message;
}

TEST(Moment, ReadsEachForm) {
  for (const auto& [text, meant] : std::initializer_list<std::pair<const char*, std::string>>{
           {"2026-03", "2026-03-01T00:00:00"},
           {"2026-03-05", "2026-03-05T00:00:00"},
           {"2026-03-05 03:10", "2026-03-05T03:10:00"},
           {"2026-03-05T03:10:07", "2026-03-05T03:10:07"},
           {"2026-03-05T03:10:07.999Z", "2026-03-05T11:10:07"},
           {"2026-03-05T03:10-05:00", "2026-03-05T16:10:00"},
           {"2026-03-05T03:10:00 05:30", "2026-03-05T05:40:00"},
           {"2026-03-05 03:10 0100", "2026-03-05T10:10:00"},
           {"now", "2026-03-09T10:00:00"},
           {"today", "2026-03-09T00:00:00"},
           {"Yesterday", "2026-03-08T00:00:00"},
           {"3:10", "2026-03-09T03:10:00"},
           {"10:00", "2026-03-09T10:00:00"},
           {"10:00:01", "2026-03-08T10:00:01"},
           {"1d12h", "2026-03-07T22:00:00"}}) {
    for (const char* zone : {"Asia/Shanghai", "+08:00", " 08:00"}) {
      EXPECT_EQ(MomentIn(zone, text), meant + "+08:00") << text;
    }
  }
  EXPECT_EQ(MomentIn("UTC", "today"), "2026-03-09T00:00:00Z");
  EXPECT_EQ(MomentIn("-03:30", "today"), "2026-03-08T00:00:00-03:30");
}

TEST(Moment, ShowsTheFormsWhenItCannotRead) {
  for (const char* text : {"", "7", "2026", "2026-13", "2026-02-30", "0000-01-01", "2026-03-05T",
                           "2026-03-05 03", "2026-03-05T03:10+24:00", "2026-03-05T03:10:0", "24:00",
                           "03:60", "03:10pm", "-7d", "200000w", "9999-12-31T23:59-01:00"}) {
    const Result<Time> moment = ParseMoment(text, Zone(), 0);
    ASSERT_FALSE(moment) << text;
    EXPECT_EQ(moment.error().kind, ErrorKind::kUsage);
    EXPECT_THAT(moment.error().message, testing::HasSubstr("2026-03-09T03:10:00Z"));
  }
}

TEST(Moment, ASkippedTimeIsTheJumpAndARepeatedOneItsFirstShowing) {
  EXPECT_EQ(MomentIn("Europe/Berlin", "2025-03-30 02:30"), "2025-03-30T03:00:00+02:00");
  EXPECT_EQ(MomentIn("Europe/Berlin", "2025-10-26 02:30"), "2025-10-26T02:30:00+02:00");
  EXPECT_EQ(MomentIn("America/Havana", "2024-03-10"), "2024-03-10T01:00:00-04:00");
  EXPECT_EQ(MomentIn("America/Havana", "2024-11-03"), "2024-11-03T00:00:00-04:00");
}

TEST(Moment, LooksBackAcrossAChangeOfClocks) {
  const char* zone = "Europe/Berlin";
  EXPECT_EQ(MomentIn(zone, "02:30", "2025-10-26T01:00:00Z"), "2025-10-26T02:30:00+02:00");
  EXPECT_EQ(MomentIn(zone, "02:30", "2025-10-26T01:30:00Z"), "2025-10-26T02:30:00+01:00");
  EXPECT_EQ(MomentIn(zone, "yesterday", "2025-03-30T22:30:00Z"), "2025-03-30T00:00:00+01:00");
}

TEST(Zone, RefusesAllButZones) {
  for (const char* name :
       {"", "Asia", "Mars/Olympus", "/usr/share/zoneinfo/Japan", "Asia/../Japan", "file:Japan",
        "libc:UTC", "localtime", "Asia//Tokyo", "Asia/Tokyo/", "+8", "+08:60"}) {
    const Result<Zone> zone = Zone::Parse(name);
    ASSERT_FALSE(zone) << name;
    EXPECT_EQ(zone.error().kind, ErrorKind::kUsage);
  }
}

RC_GTEST_PROP(Zone, WhatItWritesReadsBack, ()) {
  const char* name = *rc::gen::element("UTC", "-00:30", "Africa/Monrovia", "Australia/Lord_Howe");
  const Time time = *rc::gen::resize(100, rc::gen::inRange<Time>(-4'000'000'000, 8'000'000'000));
  RC_ASSERT(ParseMoment(Zone::Parse(name).value().Format(time), Zone(), 0).value() == time);
}

TEST(Span, NeedsUnitsFromLargeToSmall) {
  EXPECT_EQ(ParseSpan("2w"), 14 * 86'400);
  EXPECT_EQ(ParseSpan("1d12h90m5s"), 36 * 3600 + 90 * 60 + 5);
  EXPECT_EQ(ParseSpan("0s"), 0);
  for (const char* text : {"", "7", "d", "1d2", "1h1d", "1d1d", "-1d", "1.5h", "5ms", "1M", "1 d",
                           "9223372036854775807w", "99999999999999999999s"}) {
    EXPECT_EQ(ParseSpan(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace xpuview
