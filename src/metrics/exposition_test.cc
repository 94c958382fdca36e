#include "metrics/exposition.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xpuview::metrics {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Exposed {
  std::vector<std::string> series;
  std::string flaws;
  std::string error;
};

Exposed Expose(std::string_view text, std::size_t chunk = std::string_view::npos) {
  Exposed parsed;
  ExpositionParser parser([&](const Series& series) {
    std::string& line = parsed.series.emplace_back(series.name);
    for (const auto& [key, value] : series.labels) line += fmt::format(" {}=<{}>", key, value);
    line +=
        fmt::format(" {}{}", series.value, series.time ? fmt::format(" @{}", *series.time) : "");
  });
  Status status;
  for (; status && !text.empty(); text.remove_prefix(std::min(chunk, text.size()))) {
    status = parser.Feed(text.substr(0, chunk));
  }
  if (status) status = parser.Finish();
  if (!status) parsed.error = status.error().message;
  parsed.flaws = parser.Flaws();
  return parsed;
}

TEST(Exposition, ReadsEveryFormHoweverItIsCut) {
  const std::string text =
      "# HELP a x\n\na 1\r\n  b { x = \"1\" , y=\"\", }\t+Inf\r"
      R"(c{x="q\"\\\n}, #\t",y="\\"} -1.5e3 1700000000123)"
      "\n{\"d.e\",\"f g\"=\"h\"} nan 1700000000.5 # {trace=\"t\"} 1\n# EOF\nlast{} 0";
  for (const std::size_t chunk : {1, 2, 7, 1000}) {
    const Exposed parsed = Expose(text, chunk);
    EXPECT_THAT(parsed.series, ElementsAre("a 1", "b x=<1> y=<> inf",
                                           "c x=<q\"\\\n}, #\\t> y=<\\> -1500 @1700000000",
                                           "d.e f g=<h> nan @1700000000", "last 0"));
    EXPECT_EQ(parsed.flaws + parsed.error, "");
  }
}

TEST(Exposition, ABadLineCostsOnlyItself) {
  for (const std::string_view bad : {"a", "a{x=\"1\"}", "a{x=1} 1", "a{x=\"1} 1", "a{x=\"1\" 1",
                                     "a{,} 1", "a{x} 1", "a{x=\"1\",x=\"2\"} 1", "a 1,5", "a 1 now",
                                     "a 1 2 3", "1a 1", "{x=\"1\"} 1", "a 0x10", "a 1e999"}) {
    const Exposed parsed = Expose(fmt::format("first 1\n{}\nlast 2\n", bad));
    EXPECT_THAT(parsed.series, ElementsAre("first 1", "last 2")) << bad;
    EXPECT_THAT(parsed.flaws, HasSubstr("1 line that cannot be read, such as line 2: ")) << bad;
  }
}

TEST(Exposition, RefusesOtherText) {
  EXPECT_THAT(Expose("<html>\n<p>Log in</p>\n").error,
              HasSubstr("not in Prometheus's text format"));
  EXPECT_THAT(Expose("a 1\n" + std::string(kMaxLineBytes + 1, 'b'), 1 << 16).error,
              HasSubstr("line 2 is longer than the limit"));
}

}  // namespace
}  // namespace xpuview::metrics
