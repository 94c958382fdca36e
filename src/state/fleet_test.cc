#include "state/fleet.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xpuview::state {
namespace {

using testing::ElementsAre;

constexpr Time kNoon = 1'800'000'000;  // The start of a minute.

void NoteBusy(PeakLog& log, Time at, double busy) {
  log.Note({{.uuid = "GPU-a1", .gauges = {.busy = busy}}}, at);
}

std::vector<std::int16_t> PeaksOf(const PeakLog& log, History history) {
  CardReading reading{.uuid = "GPU-a1"};
  log.AddTraces(history, reading);
  return reading.trace.peaks;
}

TEST(PeakLog, KeepsEachMinutesPeakAndLeavesSilenceBlank) {
  PeakLog log;
  NoteBusy(log, kNoon, 0.9);
  NoteBusy(log, kNoon + 10, 0);
  NoteBusy(log, kNoon + 60, 0);
  NoteBusy(log, kNoon + 239, 0.041);
  EXPECT_THAT(PeaksOf(log, {kNoon + 299, 60, 6}),
              ElementsAre(Trace::kGap, 9000, 0, Trace::kGap, 450, Trace::kGap));
}

TEST(PeakLog, DoubtsALongStepThatMayHideAPeak) {
  PeakLog log;
  for (const Time minute : {0, 1, 2, 3, 4, 5, 9}) NoteBusy(log, kNoon + minute * 60 + 30, 0);
  EXPECT_THAT(PeaksOf(log, {kNoon + 599, 300, 2}), ElementsAre(0, Trace::kDoubt));
}

TEST(PeakLog, ReachesADayBackAndNotTwo) {
  constexpr Time kHalfDay = 43'200;
  PeakLog log;
  for (Time at = 0; at < 6 * kHalfDay; at += 30) {
    NoteBusy(log, kNoon + at, at % kHalfDay == 0 ? 1 : 0);
  }
  EXPECT_THAT(PeaksOf(log, {kNoon + 6 * kHalfDay - 1, kHalfDay, 4}),
              ElementsAre(Trace::kGap, Trace::kDoubt, Trace::kFull, Trace::kFull));
  NoteBusy(log, kNoon + 9 * kHalfDay, 0.5);
  EXPECT_THAT(PeaksOf(log, {kNoon + 9 * kHalfDay, 60, 2}), ElementsAre(Trace::kGap, 5000));
}

TEST(Fleet, TellsOfDroppedEventsForADayAfterTheLast) {
  Milliseconds now = 0;
  Fleet fleet({}, [&] { return now; });
  const auto dropped_after = [&](Milliseconds hours, std::int64_t dropped) {
    now += hours * 3'600'000;
    wire::Report report{.node = "gpu", .dropped = dropped};
    fleet.Take(report, /*is_new_run=*/false);
    return fleet.Current()->at(0)->dropped;
  };
  EXPECT_EQ(dropped_after(1, 3), 3);
  EXPECT_EQ(dropped_after(23, 3), 3);
  EXPECT_EQ(dropped_after(2, 3), 0);
  EXPECT_EQ(dropped_after(1, 4), 4);
}

TEST(Fleet, IsMirroredWithItsPartsAndHistoryOrAsksForAllAgain) {
  Milliseconds now = 0;
  const auto clock = [&] { return now; };
  Fleet leader({}, clock);
  Fleet follower({}, clock);
  const auto hear = [&](bool with_parts, double busy) {
    wire::Report report{
        .node = "gpu",
        .collectors = {{std::string(collector::kKubelet), std::string(source_state::kOk)}},
        .cards = {{.uuid = "GPU-a1", .gauges = {.busy = busy}}}};
    if (with_parts) report.devices.emplace();
    leader.Take(report, /*is_new_run=*/false);
  };
  const auto mirror = [&](const Fleet::Wish& wish) {
    return follower.Mirror(
        wire::DecodeEchoes(wire::EncodeEchoes(leader.Echoes(wish)))->echoes.at(0));
  };
  hear(/*with_parts=*/true, 0.9);
  const std::int64_t revision = leader.Echoes({}).revision;
  EXPECT_TRUE(leader.Echoes({revision}).echoes.empty());
  hear(/*with_parts=*/false, 0);
  EXPECT_FALSE(mirror({revision}));
  EXPECT_TRUE(follower.Current()->empty());
  EXPECT_TRUE(mirror({.with_history = true}));
  EXPECT_TRUE(mirror({revision}));
  EXPECT_NE(follower.Current()->at(0)->devices, nullptr);
  CardReading reading{.node = "gpu", .uuid = "GPU-a1"};
  follower.AddTraces({Now() + 60, 60, 10}, reading);
  EXPECT_THAT(reading.trace.peaks, testing::Contains(9000));

  now += 86'400'000;
  EXPECT_EQ(follower.Current()->at(0)->age, Host::Age::kLost);
  hear(/*with_parts=*/false, 0);
  EXPECT_FALSE(mirror({revision}));
}

}  // namespace
}  // namespace xpuview::state
