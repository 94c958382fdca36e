#include "base/time.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace xpuview {
namespace {

constexpr Time kNewYear = 1767225600;
constexpr Time kHour = 3600;
constexpr Time kDay = 24 * kHour;

TEST(Time, ReadsTheFormsThatToolsWrite) {
  for (const char* text :
       {"2026-01-01T00:00:00Z", "2026-01-01T00:00:00.999999Z", "2026-01-01T08:00:00+08:00",
        "2025-12-31T19:00:00-05:00", "2026-01-01 00:00:00+00:00", "2026-01-01 00:00:00"}) {
    EXPECT_EQ(ParseTime(text), kNewYear) << text;
  }
  for (const char* text :
       {"", "yesterday", "2026-02-30T00:00:00Z", "2026-01-01T24:00:00Z", "01/02/2026"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Time, AgesChangeUnitWhereKubectlsDo) {
  for (const auto& [seconds, age] : {std::pair<Time, const char*>(119, "119s"),
                                     {120, "2m"},
                                     {599, "9m59s"},
                                     {601, "10m"},
                                     {3 * kHour - 1, "179m"},
                                     {3 * kHour + 60, "3h1m"},
                                     {8 * kHour + 60, "8h"},
                                     {47 * kHour, "47h"},
                                     {49 * kHour, "2d1h"},
                                     {8 * kDay + kHour, "8d"},
                                     {729 * kDay, "729d"},
                                     {731 * kDay, "2y1d"},
                                     {3000 * kDay, "8y"},
                                     {-1, "0s"}}) {
    EXPECT_EQ(FormatAge(kNewYear - seconds, kNewYear), age);
  }
  EXPECT_EQ(FormatAge(std::nullopt, kNewYear), "N/A");
}

TEST(Time, Durations) {
  EXPECT_EQ(ParseDuration("30"), 30'000);
  EXPECT_EQ(ParseDuration("1m30s"), 90'000);
  EXPECT_EQ(ParseDuration("1.5s"), 1500);
  for (const char* text : {"", "s", "-1s", "1d", "1 s"}) EXPECT_FALSE(ParseDuration(text)) << text;
}

RC_GTEST_PROP(Time, ReadsBackAsItself, ()) {
  const Time time =
      *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(kEarliestTime, kLatestTime));
  RC_ASSERT(ParseTime(FormatTime(time)) == std::optional(time));
}

TEST(FormatTime, PadsEveryField) {
  EXPECT_EQ(FormatTime(0), "1970-01-01T00:00:00Z");
  EXPECT_EQ(FormatTime(-1), "1969-12-31T23:59:59Z");
  EXPECT_EQ(FormatTime(1709168645), "2024-02-29T01:04:05Z");
  EXPECT_EQ(FormatTime(kLatestTime), "9999-12-31T23:59:59Z");
}

}  // namespace
}  // namespace xpuview
