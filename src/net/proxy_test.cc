#include "net/proxy.h"

#include <gtest/gtest.h>

#include <map>

namespace xpuview::net {
namespace {

std::string ProxyFor(const std::string& url, std::map<std::string, std::string> variables) {
  return ProxyFromEnvironment(Url::Parse(url).value(),
                              [&](const char* name) { return variables[name]; });
}

bool Exempt(const std::string& url, const std::string& no_proxy) {
  return ProxyFor(url, {{"HTTPS_PROXY", "http://proxy.test"}, {"no_proxy", no_proxy}}).empty();
}

TEST(Proxy, FollowsTheScheme) {
  EXPECT_EQ(ProxyFor("https://api.test", {{"https_proxy", "proxy.test:3128"}}),
            "http://proxy.test:3128");
  EXPECT_EQ(ProxyFor("https://api.test", {{"HTTP_PROXY", "a.test"}, {"ALL_PROXY", "b.test"}}), "");
}

TEST(Proxy, NoProxyTakesNamesPortsAndNetworks) {
  EXPECT_TRUE(Exempt("https://api.corp.test", "other, CORP.test"));
  EXPECT_TRUE(Exempt("https://api.corp.test:6443", ".corp.test:6443"));
  EXPECT_TRUE(Exempt("https://192.0.2.77", "192.0.2.64/26"));
  EXPECT_TRUE(Exempt("https://[2001:db8::1]:6443", "2001:db8::/32"));
  EXPECT_TRUE(Exempt("https://api.test", "*"));
  EXPECT_TRUE(Exempt("https://localhost", ""));
  EXPECT_FALSE(Exempt("https://notcorp.test", "corp.test"));
  EXPECT_FALSE(Exempt("https://corp.test", ".corp.test"));
  EXPECT_FALSE(Exempt("https://api.test:6443", "api.test:443"));
  EXPECT_FALSE(Exempt("https://192.0.2.63", "192.0.2.64/26"));
}

TEST(Url, IsSafeToPrintAndToBuildOn) {
  EXPECT_EQ(Url::Parse("https://ada:secret@api.test/base/?q#f").value().ToString(),
            "https://api.test:443/base");
  EXPECT_EQ(PercentEncode("a b&c=/é"), "a%20b%26c%3D%2F%C3%A9");
}

}  // namespace
}  // namespace xpuview::net
