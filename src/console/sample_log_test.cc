#include "console/sample_log.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xpuview::console {
namespace {

using ::testing::DoubleNear;
using ::testing::Optional;

constexpr Time kStart = 1'800'000'000 / 7680 * 7680;

std::vector<SampleLog::Sample> Cards(int count, double busy) {
  std::vector<SampleLog::Sample> samples;
  samples.reserve(count);
  for (int i = 0; i < count; ++i) samples.push_back({"n", CardKey("", i), {busy}});
  return samples;
}

TEST(SampleLog, KeepsEachMinutesMeanAndLeavesSilenceUnknown) {
  SampleLog log;
  log.Note(Cards(1, 0.2), {}, kStart);
  log.Note(Cards(1, 0.6), {}, kStart + 59);
  log.Note(Cards(1, 0), {}, kStart + 120);
  log.Note(Cards(1, 1), {}, kStart + 30);  // The clock was put back.
  const std::vector<Stretch> minutes = log.OfCard("n", "#0");
  ASSERT_EQ(minutes.size(), 3);
  EXPECT_EQ(minutes[0].since, kStart);
  EXPECT_THAT(minutes[0].gauges.busy, Optional(DoubleNear(0.4, 1e-9)));
  EXPECT_EQ(minutes[0].gauges.watts, std::nullopt);
  EXPECT_EQ(minutes[1].gauges, Gauges());
  EXPECT_EQ(minutes[2].gauges.busy, 0);
}

TEST(SampleLog, ForgetsWhatIsOverADayOld) {
  SampleLog log;
  log.Note(Cards(2, 1), {{"gone", {2, 2}}}, kStart);
  for (Time hour = 1; hour <= 50; ++hour) {
    log.Note(Cards(1, 0.5), {{"kept", {0.5, 1}}}, kStart + hour * 3600);
  }
  EXPECT_EQ(log.OfCard("n", "#0").size(), 24 * 60 + 1);
  EXPECT_EQ(log.OfCard("n", "#1").size(), 0);
  EXPECT_EQ(log.OfGroups({}).size(), 25);
  EXPECT_EQ(log.OfGroups({"gone"})[0].load.measured, 0);
}

TEST(SampleLog, GrowsCoarserToStayWithinItsBytes) {
  constexpr std::size_t kBytes = 40'000;
  SampleLog log(kBytes);
  for (Time minute = 0; minute < 64; ++minute) {
    log.Note(Cards(1, minute < 32 ? 1 : 0), {}, kStart + minute * 60);
  }
  log.Note(Cards(100, 0.5), {}, kStart + 64 * Time{60});
  const std::vector<Stretch> slots = log.OfCard("n", "#0");
  ASSERT_EQ(slots.size(), 3);
  const Time step = slots[0].until - slots[0].since;
  EXPECT_EQ(step, 32 * 60);
  EXPECT_LE(100 * (SampleLog::kKept / step + 1) * 8, kBytes);
  EXPECT_EQ(slots[0].since, kStart);
  EXPECT_EQ(slots[0].gauges.busy, 1);
  EXPECT_EQ(slots[1].gauges.busy, 0);
  EXPECT_EQ(slots[2].gauges.busy, 0.5);
}

TEST(SampleLog, AddsUpTheGroupsThatAreAskedFor) {
  SampleLog log;
  log.Note({}, {{"a", {1, 2}}, {"b", {4, 8}}}, kStart);
  log.Note({}, {{"a", {2, 2}}, {"b", {4, 8}}}, kStart + 30);
  log.Note({}, {{"a", {0, 0}}}, kStart + 40);  // No reading is not a reading of none.
  EXPECT_EQ(log.OfGroups({"a"})[0].load.busy, 1.5);
  EXPECT_EQ(log.OfGroups({})[0].load.measured, 10);
}

}  // namespace
}  // namespace xpuview::console
