#include <algorithm>
#include <cmath>

#include "base/display.h"
#include "base/json_syntax.h"
#include "fuzz/targets.h"
#include "kube/api/api_error.h"
#include "kube/decode/json_stream.h"
#include "kube/decode/protobuf_stream.h"
#include "kube/file/yaml_stream.h"
#include "render/describe.h"
#include "render/node_columns.h"
#include "render/pod_columns.h"
#include "render/top.h"
#include "state/store.h"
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

void RequireHarmless(std::string_view text) {
  Require(IsUtf8(text), "output is UTF-8");
  while (!text.empty()) {
    const char32_t character = TakeCharacter(text);
    Require(character == '\n' || !IsControl(character), "output has no control character");
  }
}

void RequireJson(const std::string& text) {
  RequireHarmless(text);
  Require(JsonParser().Parse(text).has_value(), "JSON output parses");
}

void RequireSane(const view::CardCounts& cards) {
  Require(!cards.held || (std::isfinite(*cards.held) && *cards.held >= 0), "held is an amount");
  Require(cards.free.value_or(0) >= 0 && cards.unhealthy.value_or(0) >= 0,
          "counts are not negative");
  Require(!cards.total || cards.free.value_or(0) + cards.unhealthy.value_or(0) <= cards.total,
          "free and unhealthy cards are among the total");
}

// The schemes' labels and annotations, and then every view in every format.
void FuzzAnswers(std::string_view input) {
  const state::Needs needs{.every_pod = true, .events = true};
  state::Store store(needs);
  kube::Contents contents;
  kube::ObjectReader reader(store.AddSink(), contents);
  if (!ReadDocuments(kube::OpenMemory(input), reader)) return;
  state::Provenance provenance;
  provenance.coverage.fill(input.size() % 4 == 0 ? state::Coverage::kPartial
                                                 : state::Coverage::kAll);
  const state::Cluster cluster(store.Take().records, provenance);

  const auto nodes = view::Nodes(cluster, needs);
  const auto pods = view::Pods(cluster, needs);
  const auto details = view::NodeDetails(cluster, needs);
  const auto top = view::TopNodes(cluster, needs, "");
  for (const view::NodeRow& row : nodes.rows) RequireSane(row.cards);
  for (const render::Sheet& sheet : {SheetOf(render::NodeColumns(), nodes.rows, 0),
                                     SheetOf(render::PodColumns(), pods.rows, 0)}) {
    for (const render::Format format :
         {render::Format::kWide, render::Format::kYaml, render::Format::kCsv}) {
      RequireHarmless(RenderList(sheet, nodes.warnings, 0, {format}));
    }
    RequireJson(RenderList(sheet, pods.warnings, 0, {render::Format::kJson}));
  }
  RequireHarmless(render::RenderNodeDetails(details, {}, 0) +
                  render::TopSummary(top.rows, false, {}) + render::TopDetails(top.rows, false));
  RequireJson(render::RenderNodeDetails(details, {render::Format::kJson}, 0));
  RequireJson(TopDocument(top.rows, render::Format::kJson));
}

}  // namespace

Targets ObjectTargets() {
  return {{"json", FuzzJson},
          {"yaml", FuzzYaml},
          {"file", FuzzFile},
          {"protobuf-list", FuzzProtobuf<kube::NewProtobufList>},
          {"protobuf-watch", FuzzProtobuf<kube::NewProtobufWatch>},
          {"error-body", FuzzErrorBody},
          {"answers", FuzzAnswers}};
}

}  // namespace xpuview::fuzz
