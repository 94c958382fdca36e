#include <sys/resource.h>

#include <vector>

#include "http/roster.h"
#include "http/test_client.h"

namespace xpuview::http {
namespace {

using ::testing::StartsWith;

std::string Post(std::size_t size) {
  return fmt::format("POST /ping HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", size,
                     std::string(size, 'x'));
}

TEST(Limits, ALongBodyIs413EvenToAClientThatSendsItAllFirst) {
  TestServer server({.most_body_bytes = 100, .patience = kNever});
  for (const auto& [request, status] :
       {std::pair(Post(100), "200"),
        {Post(101), "413"},
        {Post(8 * kMebibyte), "413"},
        {"POST /ping HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n65\r\n", "413"}}) {
    TestClient client(server->url());
    EXPECT_TRUE(client.Send(request));
    EXPECT_THAT(client.Read("pong"), StartsWith(std::string("HTTP/1.1 ") + status));
  }
}

TEST(Limits, LongHeadersAreRefused) {
  TestServer server({.most_header_bytes = 100, .patience = kNever});
  const std::string filler(100, 'x');
  for (const std::string& request : {Get("/ping", "A: " + filler + "\r\n"), Get("/" + filler)}) {
    TestClient client(server->url());
    client.Send(request);
    EXPECT_THAT(client.Read("pong"), StartsWith("HTTP/1.1 400"));
  }
}

TEST(Limits, EndlessInputIsNotKept) {
  TestServer server({.most_body_bytes = 100, .patience = kNever});
  for (const std::string& start :
       {Get("/unanswered"), std::string("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")}) {
    TestClient client(server->url());
    client.Send(start + std::string(kMebibyte, '0'));
    EXPECT_EQ(client.Read(), "");
  }
}

TEST(Limits, AConnectionTooManyIsClosedUntilAnotherGoes) {
  TestServer server({.most_connections = 2, .most_connections_of_peer = 1, .patience = kNever});
  TestClient silent(server->url());
  TestClient second(server->url());
  EXPECT_TRUE(second.Pings());
  EXPECT_FALSE(TestClient(server->url()).Pings());
  silent.Close();
  ASSERT_TRUE(Eventually([&] { return server->connections() == 1; }));
  EXPECT_TRUE(TestClient(server->url()).Pings());
}

TEST(Limits, ACrowdIsAcceptedToItsLast) {
  TestServer server;
  std::vector<TestClient> crowd;
  while (crowd.size() < 100) crowd.emplace_back(server->url());
  EXPECT_TRUE(crowd.back().Pings());
}

TEST(Limits, OnlyPeersBeyondLoopbackHaveALimitOfTheirOwn) {
  const ServerOptions options{.most_connections_of_peer = 2};
  EXPECT_EQ(LimitReached(options, {"10.0.0.1", false}, 5, 1), "");
  EXPECT_NE(LimitReached(options, {"10.0.0.1", false}, 5, 2), "");
  EXPECT_EQ(LimitReached(options, {"127.0.0.1", true}, 5, 2), "");
}

TEST(Limits, ARequestMustArriveHoweverSteadilyItTrickles) {
  TestServer server({.most_header_bytes = kMebibyte, .patience = 100, .idle_timeout = kNever});
  EXPECT_EQ(TestClient(server->url()).Read(), "");
  for (const char* start :
       {"GET / HTTP/1.1\r\nA: ", "POST / HTTP/1.1\r\nContent-Length: 99999\r\n\r\n"}) {
    TestClient client(server->url());
    client.Send(Get("/ping") + start);
    EXPECT_TRUE(Eventually([&] { return !client.Send("x"); }));
  }
}

TEST(Limits, AnIdleConnectionIsClosed) {
  TestServer server({.patience = kNever, .idle_timeout = 20});
  TestClient client(server->url());
  ASSERT_TRUE(client.Pings());
  EXPECT_EQ(client.Read(), "");
}

TEST(Limits, QuietWorkAndQuietStreamsHaveNoDeadline) {
  TestServer server({.patience = 300, .idle_timeout = 20});
  TestClient asking(server->url());
  asking.Send(Get("/a"));
  const auto question = server.Next();
  TestClient listening(server->url());
  listening.Send(Get("/a"));
  const auto stream = server.Next();
  stream->Begin({});
  ASSERT_EQ(TestClient(server->url()).Read(), "");  // By now both deadlines have passed.
  EXPECT_TRUE(question->IsOpen());
  EXPECT_TRUE(stream->IsOpen());
}

TEST(Limits, AClientThatTakesNothingIsCut) {
  TestServer server({.patience = 300, .idle_timeout = kNever});
  TestClient client(server->url());
  client.Send(Get("/a"));
  server.Next()->Reply({.body = std::string(8 * kMebibyte, 'x')});
  EXPECT_TRUE(Eventually([&] { return server->connections() == 0; }));
}

TEST(Limits, AStreamThatLagsIsCut) {
  TestServer server({.patience = kNever, .most_lag_bytes = kMebibyte});
  TestClient client(server->url());
  client.Send(Get("/a"));
  const auto stream = server.Next();
  stream->Begin({});
  for (int piece = 0; piece < 80; ++piece) stream->Write(std::string(kMebibyte / 10, 'x'));
  EXPECT_TRUE(Eventually([&] { return !stream->Write("x"); }));
}

TEST(Limits, OneLargePieceGetsThroughWithWhatFollowsIt) {
  TestServer server({.patience = kNever, .most_unsent_bytes = kMebibyte, .most_lag_bytes = 1000});
  TestClient client(server->url());
  client.Send(Get("/a"));
  const auto stream = server.Next();
  stream->Begin({.body = std::string(16 * kMebibyte, 'x')});
  stream->Write("last");
  EXPECT_TRUE(TestClient(server->url()).Pings());
  EXPECT_GT(client.Read("last\r\n").size(), 16 * kMebibyte);
  EXPECT_TRUE(stream->IsOpen());
}

TEST(Limits, TheSlowestIsCutWhenTooMuchIsUnsent) {
  TestServer server({.patience = kNever, .most_unsent_bytes = 20 * kMebibyte});
  std::vector<TestClient> clients;
  std::vector<std::shared_ptr<Exchange>> streams;
  for (int i = 0; i < 3; ++i) {
    clients.emplace_back(server->url()).Send(Get("/a"));
    streams.push_back(server.Next());
  }
  streams[0]->Begin({.body = std::string(9 * kMebibyte, 'x')});
  clients[0].ReadSome();
  Pause(100);
  streams[1]->Begin({.body = std::string(12 * kMebibyte, 'x')});
  for (std::size_t taken = 0; taken < 2 * kMebibyte && !HasFailure();) {
    taken += std::max<std::size_t>(clients[1].ReadSome().size(), 1);
  }
  streams[2]->Begin({.body = std::string(9 * kMebibyte, 'x')});
  EXPECT_TRUE(Eventually([&] { return !streams[0]->IsOpen(); }));
  EXPECT_TRUE(streams[1]->IsOpen());
  EXPECT_TRUE(streams[2]->IsOpen());
}

TEST(Limits, TheLimitOnOpenFilesIsRaised) {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  rlimit limit{100, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_EQ(MakeRoomFor(200), 200);
  getrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_GT(limit.rlim_cur, 200);
  setrlimit(RLIMIT_NOFILE, &before);
}

}  // namespace
}  // namespace xpuview::http
