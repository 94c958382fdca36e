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
Quota DecodeQuota(const Field& object, const Sink& sink);
LimitRange DecodeLimitRange(const Field& object, const Sink& sink);
RuntimeClass DecodeRuntimeClass(const Field& object, const Sink& sink);
VolumeClaim DecodeVolumeClaim(const Field& object, const Sink& sink);
Volume DecodeVolume(const Field& object, const Sink& sink);
StorageClass DecodeStorageClass(const Field& object, const Sink& sink);
ClaimTemplate DecodeClaimTemplate(const Field& object, const Sink& sink);

// The reference marked as controller; failing that the first, if `or_first`.
Owner DecodeOwner(const Field& metadata, bool or_first);
Taint DecodeTaint(const Field& taint);
// Of a pod's spec, and of a bare NodeSelector.
NodeChoice DecodeNodeChoice(const Field& pod_spec);
NodeChoice DecodeNodeSelector(const Field& selector);
LabelRule DecodeRule(const Field& requirement);
// One for each label, by key.
std::vector<LabelRule> RulesOfLabels(std::vector<StringMap::Entry> labels);
Toleration DecodeToleration(const Field& entry);
// Of a pod's spec. A template's `pod` has no name.
Scheduling DecodeScheduling(const Field& spec, const Meta& pod, bool is_bound);
// Adds what the status says, once the pod has its phase and its node.
void DecodeSetback(const Field& status, const Pod& pod, Scheduling& scheduling);
// Of a claim's spec.
std::vector<DeviceRequest> DecodeDeviceRequests(const Field& spec);
// One pod of a PodTemplateSpec, or of a Pod. `labels` are added to its own.
PodSet DecodePodTemplate(const Field& pod_template, const Sink& sink,
                         std::vector<StringMap::Entry> labels = {});

struct Templates {
  std::vector<PodSet> sets;
  std::int64_t minimum = 0;
  bool suspended = false;
};
// Absent unless the kind in the notes is known to make pods, and how. `as_new` sets aside what
// its status says has been done.
std::optional<Templates> DecodeTemplates(const Field& object, const Sink& sink,
                                         bool as_new = false);

struct Condition {
  std::string_view type;
  std::string_view reason;
  bool holds = false;
  std::optional<Field> since;  // Not yet read, as few are needed.
};
Condition DecodeCondition(const Field& condition);

}  // namespace xpuview::kube
