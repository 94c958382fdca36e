#include "base/text.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "base/display.h"
#include "base/json.h"
#include "base/json_syntax.h"
#include "base/string_map.h"

namespace xpuview {
namespace {

TEST(FormatDecimal, IsShortButNeverAFalseZero) {
  EXPECT_EQ(FormatDecimal(0.1 + 0.2, 6), "0.3");
  EXPECT_EQ(FormatDecimal(100, 2), "100");
  EXPECT_EQ(FormatDecimal(1.0 / 7, 2), "0.14");
  EXPECT_EQ(FormatDecimal(0.001, 2), "0.001");
  EXPECT_EQ(FormatDecimal(0, 2), "0");
}

TEST(Display, CountsTerminalCells) {
  EXPECT_EQ(DisplayWidth("gpu"), 3U);
  EXPECT_EQ(DisplayWidth("昇腾"), 4U);
  EXPECT_EQ(DisplayWidth("e\u0301"), 1U);
}

TEST(Display, SpellsOutControls) {
  EXPECT_EQ(Printable("a\n\x1b[2J\xC2\x9B"), "a\\n\\x1b[2J\\x9b");
}

RC_GTEST_PROP(Display, AnyBytesBecomeValidTextWithoutControls, (const std::string& bytes)) {
  const std::string printable = Printable(bytes);
  RC_ASSERT(IsUtf8(printable));
  for (std::string_view rest = printable; !rest.empty();) {
    RC_ASSERT(!IsControl(TakeCharacter(rest)));
  }
}

RC_GTEST_PROP(JsonString, ReadsBackAsItself, (const std::vector<std::uint32_t>& numbers)) {
  std::string text;
  for (const std::uint32_t number : numbers) {
    const char32_t character = number % (number % 2 == 0 ? 0x100 : 0x20000);
    if (character < 0xD800 || character > 0xDFFF) AppendCharacter(text, character);
  }
  std::string quoted;
  AppendJsonString(quoted, text);
  JsonParser parser;
  RC_ASSERT(std::string(parser.Parse(quoted).value().StringOrEmpty()) == text);
}

RC_GTEST_PROP(StringMap, AgreesWithAnOrdinaryMap,
              (const std::vector<std::pair<std::string, std::string>>& entries)) {
  std::map<std::string_view, std::string_view> plain;
  for (const auto& [key, value] : entries) plain[key] = value;
  const StringMap packed({entries.begin(), entries.end()});
  RC_ASSERT(packed.Entries() == std::vector<StringMap::Entry>(plain.begin(), plain.end()));
  for (const auto& entry : plain) {
    RC_ASSERT(packed.Find(entry.first) == std::optional(entry.second));
  }
}

TEST(Excerpt, EndsBetweenCharacters) {
  const std::string start(78, 'a');
  EXPECT_EQ(Excerpt(start + "\u5361\u5361"), start + "...");
  EXPECT_EQ(Excerpt(start + "\u00e9\u00e9"), start + "\u00e9...");
}

}  // namespace
}  // namespace xpuview
