#include "kube/decode/protobuf_stream.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <protozero/pbf_writer.hpp>

#include "support/recording_sink.h"

namespace xpuview::kube {
namespace {

std::string Part(std::uint32_t number, const std::string& content) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(number, content);
  return bytes;
}

std::string Envelope(const std::string& kind, const std::string& raw) {
  return std::string("k8s\0", 4) + Part(1, Part(2, kind)) + Part(2, raw);
}

std::string Named(const std::string& name) {
  return Part(1, Part(1, name) + Part(6, "9")) + Part(999, "new field");
}

std::string NodeList(const std::vector<std::string>& names) {
  std::string raw = Part(1, Part(2, "42"));
  for (const std::string& name : names) raw += Part(2, Named(name));
  return Envelope("NodeList", raw);
}

std::string Frame(const std::string& type, const std::string& object) {
  const std::string event = Part(1, type) + Part(2, Part(1, Envelope("Node", object)));
  return std::string(3, '\0') + static_cast<char>(event.size()) + event;
}

struct Decoding {
  RecordingSink sink;
  Position position;

  Status List(std::string_view bytes, std::size_t chunk_size = 64) {
    return FeedAll(*NewProtobufList(Kind::kNode, sink, position), bytes, chunk_size);
  }
  Status Watch(std::string_view bytes) {
    return FeedAll(*NewProtobufWatch(Kind::kNode, sink, position), bytes, 1);
  }
};

RC_GTEST_PROP(ProtobufList, ReadsTheSameInChunksOfAnySize,
              (const std::vector<std::string>& names)) {
  Decoding decoding;
  RC_ASSERT(decoding.List(NodeList(names), *rc::gen::inRange(1, 300)).has_value());
  std::vector<std::string> read;
  for (const Record& record : decoding.sink.records) read.push_back(MetaOf(record).name);
  RC_ASSERT(read == names);
  RC_ASSERT(decoding.position.version == "42");
}

TEST(ProtobufList, FailsWhereverItIsCut) {
  const std::string whole = NodeList({"a", "b", "c"});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(Decoding().List(whole.substr(0, size))) << size;
  }
}

TEST(ProtobufList, RefusesAnotherKind) { EXPECT_FALSE(Decoding().List(Envelope("PodList", ""))); }

TEST(ProtobufWatch, ABookmarkOnlyMovesTheVersion) {
  Decoding decoding;
  ASSERT_TRUE(decoding.Watch(Frame("ADDED", Named("a")) + Frame("DELETED", Named("b")) +
                             Frame("BOOKMARK", Part(1, Part(6, "77")))));
  EXPECT_EQ(decoding.sink.records.size(), 1U);
  EXPECT_EQ(MetaOf(decoding.sink.erased.at(0)).name, "b");
  EXPECT_EQ(decoding.position.version, "77");
}

TEST(ProtobufWatch, An410InsideTheStreamIsExpiry) {
  std::string status;
  protozero::pbf_writer(status).add_int32(6, 410);
  const Status watched = Decoding().Watch(Frame("ERROR", status));
  ASSERT_FALSE(watched);
  EXPECT_EQ(watched.error().kind, ErrorKind::kExpired);
}

TEST(ProtobufWatch, RefusesAHugeFrameAtItsHeader) {
  Decoding decoding;
  EXPECT_FALSE(
      NewProtobufWatch(Kind::kNode, decoding.sink, decoding.position)->Feed("\x7f\xff\xff\xff"));
}

}  // namespace
}  // namespace xpuview::kube
