#include "access/sites.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xpuview::access {
namespace {

using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;

Sites OnLoopback(const settings::AccessSettings& access = {}) {
  return Sites::From(access, true).value();
}
Sites OnNetwork(const settings::AccessSettings& access) {
  return Sites::From(access, false).value();
}

int StatusFor(const Sites& sites, http::Fields headers, bool is_secure = false) {
  const auto screened = sites.Screen({.headers = std::move(headers), .is_secure = is_secure});
  return screened ? 200 : screened.error().status;
}

void ExpectHosts(const Sites& sites, int status, std::initializer_list<const char*> hosts) {
  for (const char* host : hosts) EXPECT_EQ(StatusFor(sites, {{"host", host}}), status) << host;
}

TEST(Host, OnLoopbackOnlyLoopbackAndListedNames) {
  const Sites sites = OnLoopback({.tokens = true, .hosts = {"GPUs.example"}});
  ExpectHosts(sites, 200, {"LocalHost:1", "127.0.0.2", "[::1]", "[::1]:80", "gpus.example.:443"});
  ExpectHosts(sites, 403, {"10.0.0.1", "localhost.example", "127.0.0.1.example", "a.gpus.example"});
  ExpectHosts(OnLoopback({.tokens = true}), 403, {"other.example", "xpuview"});
}

TEST(Host, MustBeOneAndWellFormed) {
  ExpectHosts(OnLoopback(), 400, {"", "localhost:1@x", "x@localhost", "::1", "[::1", "localhost/"});
  EXPECT_EQ(StatusFor(OnLoopback(), {}), 400);
  EXPECT_EQ(StatusFor(OnLoopback(), {{"host", "localhost"}, {"host", "localhost"}}), 400);
}

TEST(Host, AnyNameOnlyWhereAllNeedATokenAndNoneIsListed) {
  ExpectHosts(OnNetwork({.tokens = true}), 200, {"other.example"});
  for (const Sites& sites : {OnNetwork({.tokens = true, .hosts = {"gpus.example"}}),
                             OnNetwork({.tokens = true, .anonymous = true}),
                             OnNetwork({.tokens = true, .proxies = {"10.0.0.1"}})}) {
    ExpectHosts(sites, 403, {"other.example"});
    ExpectHosts(sites, 200, {"10.0.0.1:80", "[fd00::1]", "localhost"});
  }
}

TEST(Host, AServicesNameWorksUntilHostsAreListed) {
  const Sites sites = OnNetwork({.anonymous = true});
  ExpectHosts(sites, 200, {"xpuview:80", "xpuview.dev.svc", "xpuview.dev.svc.cluster.local."});
  ExpectHosts(sites, 403, {"xpuview.dev", "xpuview.dev.svc.example"});
  ExpectHosts(OnNetwork({.anonymous = true, .hosts = {"gpus.example"}}), 403, {"xpuview"});
}

TEST(Origin, MustBeTheHostsOwn) {
  const auto status = [](const char* host, const char* origin, bool is_secure = false) {
    return StatusFor(OnLoopback(), {{"host", host}, {"origin", origin}}, is_secure);
  };
  EXPECT_EQ(status("localhost:8750", "http://localhost:8750"), 200);
  EXPECT_EQ(status("localhost:443", "https://localhost"), 200);
  EXPECT_EQ(status("localhost", "http://localhost", true), 403);
  for (const char* origin : {"null", "", "http://localhost:3000", "http://localhost",
                             "http://127.0.0.1:8750", "http://localhost:8750.example"}) {
    EXPECT_EQ(status("localhost:8750", origin), 403) << origin;
  }
}

TEST(Origin, AListedOneGetsCorsHeaders) {
  const Sites sites = OnLoopback({.origins = {"https://Board.example:443/"}});
  const auto screen = [&](const char* method, const char* origin) {
    return sites.Screen({.method = method, .headers = {{"host", "localhost"}, {"origin", origin}}});
  };
  const http::Fields headers = screen("GET", "https://board.example").value();
  EXPECT_THAT(headers,
              testing::Contains(Pair("Access-Control-Allow-Origin", "https://board.example")));
  EXPECT_THAT(headers, testing::Contains(Pair("Vary", "Origin")));
  EXPECT_THAT(headers, Not(testing::Contains(Key("Access-Control-Allow-Credentials"))));
  EXPECT_THAT(screen("OPTIONS", "https://board.example").value(),
              testing::Contains(Key("Access-Control-Allow-Headers")));
  EXPECT_FALSE(screen("GET", "http://board.example"));
}

TEST(Sites, RefusesEntriesThatCouldNeverMatch) {
  for (const char* text : {"*", "null", "board.example", "https://board.example/page"}) {
    EXPECT_FALSE(Sites::From({.origins = {text}}, true)) << text;
  }
  for (const char* text : {"*.example", "", "https://gpus.example"}) {
    EXPECT_FALSE(Sites::From({.hosts = {text}}, true)) << text;
  }
}

}  // namespace
}  // namespace xpuview::access
