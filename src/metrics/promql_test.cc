#include "metrics/promql.h"

#include <gtest/gtest.h>

namespace xpuview::metrics {
namespace {

std::string Selected(const std::vector<std::string>& texts) {
  const Result<Filter> filter = Filter::ParseAll(texts);
  return filter ? filter->Select("up") : "refused";
}

TEST(Filter, TakesMatchersWithOrWithoutQuotes) {
  EXPECT_EQ(Selected({}), "{up}");
  EXPECT_EQ(Selected({"cluster=prod", R"({ env =~ 'a|b,c' , zone!="" })"}),
            R"({up,cluster="prod",env=~"a|b,c",zone!=""})");
}

TEST(Filter, AValueStaysAValue) {
  EXPECT_EQ(Selected({R"(a=x"} or {b="\)"}), R"({up,a="x\"} or {b=\"\\"})");
  EXPECT_EQ(Selected({"a=\"x\ny\""}), R"({up,a="x\x0ay"})");
}

TEST(Filter, RefusesAllElse) {
  for (const std::string text : {"", "{}", "prod", "a=", "=b", "a b=c", "1a=b", "a=\"b", "a=\"b\"c",
                                 "a=\"b\"} or {c=\"d\"", "__name__=up"}) {
    EXPECT_EQ(Selected({text}), "refused") << text;
  }
}

TEST(HistoryFor, CoversTheWindowInABoundedNumberOfSteps) {
  for (const Time window : {1, 7, 59, 61, 600, 3600, 3601, 86'400, 90 * 86'400}) {
    const History history = HistoryFor(window, 0);
    EXPECT_GE(history.step * history.steps, window);
    EXPECT_LT(history.step * (history.steps - 1), std::max(window, kStaleAfter));
    EXPECT_LE(history.steps, 300);
  }
  EXPECT_EQ(HistoryFor(3600, 5), (History{5, 60, 60}));
}

}  // namespace
}  // namespace xpuview::metrics
