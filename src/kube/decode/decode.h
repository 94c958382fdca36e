// Reduces a Kubernetes object to its record. Field numbers are those of generated.proto.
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
ResourceSlice DecodeResourceSlice(const Field& object, const Sink& sink);
ResourceClaim DecodeResourceClaim(const Field& object, const Sink& sink);
DeviceClass DecodeDeviceClass(const Field& object, const Sink& sink);
DeviceTaintRule DecodeDeviceTaintRule(const Field& object, const Sink& sink);
Inventory DecodeInventory(const Field& object, const Sink& sink);
Workload DecodeWorkload(const Field& object, const Sink& sink);

// The reference marked as controller; failing that the first, if `or_first`.
Owner DecodeOwner(const Field& metadata, bool or_first);
Taint DecodeTaint(const Field& taint);
// Of a pod's spec, and of a bare NodeSelector.
NodeChoice DecodeNodeChoice(const Field& pod_spec);
NodeChoice DecodeNodeSelector(const Field& selector);
// One pod of a PodTemplateSpec.
PodSet DecodePodTemplate(const Field& pod_template, const Sink& sink);

struct Condition {
  std::string_view type;
  std::string_view reason;
  bool holds = false;
  std::optional<Field> since;  // Not yet read, as few are needed.
};
Condition DecodeCondition(const Field& condition);

}  // namespace xpuview::kube
