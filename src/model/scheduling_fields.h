// The part of snapshot_fields.h that is of scheduling.h and scheduling_records.h.
#pragma once

#include <type_traits>

#include "model/scheduling_records.h"

namespace xpuview {

template <typename Type, typename... Types>
inline constexpr bool kIsAmong = (std::is_same_v<Type, Types> || ...);

template <typename Type>
inline constexpr bool kIsOfScheduling =
    kIsAmong<Type, Toleration, HostPort, Avoidance, Setback, Scheduling, Quota, LimitRange,
             RuntimeClass, VolumeClaim, Volume, StorageClass, ClaimTemplate>;

template <typename Part, typename Visit>
void ForEachSchedulingField(Part& part, const Visit& field) {
  using Type = std::remove_const_t<Part>;
  if constexpr (std::is_same_v<Type, Toleration>) {
    field("key", part.key);
    field("operator", part.op);
    field("value", part.value);
    field("effect", part.effect);
  } else if constexpr (std::is_same_v<Type, HostPort>) {
    field("port", part.port);
    field("protocol", part.protocol);
    field("address", part.address);
  } else if constexpr (std::is_same_v<Type, Avoidance>) {
    field("topologyKey", part.topology_key);
    field("labels", part.labels);
    field("namespaces", part.namespaces);
    field("selectsNamespaces", part.selects_namespaces);
    field("namespaceLabels", part.namespace_labels);
  } else if constexpr (std::is_same_v<Type, Setback>) {
    field("reason", part.reason);
    field("message", part.message);
    field("image", part.image);
    field("since", part.since);
  } else if constexpr (std::is_same_v<Type, Scheduling>) {
    field("ports", part.ports);
    field("avoids", part.avoids);
    field("setback", part.setback);
    field("tolerations", part.tolerations);
    field("volumeClaims", part.volume_claims);
    field("gates", part.gates);
    field("others", part.others);
    field("scheduler", part.scheduler);
    field("runtimeClass", part.runtime_class);
    field("priority", part.priority);
    field("nominatedNode", part.nominated_node);
    field("hasDeadline", part.has_deadline);
  } else if constexpr (std::is_same_v<Type, Quota>) {
    field("hard", part.hard);
    field("used", part.used);
    field("scopes", part.scopes);
  } else if constexpr (std::is_same_v<Type, LimitRange>) {
    field("requests", part.requests);
    field("limits", part.limits);
  } else if constexpr (std::is_same_v<Type, RuntimeClass>) {
    field("overhead", part.overhead);
    field("nodes", part.nodes);
    field("tolerations", part.tolerations);
  } else if constexpr (std::is_same_v<Type, VolumeClaim>) {
    field("volume", part.volume);
    field("storageClass", part.storage_class);
    field("lost", part.is_lost);
    field("namesVolume", part.names_volume);
    field("ofOnePod", part.of_one_pod);
  } else if constexpr (std::is_same_v<Type, Volume>) {
    field("nodes", part.nodes);
    field("zones", part.zones);
  } else if constexpr (std::is_same_v<Type, StorageClass>) {
    field("waitsForPod", part.waits_for_pod);
  } else if constexpr (std::is_same_v<Type, ClaimTemplate>) {
    field("requests", part.requests);
  }
}

}  // namespace xpuview
