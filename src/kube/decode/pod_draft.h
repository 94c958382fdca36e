// A pod as decoded, before it is reduced to its record. Its views point into the input.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/records.h"

namespace xpuview::kube {

struct Requirements {
  Resources requests;
  Resources limits;
  std::vector<std::string_view> claims;  // By the pod's own names for them.
};

// A pod's own name for a DRA claim, and the claim's.
struct ClaimAlias {
  std::string_view alias;
  std::string_view claim;
  std::string_view template_name;
};

struct ContainerSpec {
  std::string_view name;
  ContainerRole role = ContainerRole::kApp;
  Requirements resources;
  bool has_ports = false;
};

struct ContainerState {
  enum class Phase : std::uint8_t { kUnset, kWaiting, kRunning, kTerminated };
  Phase phase = Phase::kUnset;
  std::string_view reason;
  std::int32_t exit_code = 0;
  std::int32_t signal = 0;
  std::optional<Time> started;
  std::optional<Time> finished;
};

// What the kubelet has granted and what is in force, which differ from the spec during a resize.
struct ResizeStatus {
  Resources allocated;
  std::optional<Requirements> enacted;
};

struct ContainerStatus {
  std::string_view name;
  ContainerState state;
  ContainerState last_state;
  bool ready = false;
  bool started = false;
  std::int32_t restarts = 0;
  ResizeStatus resize;
};

struct PodDraft {
  std::vector<ContainerSpec> init_containers;
  std::vector<ContainerSpec> containers;
  Resources overhead;
  Requirements pod_level;
  std::vector<ClaimAlias> claims;
  bool has_affinity = false;

  std::string_view phase;
  std::string_view reason;
  bool deleting = false;
  bool ready = false;
  bool initialized = false;
  bool gated = false;
  std::optional<Time> faltered;
  bool disrupted = false;
  bool evicted = false;
  std::optional<Time> scheduled;
  bool resize_infeasible = false;
  std::vector<ContainerStatus> init_statuses;
  std::vector<ContainerStatus> statuses;
  ResizeStatus pod_level_resize;
  std::vector<ClaimAlias> made_claims;  // From templates. An empty name: none was needed.
  std::optional<PodClaim> extended_claim;
};

// What the scheduler reserves for the pod, and its limits added up the same way.
Requirements EffectiveRequirements(const PodDraft& pod);

std::vector<PodClaim> ClaimsOf(const PodDraft& pod);

// The pod's line in `kubectl get pods`, as a 1.34 server prints it.
PodSummary Summarize(const PodDraft& pod);

}  // namespace xpuview::kube
