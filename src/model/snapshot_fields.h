// What a snapshot stores of each record, and under which key. The writer and the reader both follow
// this, so they cannot disagree. Stored snapshots do too: a key may be added, but never renamed.
#pragma once

#include "model/scheduling_fields.h"
#include "model/snapshot.h"
#include "model/usage_fields.h"

namespace xpuview {

// Calls `field(key, member)` for each member. `Part` may be const.
template <typename Part, typename Visit>
void ForEachStoredField(Part& part, const Visit& field) {
  using Type = std::remove_const_t<Part>;
  if constexpr (requires { part.meta; }) field("metadata", part.meta);

  if constexpr (std::is_same_v<Type, SnapshotHeader>) {
    field("writtenBy", part.written_by);
    field("asOf", part.as_of);
    field("anonymized", part.anonymized);
    field("records", part.records);
    field("listed", part.listed);
    field("partlyListed", part.partly_listed);
    field("warnings", part.warnings);
    field("settings", part.settings);
    field("readings", part.readings);
    field("usage", part.survey);
    field("hosts", part.hosts);
    field("groups", part.groups);
    field("groupsFrom", part.groups_from);
    field("schedulingRecords", part.scheduling_records);
  } else if constexpr (kIsOfScheduling<Type>) {
    ForEachSchedulingField(part, field);
  } else if constexpr (kIsOfUsage<Type>) {
    ForEachUsageField(part, field);
  } else if constexpr (std::is_same_v<Type, Warning>) {
    field("code", part.code);
    field("source", part.source);
    field("object", part.object);
    field("message", part.message);
  } else if constexpr (std::is_same_v<Type, Meta>) {
    field("name", part.name);
    field("namespace", part.namespace_name);
    field("uid", part.uid);
    field("resourceVersion", part.version);
    field("creationTimestamp", part.created);
    field("deleting", part.deleting);
    field("labels", part.labels);
    field("annotations", part.annotations);
    field("flaw", part.flaw);
    field("unreadable", part.unreadable);
  } else if constexpr (std::is_same_v<Type, Taint>) {
    field("key", part.key);
    field("value", part.value);
    field("effect", part.effect);
  } else if constexpr (std::is_same_v<Type, Owner>) {
    field("apiVersion", part.api_version);
    field("kind", part.kind);
    field("name", part.name);
    field("uid", part.uid);
  } else if constexpr (std::is_same_v<Type, LabelRule>) {
    field("key", part.key);
    field("operator", part.op);
    field("values", part.values);
  } else if constexpr (std::is_same_v<Type, NodeChoice>) {
    field("required", part.required);
    field("terms", part.terms);
  } else if constexpr (std::is_same_v<Type, Node>) {
    field("ready", part.ready);
    field("cordoned", part.cordoned);
    field("taints", part.taints);
    field("address", part.first_address);
    field("internalIP", part.internal_ip);
    field("kubeletVersion", part.kubelet_version);
    field("capacity", part.capacity);
    field("allocatable", part.allocatable);
    field("troubles", part.troubles);
  } else if constexpr (std::is_same_v<Type, Trouble>) {
    field("type", part.type);
    field("status", part.status);
    field("reason", part.reason);
    field("message", part.message);
    field("since", part.since);
  } else if constexpr (std::is_same_v<Type, Container>) {
    field("name", part.name);
    field("role", part.role);
    field("requests", part.extended);
  } else if constexpr (std::is_same_v<Type, PodSummary>) {
    field("status", part.status);
    field("ready", part.ready);
    field("containers", part.containers);
    field("restarts", part.restarts);
    field("lastRestart", part.last_restart);
  } else if constexpr (std::is_same_v<Type, PodClaim>) {
    field("name", part.name);
    field("container", part.container);
    field("resources", part.resources);
    field("template", part.template_name);
  } else if constexpr (std::is_same_v<Type, Pod>) {
    field("owner", part.owner);
    field("nodeName", part.node_name);
    field("phase", part.phase);
    field("podIP", part.ip);
    field("hostIP", part.host_ip);
    field("priorityClassName", part.priority_class);
    field("startTime", part.started);
    field("endTime", part.ended);
    field("scheduledTime", part.scheduled);
    field("runTime", part.ran);
    field("deletionTime", part.deleted);
    field("falterTime", part.faltered);
    field("timedOut", part.timed_out);
    field("disrupted", part.disrupted);
    field("evicted", part.evicted);
    field("summary", part.summary);
    field("initialized", part.initialized);
    field("claims", part.claims);
    field("nodes", part.nodes);
    field("scheduling", part.scheduling);
    field("requests", part.requests);
    field("limits", part.limits);
    field("containers", part.containers);
  } else if constexpr (std::is_same_v<Type, ConfigMap>) {
    field("data", part.data);
  } else if constexpr (std::is_same_v<Type, Event>) {
    field("subjectKind", part.subject_kind);
    field("subjectName", part.subject_name);
    field("subjectUID", part.subject_uid);
    field("type", part.type);
    field("reason", part.reason);
    field("message", part.message);
    field("source", part.source);
    field("firstSeen", part.first_seen);
    field("lastSeen", part.last_seen);
    field("count", part.count);
  } else if constexpr (std::is_same_v<Type, CounterSet>) {
    field("name", part.name);
    field("counters", part.counters);
  } else if constexpr (std::is_same_v<Type, Device>) {
    field("name", part.name);
    field("nodeName", part.node_name);
    field("attributes", part.attributes);
    field("capacity", part.capacity);
    field("consumes", part.consumes);
    field("taints", part.taints);
    field("shareable", part.shareable);
  } else if constexpr (std::is_same_v<Type, ResourceSlice>) {
    field("driver", part.driver);
    field("nodeName", part.node_name);
    field("pool", part.pool);
    field("generation", part.generation);
    field("sliceCount", part.slice_count);
    field("counterSets", part.counter_sets);
    field("devices", part.devices);
  } else if constexpr (std::is_same_v<Type, DeviceRequest>) {
    field("class", part.class_name);
    field("count", part.count);
    field("adminAccess", part.admin_access);
    field("inPart", part.in_part);
    field("narrowed", part.narrowed);
    field("hasAlternatives", part.has_alternatives);
  } else if constexpr (std::is_same_v<Type, Allocation>) {
    field("driver", part.driver);
    field("pool", part.pool);
    field("device", part.device);
    field("adminAccess", part.admin_access);
    field("consumed", part.consumed);
  } else if constexpr (std::is_same_v<Type, PodReference>) {
    field("name", part.name);
    field("uid", part.uid);
  } else if constexpr (std::is_same_v<Type, ResourceClaim>) {
    field("requests", part.requests);
    field("allocations", part.allocations);
    field("nodeName", part.node_name);
    field("reservedFor", part.reserved_for);
  } else if constexpr (std::is_same_v<Type, DeviceClass>) {
    field("driver", part.driver);
    field("extendedResource", part.extended_resource);
    field("inPart", part.in_part);
    field("narrowed", part.narrowed);
  } else if constexpr (std::is_same_v<Type, DeviceTaintRule>) {
    field("hasSelector", part.has_selector);
    field("narrowed", part.narrowed);
    field("driver", part.driver);
    field("pool", part.pool);
    field("device", part.device);
    field("taint", part.taint);
  } else if constexpr (std::is_same_v<Type, Inventory::Gpu>) {
    field("uuid", part.uuid);
    field("minor", part.minor);
    field("healthy", part.healthy);
    field("resources", part.resources);
  } else if constexpr (std::is_same_v<Type, Inventory>) {
    field("gpus", part.gpus);
  } else if constexpr (std::is_same_v<Type, PodSet>) {
    field("count", part.count);
    field("requests", part.requests);
    field("summed", part.summed);
    field("containers", part.containers);
    field("claims", part.claims);
    field("annotations", part.annotations);
    field("nodes", part.nodes);
    field("role", part.role);
    field("labels", part.labels);
    field("limits", part.limits);
    field("priorityClassName", part.priority_class);
    field("nodeName", part.node_name);
    field("scheduling", part.scheduling);
  } else {
    static_assert(std::is_same_v<Type, Workload>);
    field("ofVersion", part.api_version);
    field("ofKind", part.kind);
    field("owner", part.owner);
    field("queue", part.queue);
    field("queued", part.queued);
    field("admitted", part.admitted);
    field("paused", part.paused);
    field("progress", part.progress);
    field("templates", part.templates);
    field("minimum", part.minimum);
    field("suspended", part.suspended);
    field("enqueued", part.enqueued);
    field("setback", part.setback);
  }
}

// In the order of ContainerRole.
inline constexpr std::array<std::string_view, 3> kStoredRoles = {"init", "sidecar", "app"};
// A quantity that could not be read.
inline constexpr std::string_view kStoredUnknown = "N/A";

}  // namespace xpuview
