#include "http/server.h"

#include <thread>

#include "http/test_client.h"

namespace xpuview::http {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Server, HandsOverTheRequestAsItCame) {
  TestServer server;
  TestClient client(server->url());
  client.Send("POST //a/b%20c?x=1+2 HTTP/1.1\r\nX-Name: Value\r\nContent-Length: 4\r\n\r\nbody");
  const auto exchange = server.Next();
  const Request& request = exchange->request();
  EXPECT_EQ(request.method, "POST");
  EXPECT_EQ(request.path, "//a/b%20c");
  EXPECT_EQ(request.query, "x=1+2");
  EXPECT_EQ(request.Header("x-name"), "Value");
  EXPECT_EQ(request.body, "body");
  EXPECT_EQ(request.peer, "127.0.0.1");
  EXPECT_FALSE(request.is_secure);
  exchange->Reply({201, {{"X-Answer", "yes"}}, "made"});
  EXPECT_THAT(client.Read("made"), AllOf(StartsWith("HTTP/1.1 201"), HasSubstr("X-Answer: yes\r\n"),
                                         HasSubstr("Length: 4\r\n"), Not(HasSubstr("Type"))));
  EXPECT_TRUE(client.Pings());
}

TEST(Server, OtherMethodsReachTheHandler) {
  TestServer server;
  for (const std::string method : {"OPTIONS", "PUT", "PATCH", "DELETE", "TRACE"}) {
    TestClient client(server->url());
    client.Send(method + " http://x/a?b HTTP/1.1\r\n\r\n");
    const auto exchange = server.Next();
    EXPECT_EQ(exchange->request().method, method);
    EXPECT_EQ(exchange->request().path, "/a");
  }
}

TEST(Server, AnswersRequestsSentAheadInOrder) {
  TestServer server;
  TestClient client(server->url());
  client.Send(Get("/slow"));
  const auto slow = server.Next();
  client.Send(Get("/ping"));
  ASSERT_TRUE(TestClient(server->url()).Pings());
  slow->Reply({.body = "first"});
  EXPECT_THAT(client.Read("pong"), HasSubstr("\r\n\r\nfirstHTTP/1.1 200"));
}

TEST(Server, HeadAndNoContentHaveNoBody) {
  TestServer server;
  TestClient client(server->url());
  client.Send("HEAD /a HTTP/1.1\r\n\r\nHEAD /b HTTP/1.1\r\n\r\n" + Get("/c") + Get("/ping"));
  server.Next()->Reply({.body = "hidden"});
  const auto stream = server.Next();
  stream->Begin({.body = "hidden"});
  server.Next()->Reply({.status = 204, .body = "hidden"});
  EXPECT_FALSE(stream->Write("hidden"));
  EXPECT_THAT(client.Read("pong"), AllOf(HasSubstr("Length: 6\r\n"), Not(HasSubstr("hidden"))));
}

TEST(Server, HeadersCannotBreakTheReply) {
  TestServer server;
  TestClient client(server->url());
  client.Send(Get("/a"));
  server.Next()->Reply(
      {200,
       {{"A", "x\r\n bad"}, {"B", "x\nbad: 1"}, {"bad:", "x"}, {"content-length", "9"}},
       "ok"});
  EXPECT_THAT(client.Read("ok"), AllOf(Not(HasSubstr("bad")), HasSubstr("Length: 2\r\n")));
}

TEST(Server, RefusesARequestWhoseEndIsInDoubt) {
  TestServer server;
  for (const std::string request :
       {"POST /ping HTTP/1.1\r\nContent-Length: 0\r\nContent-Length: 5\r\n\r\n",
        "POST /ping HTTP/1.1\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "POST /ping HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
        "POST /ping HTTP/1.1\r\nContent-Length : 5\r\n\r\n",
        "POST /ping HTTP/1.1\r\nContent-Length: +0\r\n\r\n",
        "HEAD /ping HTTP/1.1\r\nContent-Length: 5\r\n\r\n"}) {
    TestClient client(server->url());
    client.Send(request + Get("/ping"));
    EXPECT_THAT(client.Read(), AllOf(StartsWith("HTTP/1.1 400"), Not(HasSubstr("pong"))))
        << request;
  }
}

TEST(Server, ReadsAChunkedBodyAndThenCloses) {
  TestServer server;
  TestClient client(server->url());
  client.Send(
      "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n");
  const auto exchange = server.Next();
  exchange->Reply({.body = exchange->request().body});
  EXPECT_THAT(client.Read(), EndsWith("\r\n\r\nab"));
}

