#include "base/json_syntax.h"
#include "fuzz/targets.h"
#include "kube/api/api_error.h"
#include "kube/decode/json_stream.h"
#include "kube/decode/protobuf_stream.h"
#include "kube/file/yaml_stream.h"
#include "support/recording_sink.h"

namespace xpuview::fuzz {
namespace {

using kube::RecordingSink;

// `decode` takes a sink and the size of the chunks in which to deliver the input.
template <typename Decode>
void RequireSameInChunks(std::string_view input, const Decode& decode) {
  RecordingSink whole;
  RecordingSink chunked;
  const bool read_whole = decode(whole, input.size() + 1).has_value();
  const bool read_chunked = decode(chunked, input.size() % 13 + 1).has_value();
  Require(read_whole == read_chunked, "success does not depend on how the input is split");
  Require(!read_whole || whole.records == chunked.records,
          "records do not depend on how the input is split");
}

void FuzzJson(std::string_view input) {
  RequireSameInChunks(input, [&](RecordingSink& sink, std::size_t chunk_size) {
    kube::Contents contents;
    kube::ObjectReader reader(sink, contents);
    kube::JsonStream stream(reader);
    return FeedAll(stream, input, chunk_size);
  });
  JsonParser parser;
  Require(!parser.Parse(input) || !FindSyntaxFault(input), "no fault is found in sound JSON");
}

void FuzzYaml(std::string_view input) {
  RequireSameInChunks(input, [&](RecordingSink& sink, std::size_t chunk_size) {
    kube::Contents contents;
    kube::ObjectReader reader(sink, contents);
    return ReadYaml(*kube::OpenMemory(input, chunk_size), reader);
  });
}

// gzip, the encodings, and telling the syntax.
void FuzzFile(std::string_view input) {
  RequireSameInChunks(input, [&](RecordingSink& sink, std::size_t chunk_size) {
    return kube::ReadRecords(input, chunk_size).map([&](std::vector<Record> read) {
      sink.records = std::move(read);
    });
  });
}

template <auto NewDecoder>
void FuzzProtobuf(std::string_view input) {
  for (std::size_t kind = 0; kind < kKindCount; ++kind) {
    RequireSameInChunks(input, [&](RecordingSink& sink, std::size_t chunk_size) {
      kube::Position position;
      return FeedAll(*NewDecoder(static_cast<Kind>(kind), sink, position), input, chunk_size);
    });
  }
}

void FuzzErrorBody(std::string_view input) {
  const Failure failure =
      kube::Explain({kube::Connection(), kube::Query(), "list"}, net::Response{500}, input);
  Require(failure.value().message.find("(500)") != std::string::npos, "an error names its status");
}

}  // namespace

Targets ObjectTargets() {
  return {{"json", FuzzJson},
          {"yaml", FuzzYaml},
          {"file", FuzzFile},
          {"protobuf-list", FuzzProtobuf<kube::NewProtobufList>},
          {"protobuf-watch", FuzzProtobuf<kube::NewProtobufWatch>},
          {"error-body", FuzzErrorBody}};
}

}  // namespace xpuview::fuzz
