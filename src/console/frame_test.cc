#include "console/frame.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace xpuview::console {
namespace {

TEST(Frame, CoversAnySpanInAFewSteps) {
  constexpr Time kNow = 1'800'000'007;
  for (Time span = 0; span < 3000 * Time{86'400}; span = span * 9 / 8 + 1) {
    const Frame frame = Frame::Over(kNow - span, kNow);
    EXPECT_LE(frame.start, kNow - span);
    EXPECT_GE(frame.StartOf(frame.points), kNow);
    EXPECT_LE(frame.points, 121);
  }
}

// How often it looks in each step.
std::vector<std::size_t> LooksBySteps(const Frame& frame, std::size_t each) {
  std::vector<std::size_t> looks(frame.points);
  for (const metrics::Moments& moments : frame.MomentsAt(each)) {
    EXPECT_GE(moments.first, frame.start);
    EXPECT_LT(moments.At(moments.count - 1), frame.until);
    for (std::size_t i = 0; i < moments.count; ++i) {
      ++looks.at((moments.At(i) - frame.start) / frame.step);
    }
  }
  return looks;
}

TEST(Frame, LooksInEveryStepAndNeverAheadWhateverTheTime) {
  constexpr Time kMidnight = 1'799'971'200;
  for (Time span = 0; span < 3000 * Time{86'400}; span = span * 2 + 1) {
    for (Time late = 0; late < 86'400; late = late < 60 ? late + 1 : late * 5 / 4) {
      for (const std::size_t each : {0, 1, 6}) {
        const auto looks = LooksBySteps(Frame::UpTo(kMidnight + late, span), each);
        const auto [fewest, most] = std::ranges::minmax(looks);
        ASSERT_TRUE(fewest >= 1 && most <= std::max<std::size_t>(each, 1))
            << fewest << " to " << most << ", " << late << " s past midnight, over " << span;
      }
    }
  }
}

TEST(Means, WeighByTimeAndLeaveTheRestUnknown) {
  Means means({.start = 100, .step = 10, .points = 4, .until = 135});
  means.Add(kEarliestTime, 104, 1);
  means.Add(104, 105, 6);
  means.Add(110, 120, std::nullopt);
  means.Add(129, kLatestTime, 0);
  EXPECT_EQ(means.Take(), (Values{2, std::nullopt, 0, 0}));
}

TEST(Means, HaveAReadingOfThePresentInEverySecondOfItsMinute) {
  constexpr Time kMinute = 1'800'000'000;
  for (const Time window : {60, 3600, 86'400}) {
    for (Time now = kMinute; now < kMinute + 60; ++now) {
      Means means(Frame::UpTo(now, window));
      means.AddReading(kMinute, kMinute + 60, 0.25);
      means.AddReading(kMinute + 60, kMinute + 120, 1);
      EXPECT_EQ(means.Take().back(), 0.25) << now - kMinute << " s into it, over " << window;
    }
  }
}

}  // namespace
}  // namespace xpuview::console
