#include "access/cookie.h"

#include <gtest/gtest.h>

namespace xpuview::access {
namespace {

http::Request FromBrowserWith(const SealedToken& sealed) {
  std::string cookies;
  for (const auto& [name, value] : sealed.cookies) cookies += value.substr(0, value.find(';') + 2);
  return {.headers = {{"cookie", cookies}, {std::string(kConsoleHeader), sealed.key}}};
}

TEST(Cookie, TokensOfAnyLengthFitWhatABrowserKeeps) {
  for (const std::size_t length : {1, 2, 3, 2683, 2684, 2685, 9000, 10'784}) {
    const std::string token(length, 't');
    const SealedToken sealed = SealToken(token, {}, "/gpus").value();
    for (const auto& [name, value] : sealed.cookies) EXPECT_LT(value.size(), 4096);
    const http::Request request = FromBrowserWith(sealed);
    EXPECT_EQ(UnsealToken(request), token);
    EXPECT_EQ(ForgetToken(request, "/gpus").size(), sealed.cookies.size());
  }
  EXPECT_FALSE(SealToken(std::string(10'785, 't'), {}, ""));
}

TEST(Cookie, OneThatLacksAPartIsNoToken) {
  SealedToken sealed = SealToken(std::string(9000, 't'), {}, "").value();
  sealed.cookies.pop_back();
  EXPECT_EQ(UnsealToken(FromBrowserWith(sealed)), std::nullopt);
}

TEST(Cookie, IsSecureBehindAProxyThatEndsTls) {
  const auto is_secure = [](const char* origin) {
    return SealToken("t", {.headers = {{"origin", origin}}}, "")
        ->cookies[0]
        .second.ends_with("; Secure");
  };
  EXPECT_TRUE(is_secure("https://gpus.example.com"));
  EXPECT_FALSE(is_secure("http://localhost:8750"));
}

}  // namespace
}  // namespace xpuview::access
