#include "kube/file/file_reader.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/json_syntax.h"
#include "support/recording_sink.h"

namespace xpuview::kube {
namespace {

// Full of what could mislead a scanner that only looks for the end of a value.
rc::Gen<std::string> TrickyText() {
  const auto pieces = rc::gen::element<std::string>("\"", "\\", "{", "]", ",", "\"items\":[", "\n",
                                                    "é", "昇", "plain text ");
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(pieces),
                      [](const std::vector<std::string>& chosen) {
                        std::string text = "n";
                        for (const std::string& piece : chosen) text += piece;
                        return text;
                      });
}

// Valid as JSON and as YAML.
std::string ListOf(const std::vector<std::string>& names) {
  std::string text = R"({"apiVersion": "v1", "items": [)";
  for (const std::string& name : names) {
    text += text.ends_with('[') ? "\n" : ",\n";
    text += R"({"kind": "Node", "metadata": {"name": )";
    AppendJsonString(text, name);
    text += "}}";
  }
  return text + R"(], "kind": "List"})";
}

std::vector<std::string> SomeNames() {
  return *rc::gen::container<std::vector<std::string>>(*rc::gen::inRange<std::size_t>(0, 40),
                                                       TrickyText());
}

RC_GTEST_PROP(SavedList, ReadsTheSameAsJsonOrYamlInChunksOfAnySize, (bool as_yaml)) {
  const std::vector<std::string> names = SomeNames();
  const auto records =
      ReadRecords((as_yaml ? "---\n" : "") + ListOf(names), *rc::gen::inRange(1, 500));
  std::vector<std::string> read;
  for (const Record& record : records.value()) read.push_back(MetaOf(record).name);
  RC_ASSERT(read == names);
}

RC_GTEST_PROP(SavedList, FailsWhereverItIsCut, ()) {
  const std::string whole = ListOf(SomeNames());
  const std::size_t size =
      *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(1, whole.size()));
  RC_ASSERT(!ReadRecords(whole.substr(0, size)));
}

TEST(SavedList, APositionCountsWhatHasBeenDropped) {
  std::string text = ListOf(std::vector<std::string>(3000, "n"));
  text.replace(text.rfind("\"name\""), 1, "'");
  for (const std::size_t chunk_size : {7, 4096}) {
    const auto records = ReadRecords(text, chunk_size);
    ASSERT_FALSE(records);
    EXPECT_THAT(records.error().message, testing::StartsWith("line 3001, column 31: not JSON"));
  }
}

TEST(SavedYaml, ScalarsKeepTheirSpelling) {
  const Node node = std::get<Node>(
      ReadRecords("kind: Node\nmetadata: {name: 007, labels: {a: 1.10, b: no, c: 12}}")
          .value()
          .at(0));
  EXPECT_EQ(node.meta.name, "007");
  EXPECT_EQ(node.meta.labels, StringMap({{"a", "1.10"}, {"b", "no"}, {"c", "12"}}));
}

TEST(SavedYaml, AMergeKeyYieldsToTheMappingsOwn) {
  const auto records = ReadRecords(
      "kind: Node\nx: &base {a: old, b: kept}\nmetadata: {name: n, labels: {<<: *base, a: new}}");
  EXPECT_EQ(MetaOf(records.value().at(0)).labels, StringMap({{"a", "new"}, {"b", "kept"}}));
}

TEST(SavedYaml, AliasesAreLimitedOverTheWholeInput) {
  std::string text = "kind: List\nx: &big " + std::string(1 << 20, 'x') + "\nitems:\n";
  for (int i = 0; i < 40; ++i) text += "- {kind: Secret, data: *big}\n";
  const auto records = ReadRecords(text);
  ASSERT_FALSE(records);
  EXPECT_THAT(records.error().message,
              testing::HasSubstr("aliases expand past the limit of 32 MiB"));
}

}  // namespace
}  // namespace xpuview::kube
