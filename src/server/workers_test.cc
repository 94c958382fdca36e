#include "server/workers.h"

#include <gtest/gtest.h>

#include <future>

namespace xpuview::server {
namespace {

TEST(Workers, ACallerWithMuchWaitingHoldsUpNoOther) {
  std::promise<void> release;
  std::promise<void> started;
  std::promise<void> served;
  std::promise<void> drained;
  Workers workers({.threads = 2, .running_each = 1, .waiting_each = 2});
  ASSERT_TRUE(workers.Post("greedy", [&] {
    started.set_value();
    release.get_future().wait();
  }));
  started.get_future().wait();
  std::future<void> last = drained.get_future();
  EXPECT_TRUE(workers.Post("greedy", [] {}));
  EXPECT_TRUE(workers.Post("greedy", [&] { drained.set_value(); }));
  EXPECT_FALSE(workers.Post("greedy", [] {}));

  EXPECT_TRUE(workers.Post("modest", [&] { served.set_value(); }));
  served.get_future().wait();
  EXPECT_EQ(last.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  release.set_value();
  last.wait();
}

}  // namespace
}  // namespace xpuview::server
