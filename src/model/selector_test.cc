#include "model/selector.h"

#include <gtest/gtest.h>

namespace xpuview {
namespace {

TEST(Selector, MatchesAsKubernetesDoes) {
  const StringMap labels({{"pool", "train"}, {"acme.io/cards", "8"}, {"spot", ""}});
  for (const char* text :
       {"", "pool=train", "pool == train", "pool!=serve", "zone!=a", "spot", "spot=", "!zone",
        "pool in (serve, train)", "zone notin (a)", "acme.io/cards>4,acme.io/cards<9"}) {
    EXPECT_TRUE(Selector::Parse(text).value().Matches(labels)) << text;
  }
  for (const char* text : {"pool=serve", "zone", "zone=", "!spot", "pool notin (train)", "pool>1",
                           "pool=train,zone=a"}) {
    EXPECT_FALSE(Selector::Parse(text).value().Matches(labels)) << text;
  }
}

TEST(Selector, AMalformedOneIsWrongUsage) {
  for (const char* text : {"=a", "a in (b", "a in b", "a=b c", "a>b", "a,,b", "a=b&c", "!"}) {
    const Result<Selector> parsed = Selector::Parse(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_EQ(parsed.error().kind, ErrorKind::kUsage);
  }
}

}  // namespace
}  // namespace xpuview
