#include "access/gate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "access/memo.h"
#include "access/recent.h"
#include "kube/api/kubeconfig_files.h"

namespace xpuview::access {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct FakeReviewer final : kube::Reviewer {
  Result<std::optional<kube::Subject>> ReviewToken(
      std::string_view token, const std::vector<std::string>& /*audiences*/) override {
    ++asked;
    if (failure) return Failure(*failure);
    const auto found = holders.find(std::string(token));
    return found != holders.end() ? std::optional(found->second) : std::nullopt;
  }

  Result<bool> ReviewAccess(const kube::Subject& subject, const kube::Right& right) override {
    ++asked;
    if (failure) return Failure(*failure);
    std::vector<std::string> names = subject.groups;
    names.push_back(subject.user);
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      return grants.contains(fmt::format("{} {} {} {}/{}", name, right.verb, right.resource,
                                         right.namespace_name, right.name));
    });
  }

  std::map<std::string, kube::Subject> holders = {
      {"ann-token", {.user = "ann"}},
      {"bob-token", {.user = "bob"}},
      {"pod-token",
       {.user = "system:serviceaccount:vision:default",
        .extra = {{"authentication.kubernetes.io/pod-name", {"train-0"}},
                  {"authentication.kubernetes.io/pod-uid", {"u-1"}}}}}};
  std::set<std::string> grants = {"ann list pods vision/", "ann patch nodes /gpu-1",
                                  "bob list pods /", "bob list events /"};
  std::optional<Error> failure;
  int asked = 0;
};

template <typename T>
int StatusOf(const Admitted<T>& outcome) {
  return outcome ? 200 : outcome.error().status;
}

http::Fields Bearer(const std::string& token) { return {{"authorization", "Bearer " + token}}; }

class GateTest : public ::testing::Test {
 protected:
  void Open(settings::AccessSettings access, std::int64_t rate = 0) {
    gate = Gate::Open({.access = std::move(access),
                       .requests_per_second = rate,
                       .reviewer = api,
                       .clock = [this] { return now; }},
                      stop)
               .value();
  }

  auto Admit(http::Fields headers = {}, const char* peer = "10.0.0.1") const {
    return gate->Admit({.headers = std::move(headers), .peer = peer});
  }
  auto As(const std::string& token) const { return Admit(Bearer(token)).value(); }

  std::string Complaint(GateOptions options) const {
    const auto opened = Gate::Open(std::move(options), stop);
    return opened ? "" : opened.error().message;
  }

  const std::shared_ptr<FakeReviewer> api = std::make_shared<FakeReviewer>();
  Stop stop;
  Milliseconds now = 0;
  std::unique_ptr<Gate> gate;
};

TEST_F(GateTest, SaysWhatAWayOfAccessLacks) {
  EXPECT_THAT(Complaint({.is_loopback = false}),
              AllOf(HasSubstr("--auth-tokens"), HasSubstr("--trusted-proxy"),
                    HasSubstr("--anonymous-read"), HasSubstr("server.access")));
  EXPECT_EQ(Complaint({.access = {.anonymous = true}, .is_loopback = false}), "");
  EXPECT_THAT(Complaint({.access = {.tokens = true}}), HasSubstr("live cluster"));
  EXPECT_THAT(Complaint({.access = {.proxies = {"::1"}}}), HasSubstr("live cluster"));
  for (const char* range : {"proxy", "10.0.0.0/33", "10.0.0.0/", ""}) {
    EXPECT_THAT(Complaint({.access = {.proxies = {range}}, .reviewer = api}),
                HasSubstr("not an IP address"));
  }
  EXPECT_THAT(Complaint({.access = {.user_header = "a b"}}), HasSubstr("header's name"));
}

TEST_F(GateTest, OnOpenLoopbackAllAreOperatorsWithoutALimit) {
  Open({}, 1);
  EXPECT_TRUE(gate->IsOpen());
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(As("junk")->Operates("gpu-1"));
  EXPECT_TRUE(As("junk")->SeesPods("").value());
  EXPECT_FALSE(Admit().value()->AsWorker().value());
  EXPECT_EQ(api->asked, 0);
  EXPECT_EQ(As("pod-token")->AsWorker().value().value().pod, "train-0");
  EXPECT_EQ(StatusOf(As("junk")->AsWorker()), 401);
}

TEST_F(GateTest, AnonymousAloneReadsAllAndChangesNothing) {
  Open({.anonymous = true});
  EXPECT_TRUE(gate->IsOpen());
  const auto caller = Admit().value();
  EXPECT_TRUE(caller->SeesPods("").value());
  EXPECT_EQ(StatusOf(caller->Operates("gpu-1")), 403);
  EXPECT_EQ(StatusOf(As("ann-token")->Operates("gpu-1")), 403);
  EXPECT_EQ(StatusOf(caller->AsWorker()), 401);
  EXPECT_EQ(api->asked, 0);
  EXPECT_EQ(As("pod-token")->AsWorker().value().value().pod_uid, "u-1");
}

