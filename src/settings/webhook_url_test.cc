#include "settings/webhook_url.h"

#include <gtest/gtest.h>

namespace xpuview::settings {
namespace {

bool Allows(std::string_view entry, std::string_view url) {
  return UrlPrefix::Parse(entry).value().Admits(url);
}

TEST(WebhookUrl, KeepsSecretsApartFromTheServer) {
  const WebhookUrl url = WebhookUrl::Parse("HTTPS://me:p%40ss@A.example/in/?key=a%2Fb#top").value();
  EXPECT_EQ(url.server.ToString(), "https://a.example:443");
  EXPECT_EQ(url.target, "/in/?key=a%2Fb");
  EXPECT_EQ(url.user_info, "me:p@ss");
  EXPECT_EQ(WebhookUrl::Parse("http://a.example?key=1").value().target, "/?key=1");
}

TEST(UrlPrefix, AdmitsWhatIsAtOrBelowIt) {
  for (const char* entry : {"https://a.example/in", "https://A.example:443/in/"}) {
    for (const char* url : {"https://a.example/in", "https://a.EXAMPLE:443/in/",
                            "https://a.example/in?next=../x", "https://a.example/in/a%20b/v1..2"}) {
      EXPECT_TRUE(Allows(entry, url)) << url;
    }
  }
  EXPECT_TRUE(Allows("http://[2001:db8::1]:81", "http://[2001:db8::1]:81/any"));
}

TEST(UrlPrefix, RefusesAnotherPlace) {
  for (const char* url :
       {"", "a.example/in", "http://a.example:443/in", "https://a.example:444/in",
        "https://a.example", "https://a.example/inner", "https://a.example/IN",
        "https://aa.example/in", "https://b.a.example/in", "https://a.example.b.example/in",
        "https://a.example?/in", "https://a.example#/in", "https://a.example@b.example/in"}) {
    EXPECT_FALSE(Allows("https://a.example/in", url)) << url;
  }
}

TEST(UrlPrefix, RefusesWhatCouldBeReadTwoWays) {
  for (const char* url : {"https://me@a.example/", "https://@a.example/", "https:///a.example/",
                          "https://%61.example/"}) {
    EXPECT_FALSE(Allows("https://a.example", url)) << url;
  }
  for (const std::string& rest : std::initializer_list<std::string>{
           "..", "../x", "./x", "%2e%2E/x", ".%2e", "..%2fx", "%252e%252e/x", "..;a/x", "..\\x",
           "..%5cx", "a b", "a\r\nb", "a%0a", "%", "%2", "%zz", "é", std::string(1, '\0'),
           std::string(2048, 'a')}) {
    EXPECT_FALSE(Allows("https://a.example/in", "https://a.example/in/" + rest)) << rest;
  }
}

TEST(UrlPrefix, AStarStandsForWholeLabels) {
  EXPECT_TRUE(Allows("https://*.a.example", "https://b.a.example/in"));
  EXPECT_TRUE(Allows("https://*.a.example", "https://c.b.a.example"));
  for (const char* url : {"https://a.example", "https://.a.example", "https://bba.example",
                          "https://b.example/.a.example"}) {
    EXPECT_FALSE(Allows("https://*.a.example", url)) << url;
  }
  for (const char* entry :
       {"*", "https://*", "https://*.", "https://*a.example", "https://a.*.b"}) {
    EXPECT_FALSE(UrlPrefix::Parse(entry)) << entry;
  }
}

}  // namespace
}  // namespace xpuview::settings
