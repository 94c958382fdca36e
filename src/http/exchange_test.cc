#include "http/exchange.h"

#include <gtest/gtest.h>

namespace xpuview::http {
namespace {

TEST(Decode, PlusIsASpaceOnlyInAQuery) {
  EXPECT_EQ(DecodePath("/a+b%2Fc%c3%A9").value(), "/a+b/cé");
  EXPECT_EQ(DecodeQuery("a+b=c%2B%26&&flag&l=x=y&=").value(),
            (Fields{{"a b", "c+&"}, {"flag", ""}, {"l", "x=y"}, {"", ""}}));
}

TEST(Decode, RefusesBrokenEscapesAndNul) {
  for (const char* text : {"%", "a%4", "%4g", "%zz", "%-1", "%00"}) {
    ASSERT_FALSE(DecodePath(text)) << text;
    EXPECT_EQ(DecodePath(text).error().kind, ErrorKind::kUsage);
    EXPECT_FALSE(DecodeQuery(text)) << text;
    EXPECT_FALSE(DecodeQuery(std::string("a=") + text)) << text;
  }
}

}  // namespace
}  // namespace xpuview::http