TEST_F(GateTest, AnonymousBesideTokensIsReviewedAndStillOnlyReads) {
  Open({.tokens = true, .anonymous = true});
  api->grants = {"system:unauthenticated list pods open/", "system:anonymous patch nodes /gpu-1"};
  const auto caller = Admit().value();
  EXPECT_TRUE(caller->SeesPods("open").value());
  EXPECT_FALSE(caller->SeesPods("vision").value());
  EXPECT_EQ(StatusOf(caller->Operates("gpu-1")), 401);
  EXPECT_EQ(StatusOf(Admit(Bearer("junk"))), 401);
}

TEST_F(GateTest, AMissingOrBadTokenIs401) {
  Open({.tokens = true});
  EXPECT_FALSE(gate->IsOpen());
  for (const http::Fields& headers :
       {http::Fields(), Bearer("junk"), Bearer(""), {{"authorization", "Basic ann-token"}}}) {
    const auto caller = Admit(headers);
    ASSERT_EQ(StatusOf(caller), 401);
    EXPECT_EQ(caller.error().headers.at(0).first, "WWW-Authenticate");
  }
  EXPECT_EQ(StatusOf(Admit({Bearer("ann-token")[0], Bearer("bob-token")[0]})), 400);
  EXPECT_EQ(Admit({{"authorization", "bearer  ann-token"}}).value()->name(), "ann");
}

TEST_F(GateTest, EachHasTheirOwnRights) {
  Open({.tokens = true});
  const auto ann = As("ann-token");
  const auto bob = As("bob-token");
  EXPECT_TRUE(bob->SeesPods("speech").value());
  EXPECT_TRUE(bob->SeesEvents("").value());
  EXPECT_TRUE(ann->SeesPods("vision").value());
  EXPECT_FALSE(ann->SeesPods("speech").value());
  EXPECT_FALSE(ann->SeesPods("").value());
  EXPECT_FALSE(ann->SeesEvents("").value());
  EXPECT_TRUE(ann->Operates("gpu-1"));
  EXPECT_EQ(StatusOf(ann->Operates("gpu-2")), 403);
  EXPECT_EQ(StatusOf(bob->Operates("gpu-1")), 403);
}

TEST_F(GateTest, AWorkerIsAServiceAccountBoundToAPod) {
  Open({.tokens = true});
  api->holders["unbound"] = {.user = api->holders["pod-token"].user};
  api->holders["ann-token"].extra = api->holders["pod-token"].extra;
  EXPECT_EQ(As("pod-token")->AsWorker().value().value().namespace_name, "vision");
  EXPECT_EQ(StatusOf(As("unbound")->AsWorker()), 403);
  EXPECT_EQ(StatusOf(As("ann-token")->AsWorker()), 403);
}

TEST_F(GateTest, AKeptCallerFollowsChangesOnceTheCacheHasLapsed) {
  Open({.tokens = true, .cache_seconds = 30});
  const auto ann = As("ann-token");
  ASSERT_TRUE(ann->SeesPods("vision").value());
  api->grants.clear();
  now += 29'999;
  EXPECT_TRUE(As("ann-token")->SeesPods("vision").value());
  now += 1;
  EXPECT_FALSE(ann->SeesPods("vision").value());
  EXPECT_TRUE(ann->Renew());
  api->holders.clear();
  now += 30'000;
  EXPECT_EQ(StatusOf(ann->Renew()), 401);
}

TEST_F(GateTest, ABadTokenIsRememberedOnlyBriefly) {
  Open({.tokens = true});
  ASSERT_FALSE(Admit(Bearer("new")));
  api->holders["new"] = {.user = "cy"};
  EXPECT_FALSE(Admit(Bearer("new")));
  now += 5000;
  EXPECT_TRUE(Admit(Bearer("new")));
}

TEST_F(GateTest, NoAnswerOutlastsTheTokensOwnExpiry) {
  Open({.tokens = true});
  for (const auto& [seconds_left, status] : {std::pair(-1, 401), {3600, 200}}) {
    std::string claims =
        kube::EncodeBase64(fmt::format(R"({{"sub":"???>>>","exp":{}}})", Now() + seconds_left));
    std::erase(claims, '=');
    std::replace(claims.begin(), claims.end(), '/', '_');
    std::replace(claims.begin(), claims.end(), '+', '-');
    const std::string token = "head." + claims + ".signature";
    api->holders[token] = {.user = "cy"};
    EXPECT_EQ(StatusOf(Admit(Bearer(token))), status);
  }
}

