// Reduces a Kubernetes object to its record. Field numbers are those of core/v1's generated.proto.
#pragma once

#include <string>

#include "base/result.h"
#include "kube/decode/field.h"
#include "kube/sink.h"

namespace xpuview::kube {

// Never fails: what cannot be read is noted in the record's Meta. `sink` is only consulted.
Record DecodeRecord(Kind kind, const Field& object, const Sink& sink);

// The server's account of a failed request.
struct ApiStatus {
  int code = 0;
  std::string message;

  // For one that arrives inside a reply. Code 410 is kExpired.
  Failure AsFailure() const;
};
ApiStatus DecodeStatus(const Field& object);

// Where a list or a watch has got to.
struct Position {
  std::string version;
  std::string next_page;  // A list's `continue`; empty on its last page.
};
Position DecodeListMeta(const Field& metadata);

// Acts on an ADDED, MODIFIED, DELETED or BOOKMARK event.
void ApplyWatchEvent(std::string_view type, Record record, Sink& sink, Position& position);

// The parts of DecodeRecord.
Meta DecodeMeta(const Field& metadata, const Sink& sink);
Node DecodeNode(const Field& object, const Sink& sink);
Pod DecodePod(const Field& object, const Sink& sink);

struct Condition {
  std::string_view type;
  std::string_view reason;
  bool holds = false;
};
Condition DecodeCondition(const Field& condition);

}  // namespace xpuview::kube