TEST(Server, StreamsInChunksOrUntilItCloses) {
  TestServer server;
  for (const auto& [version, body] :
       {std::pair("1.1", "1\r\na\r\n2\r\nbc\r\n0\r\n\r\n"), {"1.0", "\r\n\r\nabc"}}) {
    TestClient client(server->url());
    client.Send(fmt::format("GET /a HTTP/{}\r\nConnection: keep-alive\r\n\r\n", version));
    const auto stream = server.Next();
    stream->Begin({.body = "a"});
    EXPECT_TRUE(stream->Write(""));
    EXPECT_TRUE(stream->Write("bc"));
    stream->End();
    EXPECT_THAT(client.Read(body), AllOf(EndsWith(body), Not(HasSubstr("Length"))));
    EXPECT_EQ(client.Pings(), version == std::string("1.1"));
  }
}

TEST(Server, ADroppedExchangeIs500AndADroppedStreamIsCut) {
  TestServer server;
  TestClient client(server->url());
  client.Send(Get("/a"));
  server.Next();
  EXPECT_THAT(client.Read("}}\n"), StartsWith("HTTP/1.1 500"));
  client.Send(Get("/a"));
  auto stream = server.Next();
  stream->Begin({.body = "a"});
  client.Read("a\r\n");
  stream.reset();
  EXPECT_EQ(client.Read(), "");
}

TEST(Server, NoticesThatAQuietClientHasGone) {
  TestServer server;
  for (const bool is_stream : {false, true}) {
    TestClient client(server->url());
    client.Send(Get("/a"));
    const auto exchange = server.Next();
    if (is_stream) {
      exchange->Begin({});
      client.Read("\r\n\r\n");
    }
    EXPECT_TRUE(exchange->IsOpen());
    client.Close();
    EXPECT_TRUE(Eventually([&] { return !exchange->IsOpen() && server->connections() == 0; }));
    EXPECT_FALSE(exchange->Write("late"));
  }
}

TEST(Server, StopEndsStreamsAndWaitsForReplies) {
  TestServer server;
  TestClient idle(server->url());
  TestClient listening(server->url());
  TestClient asking(server->url());
  ASSERT_TRUE(idle.Pings());
  listening.Send(Get("/a"));
  const auto stream = server.Next();
  stream->Begin({.body = "a"});
  asking.Send(Get("/b"));
  const auto question = server.Next();

  std::thread stopper([&] { server->Stop(kNever); });
  EXPECT_EQ(idle.Read(), "");
  EXPECT_THAT(listening.Read(), EndsWith("a\r\n0\r\n\r\n"));
  EXPECT_FALSE(question->IsOpen());
  question->Reply({.body = "answer"});
  EXPECT_THAT(asking.Read(), AllOf(HasSubstr("Connection: close"), EndsWith("answer")));
  stopper.join();
}

TEST(Server, AnExchangeOutlivesTheGraceAndTheServer) {
  std::optional<TestServer> server(std::in_place);
  TestClient client((*server)->url());
  client.Send(Get("/a"));
  const auto exchange = server->Next();
  (*server)->Stop(10);
  server.reset();
  exchange->Reply({.body = "late"});
  EXPECT_FALSE(exchange->IsOpen());
  EXPECT_EQ(client.Read(), "");
}

TEST(Listen, NamesWhatIsWrongWithAnAddress) {
  for (const char* address :
       {"", "8750", "localhost", "::1:80", "[::1]", "[]:80", ":65536", ":a"}) {
    const auto server = Server::Listen({.address = address});
    ASSERT_FALSE(server) << address;
    EXPECT_THAT(server.error().message, HasSubstr("HOST:PORT"));
  }
  const TestServer first;
  const auto second = Server::Listen({.address = first->url().substr(7)});
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().message, HasSubstr("choose another port"));
}

TEST(Listen, TakesLocalhostAndAPortThatWasJustInUse) {
  const TestServer first({.address = "localhost:0"});
  EXPECT_THAT(first->url(), StartsWith("http://127.0.0.1:"));
  EXPECT_TRUE(first->IsLoopback());
  TestClient client(first->url());
  ASSERT_TRUE(client.Pings());
  first->Stop(0);
  const TestServer second({.address = first->url().substr(7)});
  EXPECT_TRUE(TestClient(second->url()).Pings());
}

TEST(Listen, TakesIpv6) {
  const auto server = Server::Listen({.address = "[::1]:0"});
  if (!server) {
    ASSERT_EQ(server.error().kind, ErrorKind::kFailed);
    GTEST_SKIP() << server.error().message;
  }
  EXPECT_TRUE((*server)->IsLoopback());
  (*server)->Start(
      [](const auto& exchange) { exchange->Reply({.body = exchange->request().peer}); });
  TestClient client((*server)->url());
  client.Send(Get("/", "Connection: close\r\n"));
  EXPECT_THAT(client.Read(), EndsWith("\r\n::1"));
}

}  // namespace
}  // namespace xpuview::http
