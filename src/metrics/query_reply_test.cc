#include "metrics/query_reply.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xpuview::metrics {
namespace {

using testing::HasSubstr;

// Its series and warnings, or else its error.
std::string Replied(std::string_view text, std::size_t chunk = std::string_view::npos) {
  std::string seen;
  QueryReply reply([&](const Series& series) {
    seen += fmt::format("{}[{}]={}", series.name, series.Label("x"), series.value);
    for (const Series::Point& point : series.points) {
      seen += fmt::format(",{}@{}", point.value, point.time);
    }
    seen += ' ';
  });
  Status status;
  for (; status && !text.empty(); text.remove_prefix(std::min(chunk, text.size()))) {
    status = reply.Feed(text.substr(0, chunk));
  }
  if (status) status = reply.Finish();
  for (const std::string& warning : reply.warnings()) seen += warning;
  return status ? seen : "error: " + status.error().message;
}

constexpr std::string_view kReply = R"({"status":"success","infos":["the \"result\":[ is"],
  "data":{"resultType":"vector", "result" : [
    {"metric":{"__name__":"a","x":"}]\""},"value":[5,"1.5"]} ,
    {"metric":{},"values":[[10,"NaN"],[20.5,"2"]]}
  ]},"warnings":["a store is down"]})";

TEST(QueryReply, ReadsEachSeriesHoweverItIsCut) {
  for (const std::size_t chunk : {1, 3, 64, 1000}) {
    EXPECT_EQ(Replied(kReply, chunk), "a[}]\"]=1.5 []=nan,nan@10,2@20.5 a store is down");
  }
}

TEST(QueryReply, NoPartOfOnePassesForWhole) {
  for (std::size_t size = 0; size < kReply.size(); ++size) {
    EXPECT_THAT(Replied(kReply.substr(0, size)), HasSubstr("error: ")) << size;
  }
}

TEST(QueryReply, SaysWhyThereIsNoAnswer) {
  EXPECT_THAT(Replied(R"({"status":"error","error":"too many samples"})"),
              HasSubstr("too many samples"));
  for (const std::string_view other : {"<html>", "{}", R"({"status":"success"})",
                                       R"({"status":"success","data":{"result":[1,"2"]}})"}) {
    EXPECT_THAT(Replied(other), HasSubstr("not that of Prometheus's query API")) << other;
  }
}

}  // namespace
}  // namespace xpuview::metrics
