#include "cli/parse.h"

#include <gtest/gtest.h>

#include <set>

#include "base/text.h"

namespace xpuview::cli {
namespace {

using Words = std::vector<std::string>;

Invocation Parsed(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, ' ');
  return Parse({words.begin(), words.end()}).value();
}

TEST(Parse, TakesEachOfKubectlsSpellings) {
  for (const char* line :
       {"pods -A -o json", "pods -Aojson", "-o=json pods -A=true", "--output json -A po",
        "pods --output=json --all-namespaces", "pods -o yaml -Ao json"}) {
    const Invocation call = Parsed(line);
    EXPECT_EQ(call.command->name, "pods") << line;
    EXPECT_EQ(call.options.output, "json") << line;
    EXPECT_TRUE(call.options.all_namespaces) << line;
  }
  EXPECT_FALSE(Parsed("top node -d --details=false").options.details);
}

TEST(Parse, AValueMayLookLikeAFlag) {
  const Options options = Parsed("nodes --sort-by -free -f - -f -o=x -la=b").options;
  EXPECT_EQ(options.sort_by, "-free");
  EXPECT_EQ(options.files, (Words{"-", "-o=x"}));
  EXPECT_EQ(options.selector, "a=b");
}

TEST(Parse, NamesGoAnywhereAfterTheCommand) {
  EXPECT_EQ(Parsed("top -d node a -r b -- -c").options.names, (Words{"a", "b", "-c"}));
}

TEST(Flags, NoTwoShareASpelling) {
  std::set<std::string> spellings;
  for (const Flag& flag : command::Flags()) {
    EXPECT_TRUE(spellings.insert(flag.name).second) << flag.name;
    EXPECT_TRUE(flag.letter == 0 || spellings.insert({flag.letter}).second) << flag.name;
  }
}

}  // namespace
}  // namespace xpuview::cli
