#include "http/forwarder.h"

#include "http/test_client.h"

namespace xpuview::http {
namespace {

TEST(Forwarder, FailsEachErrandOnceHoweverSlowlyItEnds) {
  TestServer server;
  std::unique_ptr<Forwarder> forwarder = Forwarder::Start().value();
  Forwarder& ending = *forwarder;
  std::vector<std::string> errors;
  const auto errand = [&](const std::function<void()>& then) {
    return Forwarder::Errand{
        .url = server->url(),
        .request = {.method = "GET", .path = "/unanswered", .headers = {{"Host", "x"}}},
        .is_wanted = [] { return true; },
        .done =
            [&errors, then](const Result<Response>& outcome) {
              errors.push_back(outcome ? "none" : outcome.error().message);
              then();
            }};
  };
  forwarder->Send(errand([&] {
    Pause(300);  // A sweep falls due meanwhile.
    ending.Send(errand([] {}));
  }));
  const std::shared_ptr<Exchange> unanswered = server.Next();
  forwarder.reset();
  EXPECT_THAT(errors, testing::ElementsAre("the server is stopping", "the server is stopping"));
}

}  // namespace
}  // namespace xpuview::http
