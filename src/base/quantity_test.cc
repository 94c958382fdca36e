#include "base/quantity.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace xpuview {
namespace {

Quantity Parsed(std::string_view text) {
  return Quantity::Parse(text).value_or(Quantity::Unknown());
}

TEST(Quantity, PrintsAsKubernetesDoes) {
  for (const auto& [text, canonical] : {std::pair("1.5Gi", "1536Mi"),
                                        {"1000", "1k"},
                                        {"0.1", "100m"},
                                        {".5", "500m"},
                                        {"5.", "5"},
                                        {"+3000m", "3"},
                                        {"129e6", "129e6"},
                                        {"1E3", "1e3"},
                                        {"1E", "1E"},
                                        {"1024Ki", "1Mi"},
                                        {"0.5Ki", "512"},
                                        {"0Gi", "0"},
                                        {"1e-12", "1e-9"},
                                        {"-2k", "-2k"}}) {
    EXPECT_EQ(Parsed(text).ToString(), canonical) << text;
  }
}

TEST(Quantity, RefusesWhatIsOutsideTheGrammar) {
  for (const char* text :
       {"", "1K", "1ki", "Gi", ".", "1 Gi", "1e", "1e+-3", "0x10", "1,000", "1e30", "NaN"}) {
    EXPECT_FALSE(Quantity::Parse(text)) << text;
  }
}

TEST(Quantity, WholeUnitsRoundUp) {
  EXPECT_EQ(Parsed("1001m").Whole(), 2);
  EXPECT_EQ(Parsed("1n").Millis(), 1);
  EXPECT_EQ(Parsed("16Ei").Whole(), INT64_MAX);
}

TEST(Quantity, SumsPastEightPebibytesStayExact) {
  Quantity sum;
  for (int i = 0; i < 5000; ++i) sum += Parsed("7Ti");
  EXPECT_EQ(sum.ToString(), "35000Ti");
}

TEST(Quantity, UnknownSpreads) {
  Quantity sum(1);
  sum += Quantity::Unknown();
  Quantity peak(1);
  peak.RaiseTo(Quantity::Unknown());
  peak.RaiseTo(Quantity(5));
  EXPECT_EQ(sum.Whole(), std::nullopt);
  EXPECT_EQ(peak.ToString(), "N/A");
  EXPECT_FALSE(sum.IsZero());
}

RC_GTEST_PROP(Quantity, ASumReadsBackAsItself, (std::uint16_t first, std::uint16_t second)) {
  const auto suffix =
      rc::gen::element<std::string>("", "n", "m", "k", "G", "Ki", "Gi", "e3", ".25Mi");
  Quantity sum = Parsed(std::to_string(first) + *suffix);
  sum += Parsed(std::to_string(second) + *suffix);
  RC_ASSERT(sum.known());
  RC_ASSERT(Parsed(sum.ToString()) == sum);
}

}  // namespace
}  // namespace xpuview
