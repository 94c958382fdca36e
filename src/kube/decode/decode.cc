#include "kube/decode/decode.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace xpuview::kube {
namespace {

ConfigMap DecodeConfigMap(const Field& object, const Sink& sink) {
  ConfigMap map;
  std::vector<StringMap::Entry> data;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) map.meta = DecodeMeta(field, sink);
    if (field.Is(2, "data")) field.ReadTexts(data);
  });
  map.data = StringMap(std::move(data));
  return map;
}

// An event has its count and times in one of two sets of fields, by the API that wrote it.
Event DecodeEvent(const Field& object, const Sink& sink) {
  Event event;
  std::optional<Time> event_time;
  std::optional<Time> series_time;
  std::optional<std::int64_t> series_count;
  std::string_view reporter;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) {
      event.meta = DecodeMeta(field, sink);
    } else if (field.Is(2, "involvedObject") || field.IsJsonOnly("regarding")) {
      event.subject_kind = field.TextOf(1, "kind");
      event.subject_name = field.TextOf(3, "name");
      event.subject_uid = field.TextOf(4, "uid");
    } else if (field.Is(3, "reason")) {
      event.reason = field.Text();
    } else if (field.Is(4, "message") || field.IsJsonOnly("note")) {
      event.message = Trim(field.Text());
    } else if (field.Is(5, "source") || field.IsJsonOnly("deprecatedSource")) {
      event.source = field.TextOf(1, "component");
    } else if (field.Is(6, "firstTimestamp") || field.IsJsonOnly("deprecatedFirstTimestamp")) {
      event.first_seen = field.Timestamp();
    } else if (field.Is(7, "lastTimestamp") || field.IsJsonOnly("deprecatedLastTimestamp")) {
      event.last_seen = field.Timestamp();
    } else if (field.Is(8, "count") || field.IsJsonOnly("deprecatedCount")) {
      event.count = std::max(1, field.Int());
    } else if (field.Is(9, "type")) {
      event.type = field.Text();
    } else if (field.Is(10, "eventTime")) {
      event_time = field.Timestamp();
    } else if (field.Is(11, "series")) {
      field.ForEachField([&](const Field& part) {
        if (part.Is(1, "count")) series_count = part.Int();
        if (part.Is(2, "lastObservedTime")) series_time = part.Timestamp();
      });
    } else if (field.Is(14, "reportingComponent") || field.IsJsonOnly("reportingController")) {
      reporter = field.Text();
    }
  });
  if (event_time) event.first_seen = event_time;
  if (series_time) event.last_seen = series_time;
  if (!event.last_seen) event.last_seen = event.first_seen;
  event.count = series_count.value_or(event.count);
  if (event.source.empty()) event.source = reporter;
  return event;
}

Record DecodeByKind(Kind kind, const Field& object, const Sink& sink) {
  switch (kind) {
    case Kind::kNode:
      return DecodeNode(object, sink);
    case Kind::kPod:
      return DecodePod(object, sink);
    case Kind::kConfigMap:
      return DecodeConfigMap(object, sink);
    case Kind::kEvent:
      return DecodeEvent(object, sink);
    case Kind::kResourceSlice:
      return DecodeResourceSlice(object, sink);
    case Kind::kResourceClaim:
      return DecodeResourceClaim(object, sink);
    case Kind::kDeviceClass:
      return DecodeDeviceClass(object, sink);
    case Kind::kDeviceTaintRule:
      return DecodeDeviceTaintRule(object, sink);
    case Kind::kInventory:
      return DecodeInventory(object, sink);
    case Kind::kQuota:
      return DecodeQuota(object, sink);
    case Kind::kLimitRange:
      return DecodeLimitRange(object, sink);
    case Kind::kRuntimeClass:
      return DecodeRuntimeClass(object, sink);
    case Kind::kVolumeClaim:
      return DecodeVolumeClaim(object, sink);
    case Kind::kVolume:
      return DecodeVolume(object, sink);
    case Kind::kStorageClass:
      return DecodeStorageClass(object, sink);
    case Kind::kClaimTemplate:
      return DecodeClaimTemplate(object, sink);
    case Kind::kWorkload:
      break;
  }
  return DecodeWorkload(object, sink);
}

}  // namespace

