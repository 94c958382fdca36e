#include "render/document.h"

#include <gtest/gtest.h>

#include "render/csv.h"
#include "render/table.h"

namespace xpuview::render {
namespace {

Datum Sample() {
  Datum datum;
  datum.Set("cards.held", 0.1 + 0.2);
  datum.Set("cards.free", std::optional<std::int64_t>());
  datum.Set("links", std::vector<std::vector<std::string>>{{"NV2", "no"}, {}});
  return datum;
}

TEST(Document, Json) {
  EXPECT_EQ(ToJson(Sample(), 0), R"({"cards":{"held":0.3,"free":null},"links":[["NV2","no"],[]]})");
  EXPECT_EQ(ToJson(std::vector<double>{1, 34359738368}, 4), "[\n    1,\n    34359738368\n]");
}

TEST(Document, Yaml) {
  EXPECT_EQ(ToYaml(Sample()),
            "cards:\n  held: 0.3\n  free: null\nlinks:\n- - NV2\n  - \"no\"\n- []\n");
}

TEST(Csv, GuardsTextButNotNumbers) {
  EXPECT_EQ(CsvLine({-1.5, "-1.5", " =1", "a\"b", Datum()}), "-1.5,'-1.5,' =1,\"a\"\"b\",N/A\n");
}

TEST(Table, LaterRowsLineUpWithEarlierOnes) {
  Table table(/*colour=*/false);
  table.AddRow({"a-long-name", "1"});
  EXPECT_EQ(table.Take(), "a-long-name  1\n");
  table.AddRow({"b", "2"});
  EXPECT_EQ(table.Take(), "b            2\n");
}

}  // namespace
}  // namespace xpuview::render