TEST_F(GateTest, AnAnswerStandsFiveMinutesMoreWhileTheApiServerIsAway) {
  Open({.tokens = true, .cache_seconds = 30});
  ASSERT_TRUE(As("ann-token")->SeesPods("vision").value());
  api->failure = Error{ErrorKind::kFailed, "cannot reach"};
  now += 329'999;
  EXPECT_TRUE(As("ann-token")->SeesPods("vision").value());
  const int asked = api->asked;
  EXPECT_EQ(StatusOf(As("ann-token")->SeesPods("speech")), 503);
  EXPECT_EQ(StatusOf(Admit(Bearer("bob-token"))), 503);
  now += 1;
  EXPECT_EQ(StatusOf(Admit(Bearer("ann-token"))), 503);
  EXPECT_EQ(api->asked, asked);
  api->failure.reset();
  now += 2000;
  for (int tries = 0; tries < 20'000 && !Admit(Bearer("bob-token")); ++tries) stop.Sleep(1);
  EXPECT_TRUE(Admit(Bearer("bob-token")));
}

TEST_F(GateTest, PassesOnThatTheServerMayNotReview) {
  Open({.tokens = true});
  api->failure = Error{ErrorKind::kForbidden, "bind system:auth-delegator"};
  const auto caller = Admit(Bearer("ann-token"));
  ASSERT_EQ(StatusOf(caller), 503);
  EXPECT_THAT(caller.error().message, HasSubstr("system:auth-delegator"));
}

TEST_F(GateTest, JunkTokensCannotFloodTheApiServer) {
  Open({.tokens = true});
  ASSERT_TRUE(Admit(Bearer("ann-token")));
  now += 60'000;
  for (int i = 0; i < 50; ++i) {
    EXPECT_EQ(StatusOf(Admit(Bearer(std::to_string(i)))), i < 20 ? 401 : 429);
  }
  EXPECT_EQ(api->asked, 21);
  EXPECT_TRUE(Admit(Bearer("ann-token")));
  EXPECT_TRUE(Admit(Bearer("bob-token"), "10.0.0.2"));
}

TEST_F(GateTest, OnlyAProxyIsBelieved) {
  Open({.proxies = {"10.0.0.0/31", "fd00::1"}});
  api->grants = {"b list pods vision/", "system:authenticated list events /"};
  const http::Fields::value_type user{"x-forwarded-user", "cy"};
  const auto caller = Admit({user, {"x-forwarded-groups", "a, b"}}).value();
  EXPECT_TRUE(caller->SeesPods("vision").value());
  EXPECT_TRUE(caller->SeesEvents("").value());
  EXPECT_FALSE(Admit({user}, "fd00::1").value()->SeesPods("vision").value());
  EXPECT_EQ(StatusOf(Admit({user}, "10.0.0.2")), 401);
  EXPECT_EQ(StatusOf(Admit({user, user})), 400);
  EXPECT_EQ(StatusOf(Admit({{"x-forwarded-user", "\xff"}})), 400);
  EXPECT_EQ(StatusOf(Admit({user, {"transfer-encoding", "chunked"}})), 411);
  EXPECT_EQ(StatusOf(Admit()), 401);
  EXPECT_EQ(StatusOf(Admit(Bearer("ann-token"))), 401);
  EXPECT_EQ(StatusOf(Admit({user, Bearer("pod-token")[0]}).value()->AsWorker()), 403);
}

TEST_F(GateTest, EachUserAndEachAnonymousAddressHasARate) {
  Open({.tokens = true, .anonymous = true}, 2);
  for (int i = 0; i < 4; ++i) ASSERT_TRUE(Admit(Bearer("ann-token")) && Admit());
  const auto refused = Admit(Bearer("ann-token"), "10.0.0.2");
  ASSERT_EQ(StatusOf(refused), 429);
  EXPECT_EQ(refused.error().headers, (http::Fields{{"Retry-After", "1"}}));
  EXPECT_EQ(StatusOf(Admit()), 429);
  EXPECT_TRUE(Admit(Bearer("bob-token")));
  EXPECT_TRUE(Admit({}, "10.0.0.2"));
  now += 500;
  EXPECT_TRUE(Admit());
  EXPECT_FALSE(Admit());
}

TEST(Memo, DuringAnOutageNobodyWaitsOutTheNextTry) {
  using Reply = Result<Memo<int>::Fresh>;
  Milliseconds now = 0;
  Stop thaw;
  Memo<int> memo(10, [&] { return now; });
  ASSERT_EQ(memo.Get("key", [] { return Reply({1, 0}); }), 1);
  ASSERT_EQ(memo.Get("key", []() -> Reply { return Fail("away"); }), 1);
  now += 2000;
  const auto frozen = [&] {
    thaw.Sleep(20'000);
    return Reply({2, 0});
  };
  EXPECT_EQ(memo.Get("key", frozen), 1);
  EXPECT_FALSE(memo.Get("other", frozen));
  thaw.Request();
}

TEST(Recent, ForgetsWhatWasUsedLongestAgo) {
  Recent<int> recent(2);
  recent.Put("a", 1);
  recent.Put("b", 2);
  recent.Find("a");
  recent.Put("c", 3);
  EXPECT_EQ(recent.Find("b"), nullptr);
  EXPECT_NE(recent.Find("a"), nullptr);
}

}  // namespace
}  // namespace xpuview::access