Record DecodeRecord(Kind kind, const Field& object, const Sink& sink) {
  Record record = DecodeByKind(kind, object, sink);
  Meta& meta = MetaOf(record);
  meta.flaw = std::move(object.notes().flaw);
  // The API server fills this in; a manifest leaves it out.
  if (kind == Kind::kNode || kind == Kind::kRuntimeClass || kind == Kind::kVolume ||
      kind == Kind::kStorageClass) {
    meta.namespace_name.clear();
  } else if (meta.namespace_name.empty() &&
             (kind == Kind::kPod || kind == Kind::kResourceClaim || IsOfScheduling(kind))) {
    meta.namespace_name = "default";
  }
  return record;
}

Meta DecodeMeta(const Field& metadata, const Sink& sink) {
  Meta meta;
  std::vector<StringMap::Entry> labels;
  std::vector<StringMap::Entry> annotations;
  metadata.ForEachField([&](const Field& field) {
    if (field.Is(1, "name")) {
      meta.name = field.Text();
    } else if (field.Is(3, "namespace")) {
      meta.namespace_name = field.Text();
    } else if (field.Is(5, "uid")) {
      meta.uid = field.Text();
    } else if (field.Is(6, "resourceVersion")) {
      meta.version = field.Text();
    } else if (field.Is(8, "creationTimestamp")) {
      meta.created = field.Timestamp();
    } else if (field.Is(9, "deletionTimestamp")) {
      meta.deleting = true;
    } else if (field.Is(11, "labels")) {
      labels.reserve(16);
      field.ForEachEntry([&](std::string_view key, const Field& value) {
        labels.emplace_back(key, value.Text());
      });
    } else if (field.Is(12, "annotations")) {
      field.ForEachEntry([&](std::string_view key, const Field& value) {
        if (sink.WantsAnnotation(key)) annotations.emplace_back(key, value.Text());
      });
    }
  });
  meta.labels = StringMap(std::move(labels));
  meta.annotations = StringMap(std::move(annotations));
  return meta;
}

Owner DecodeOwner(const Field& metadata, bool or_first) {
  Owner owner;
  metadata.ForEachField([&](const Field& field) {
    if (!field.Is(13, "ownerReferences")) return;
    field.ForEachElement([&](const Field& reference) {
      Owner named;
      bool controls = false;
      reference.ForEachField([&](const Field& part) {
        if (part.Is(1, "kind")) named.kind = part.Text();
        if (part.Is(3, "name")) named.name = part.Text();
        if (part.Is(4, "uid")) named.uid = part.Text();
        if (part.Is(5, "apiVersion")) named.api_version = part.Text();
        if (part.Is(6, "controller")) controls = part.Bool();
      });
      if (controls || (or_first && owner.name.empty())) owner = std::move(named);
    });
  });
  return owner;
}

Taint DecodeTaint(const Field& taint) {
  return {std::string(taint.TextOf(1, "key")), std::string(taint.TextOf(2, "value")),
          std::string(taint.TextOf(3, "effect"))};
}

Condition DecodeCondition(const Field& condition) {
  Condition decoded;
  condition.ForEachField([&](const Field& field) {
    if (field.Is(1, "type")) decoded.type = field.Text();
    // YAML written by hand has True without quotes.
    if (field.Is(2, "status")) decoded.holds = field.Text() == "True" || field.Text() == "true";
    if (field.Is(4, "lastTransitionTime")) decoded.since = field;
    if (field.Is(5, "reason")) decoded.reason = field.Text();
  });
  return decoded;
}

ApiStatus DecodeStatus(const Field& object) {
  ApiStatus status;
  object.ForEachField([&](const Field& field) {
    if (field.Is(3, "message")) status.message = field.Text();
    if (field.Is(6, "code")) status.code = field.Int();
  });
  return status;
}

Failure ApiStatus::AsFailure() const {
  constexpr int kGone = 410;
  return FailAs(code == kGone ? ErrorKind::kExpired : ErrorKind::kFailed,
                "the API server gave an error in place of objects: {} (status {})", message, code);
}

void ApplyWatchEvent(std::string_view type, Record record, Sink& sink, Position& position) {
  if (!MetaOf(record).version.empty()) position.version = MetaOf(record).version;
  if (type == "ADDED" || type == "MODIFIED") {
    sink.Upsert(std::move(record));
  } else if (type == "DELETED") {
    sink.Erase(std::move(record));
  }
}

Position DecodeListMeta(const Field& metadata) {
  return {.version = std::string(metadata.TextOf(2, "resourceVersion")),
          .next_page = std::string(metadata.TextOf(3, "continue"))};
}

}  // namespace xpuview::kube
