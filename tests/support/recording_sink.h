#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "kube/decode/stream.h"
#include "kube/file/file_reader.h"
#include "kube/sink.h"

namespace xpuview::kube {

// Keeps all that it is given, in order.
class RecordingSink final : public Sink {
 public:
  void BeginSync() override { records.clear(); }
  void Upsert(Record record) override { records.push_back(std::move(record)); }
  void Erase(Record last_seen) override { erased.push_back(std::move(last_seen)); }
  void CommitSync() override {}
  bool WantsAnnotation(std::string_view /*key*/) const override { return true; }
  bool WantsAttribute(std::string_view /*name*/) const override { return true; }
  bool Wants(const Record& /*record*/) const override { return true; }
  bool WantsPlainPods() const override { return true; }
  bool WantsScheduling() const override { return true; }

  std::vector<Record> records;
  std::vector<Record> erased;
};

// The records of a saved file that arrives in chunks of that size.
inline Result<std::vector<Record>> ReadRecords(std::string_view bytes,
                                               std::size_t chunk_size = std::string_view::npos) {
  RecordingSink sink;
  Contents contents;
  ObjectReader reader(sink, contents);
  RETURN_IF_ERROR(ReadDocuments(OpenMemory(bytes, chunk_size), reader));
  return std::move(sink.records);
}

inline Status FeedAll(StreamDecoder& decoder, std::string_view bytes, std::size_t chunk_size) {
  for (std::size_t at = 0; at < bytes.size(); at += chunk_size) {
    RETURN_IF_ERROR(decoder.Feed(bytes.substr(at, chunk_size)));
  }
  return decoder.Finish();
}

}  // namespace xpuview::kube
