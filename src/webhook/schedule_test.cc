#include "webhook/schedule.h"

#include <gtest/gtest.h>

namespace xpuview::webhook {
namespace {

class ScheduleTest : public testing::Test {
 protected:
  // In `url`, {} stands for a number that differs for each.
  void Add(int count, std::string_view url, bool is_own, std::int64_t tries = 0) {
    for (int i = 0; i < count; ++i) {
      const std::string text = fmt::format(fmt::runtime(url), i);
      const Route route{settings::WebhookUrl::Parse(text).value()};
      waiting_.push_back(
          {{.id = std::to_string(++ids_), .url = text, .is_own = is_own, .tries = tries},
           std::make_shared<const Route>(route)});
    }
    schedule_.Refill(waiting_, now_);
  }

  std::vector<Parcel> TakeAll() {
    std::vector<Parcel> taken;
    while (std::optional<Parcel> parcel = schedule_.Take(now_)) {
      std::erase_if(waiting_,
                    [&](const Parcel& p) { return p.delivery.id == parcel->delivery.id; });
      taken.push_back(std::move(*parcel));
    }
    return taken;
  }

  // Answers all that may start now, and returns how many that was.
  std::size_t Answer(const Reply& reply) {
    const std::vector<Parcel> taken = TakeAll();
    for (const Parcel& parcel : taken) schedule_.Finish(parcel, reply, now_);
    return taken.size();
  }

  std::size_t AnswerForAnHour(const Reply& reply) {
    std::size_t tries = 0;
    for (const Milliseconds end = now_ + 3'600'000; now_ < end; now_ += 1000) {
      tries += Answer(reply);
    }
    return tries;
  }

  void Wait(Milliseconds time) { now_ += time; }

 private:
  Schedule schedule_;
  std::vector<Parcel> waiting_;
  Milliseconds now_ = 1'000'000;
  int ids_ = 0;
};

TEST_F(ScheduleTest, AReceiverThatIsDownIsOnlyProbedUntilItAnswers) {
  Add(200, "http://a.example", /*is_own=*/false);
  EXPECT_NEAR(static_cast<double>(AnswerForAnHour({503})), 125, 5);
  Wait(30'000);
  EXPECT_EQ(Answer({200}), 1U);
  EXPECT_EQ(Answer({200}), std::size_t{Schedule::kMostOfUrl});
}

TEST_F(ScheduleTest, SoIsAHostOnWhichJobsNamedManyUrls) {
  Add(200, "http://a.example/{}", /*is_own=*/true);
  EXPECT_NEAR(static_cast<double>(AnswerForAnHour({})), 125, 5);
  Wait(30'000);
  EXPECT_EQ(Answer({200}), 1U);
  EXPECT_EQ(Answer({200}), std::size_t{Schedule::kMostOfHost});
}

TEST_F(ScheduleTest, RefusedMessagesPauseNothing) {
  Add(20, "http://a.example", /*is_own=*/false);
  for (int round = 0; round < 5; ++round) EXPECT_GT(Answer({422}), 0U);
}

TEST_F(ScheduleTest, AMessageThatKeepsFailingGoesAfterANewOne) {
  Add(3, "http://a.example", /*is_own=*/false, /*tries=*/5);
  Add(1, "http://a.example", /*is_own=*/false);
  EXPECT_EQ(TakeAll().at(0).delivery.tries, 0);
}

TEST_F(ScheduleTest, RetryAfterPausesTheWholeReceiver) {
  Add(2, "http://a.example", /*is_own=*/false);
  Answer({429, 90'000});
  Wait(89'999);
  EXPECT_EQ(Answer({200}), 0U);
  Wait(1);
  EXPECT_EQ(Answer({200}), 1U);
}

TEST_F(ScheduleTest, OneDeadUrlDoesNotPauseItsHost) {
  Add(10, "http://a.example/dead", /*is_own=*/true);
  while (Answer({503}) > 0) continue;
  Add(1, "http://a.example/alive", /*is_own=*/true);
  EXPECT_EQ(TakeAll().at(0).delivery.url, "http://a.example/alive");
}

TEST_F(ScheduleTest, HangingHostsLeaveRoomForReceiversAndForHostsThatAnswer) {
  Add(1, "http://good.example", /*is_own=*/true);
  Answer({200});
  Add(200, "http://h{}.example", /*is_own=*/true);
  EXPECT_EQ(TakeAll().size(), 48U);
  Add(1, "http://good.example", /*is_own=*/true);
  Add(1, "http://h0.example", /*is_own=*/false);
  EXPECT_EQ(TakeAll().size(), 2U);
}

TEST(RetryTime, DoublesWithJitterUpToAnHourAndEndsWithTheDay) {
  EXPECT_EQ(RetryTime({.tries = 0}, {500}, 0, 1), 1);
  EXPECT_EQ(RetryTime({.tries = 6}, {500}, 0, 0), 64);
  EXPECT_EQ(RetryTime({.tries = 6}, {500}, 0, 1), 48);
  EXPECT_EQ(RetryTime({.tries = 1000}, {500}, 0, 0), 3600);
  EXPECT_EQ(RetryTime({}, {503, 120'000}, 0, 1), 120);
  EXPECT_EQ(RetryTime({}, {503, 999'000'000}, 0, 1), 3600);
  EXPECT_EQ(RetryTime({.tries = 30}, {500}, 86'000, 0), 86'400);
}

}  // namespace
}  // namespace xpuview::webhook
