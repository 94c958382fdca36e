// same_records KIND PROTOBUF FILE...: fails unless each saved file decodes to the very records of
// a list in protobuf.
#include <fstream>
#include <sstream>

#include "kube/decode/protobuf_stream.h"
#include "kube/kinds.h"
#include "support/recording_sink.h"

namespace xpuview::kube {
namespace {

std::string BytesOf(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

Result<std::size_t> Compare(const std::vector<std::string>& words) {
  const std::optional<Kind> kind = words.size() > 2 ? FindKind("", words[0]) : std::nullopt;
  if (!kind) return Fail("usage: same_records KIND PROTOBUF FILE...");
  RecordingSink wire;
  Position position;
  RETURN_IF_ERROR(FeedAll(*NewProtobufList(*kind, wire, position), BytesOf(words[1]), 1000));
  for (std::size_t i = 2; i < words.size(); ++i) {
    ASSIGN_OR_RETURN(const std::vector<Record> saved, ReadRecords(BytesOf(words[i])));
    if (saved.size() != wire.records.size()) {
      return Fail("{} has {} records", words[i], saved.size());
    }
    for (std::size_t at = 0; at < saved.size(); ++at) {
      if (saved[at] != wire.records[at]) {
        return Fail("{} differs in {}", words[i], MetaOf(saved[at]).Key());
      }
    }
  }
  return wire.records.size();
}

}  // namespace
}  // namespace xpuview::kube

int main(int count, char** words) {
  const auto same = xpuview::kube::Compare({words + 1, words + count});
  if (same) fmt::print("{} identical records\n", *same);
  if (!same) fmt::print(stderr, "{}\n", same.error().message);
  return same ? 0 : 1;
}
