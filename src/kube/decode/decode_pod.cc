#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"
#include "kube/decode/pod_draft.h"

namespace xpuview::kube {
namespace {

Requirements DecodeRequirements(const Field& message) {
  Requirements requirements;
  message.ForEachField([&](const Field& field) {
    if (field.Is(1, "limits")) field.ReadResources(requirements.limits);
    if (field.Is(2, "requests")) field.ReadResources(requirements.requests);
    if (!field.Is(3, "claims")) return;
    field.ForEachElement(
        [&](const Field& claim) { requirements.claims.push_back(claim.TextOf(1, "name")); });
  });
  return requirements;
}

ContainerSpec DecodeContainer(const Field& message, ContainerRole role) {
  ContainerSpec container{.role = role};
  message.ForEachField([&](const Field& field) {
    if (field.Is(1, "name")) {
      container.name = field.Text();
    } else if (field.Is(6, "ports")) {
      container.has_ports = true;
    } else if (field.Is(8, "resources")) {
      container.resources = DecodeRequirements(field);
    } else if (field.Is(24, "restartPolicy")) {
      if (role == ContainerRole::kInit && field.Text() == "Always") {
        container.role = ContainerRole::kSidecar;
      }
    }
  });
  // The API server fills a missing request from the limit; a manifest has not been through it.
  for (const auto& [name, limit] : container.resources.limits) {
    if (container.resources.requests.Find(name) == nullptr) {
      container.resources.requests.Set(name, limit);
    }
  }
  return container;
}

template <typename Element, typename Decode>
void AppendEach(const Field& field, std::vector<Element>& elements, const Decode& decode) {
  field.ForEachElement([&](const Field& element) { elements.push_back(decode(element)); });
}

void DecodeSpec(const Field& spec, PodDraft& draft, Pod& pod) {
  spec.ForEachField([&](const Field& field) {
    if (field.Is(2, "containers")) {
      AppendEach(field, draft.containers,
                 [](const Field& entry) { return DecodeContainer(entry, ContainerRole::kApp); });
    } else if (field.Is(20, "initContainers")) {
      AppendEach(field, draft.init_containers,
                 [](const Field& entry) { return DecodeContainer(entry, ContainerRole::kInit); });
    } else if (field.Is(10, "nodeName")) {
      pod.node_name = field.Text();
    } else if (field.Is(18, "affinity")) {
      draft.has_affinity = true;
    } else if (field.Is(24, "priorityClassName")) {
      pod.priority_class = field.Text();
    } else if (field.Is(32, "overhead")) {
      field.ReadResources(draft.overhead);
    } else if (field.Is(39, "resourceClaims")) {
      AppendEach(field, draft.claims, [](const Field& entry) {
        return ClaimAlias{entry.TextOf(1, "name"), entry.TextOf(3, "resourceClaimName"),
                          entry.TextOf(4, "resourceClaimTemplateName")};
      });
    } else if (field.Is(40, "resources")) {
      draft.pod_level = DecodeRequirements(field);
    }
  });
}

ContainerState DecodeState(const Field& message) {
  ContainerState state;
  message.ForEachField([&](const Field& field) {
    if (field.Is(1, "waiting")) {
      state = {.phase = ContainerState::Phase::kWaiting, .reason = field.TextOf(1, "reason")};
    } else if (field.Is(2, "running")) {
      state = {.phase = ContainerState::Phase::kRunning};
      field.ForEachField([&](const Field& part) {
        if (part.Is(1, "startedAt")) state.started = part.Timestamp();
      });
    } else if (field.Is(3, "terminated")) {
      state = {.phase = ContainerState::Phase::kTerminated};
      field.ForEachField([&](const Field& part) {
        if (part.Is(1, "exitCode")) state.exit_code = part.Int();
        if (part.Is(2, "signal")) state.signal = part.Int();
        if (part.Is(3, "reason")) state.reason = part.Text();
        if (part.Is(5, "startedAt")) state.started = part.Timestamp();
        if (part.Is(6, "finishedAt")) state.finished = part.Timestamp();
      });
    }
  });
  return state;
}

ContainerStatus DecodeContainerStatus(const Field& message) {
  ContainerStatus status;
  message.ForEachField([&](const Field& field) {
    if (field.Is(1, "name")) status.name = field.Text();
    if (field.Is(2, "state")) status.state = DecodeState(field);
    if (field.Is(3, "lastState")) status.last_state = DecodeState(field);
    if (field.Is(4, "ready")) status.ready = field.Bool();
    if (field.Is(5, "restartCount")) status.restarts = field.Int();
    if (field.Is(9, "started")) status.started = field.Bool();
    if (field.Is(10, "allocatedResources")) field.ReadResources(status.resize.allocated);
    if (field.Is(11, "resources")) status.resize.enacted = DecodeRequirements(field);
  });
  return status;
}

void ApplyCondition(const Field& message, PodDraft& draft) {
  const auto [type, reason, holds, since] = DecodeCondition(message);
  if (type == "Ready") draft.ready = holds;
  if (type == "Initialized") draft.initialized = holds;
  if (type == "PodScheduled") draft.gated = reason == "SchedulingGated";
  if (type == "PodScheduled" && holds && since) draft.scheduled = since->Timestamp();
  if (since && (type == "DisruptionTarget" ? holds : type == "Ready" && !holds)) {
    draft.faltered = std::max(draft.faltered, since->Timestamp());
  }
  if (type == "DisruptionTarget") {
    draft.disrupted = holds;
    draft.evicted = holds && reason == "EvictionByEvictionAPI";
  }
  if (type == "PodResizePending") draft.resize_infeasible = reason == "Infeasible";
}

PodClaim DecodeExtendedClaim(const Field& message) {
  PodClaim claim{.name = std::string(message.TextOf(2, "resourceClaimName"))};
  std::vector<std::string> containers;
  message.ForEachField([&](const Field& field) {
    if (!field.Is(1, "requestMappings")) return;
    field.ForEachElement([&](const Field& mapping) {
      AddUnique(containers, mapping.TextOf(1, "containerName"));
      AddUnique(claim.resources, mapping.TextOf(2, "resourceName"));
    });
  });
  if (containers.size() == 1) claim.container = containers[0];
  return claim;
}

void DecodePodStatus(const Field& status, PodDraft& draft, Pod& pod) {
  status.ForEachField([&](const Field& field) {
    if (field.Is(1, "phase")) {
      draft.phase = field.Text();
    } else if (field.Is(2, "conditions")) {
      field.ForEachElement([&](const Field& entry) { ApplyCondition(entry, draft); });
    } else if (field.Is(4, "reason")) {
      draft.reason = field.Text();
    } else if (field.Is(5, "hostIP")) {
      pod.host_ip = field.Text();
    } else if (field.Is(6, "podIP")) {
      pod.ip = field.Text();
    } else if (field.Is(7, "startTime")) {
      pod.started = field.Timestamp();
    } else if (field.Is(8, "containerStatuses")) {
      AppendEach(field, draft.statuses, DecodeContainerStatus);
    } else if (field.Is(10, "initContainerStatuses")) {
      AppendEach(field, draft.init_statuses, DecodeContainerStatus);
    } else if (field.Is(15, "resourceClaimStatuses")) {
      AppendEach(field, draft.made_claims, [](const Field& entry) {
        return ClaimAlias{entry.TextOf(1, "name"), entry.TextOf(2, "resourceClaimName")};
      });
    } else if (field.Is(18, "extendedResourceClaimStatus")) {
      draft.extended_claim = DecodeExtendedClaim(field);
    } else if (field.Is(19, "allocatedResources")) {
      field.ReadResources(draft.pod_level_resize.allocated);
    } else if (field.Is(20, "resources")) {
      draft.pod_level_resize.enacted = DecodeRequirements(field);
    }
  });
}

std::vector<Container> KeepContainers(const PodDraft& draft) {
  std::vector<Container> kept;
  kept.reserve(draft.init_containers.size() + draft.containers.size());
  for (const auto* group : {&draft.init_containers, &draft.containers}) {
    for (const ContainerSpec& spec : *group) {
      Container& container = kept.emplace_back(Container{std::string(spec.name), spec.role});
      for (const auto& [name, amount] : spec.resources.requests) {
        if (IsExtendedResource(name)) container.extended.Set(name, amount);
      }
    }
  }
  return kept;
}

bool AnyExtended(const Resources& resources) {
  return std::any_of(resources.begin(), resources.end(),
                     [](const Resources::Entry& entry) { return IsExtendedResource(entry.name); });
}

bool IsPlain(const Pod& pod, const PodDraft& draft) {
  const auto extended = [](const ContainerSpec& container) {
    return AnyExtended(container.resources.requests);
  };
  return draft.claims.empty() && pod.meta.annotations.empty() && !draft.containers.empty() &&
         !AnyExtended(draft.overhead) &&
         std::none_of(draft.containers.begin(), draft.containers.end(), extended) &&
         std::none_of(draft.init_containers.begin(), draft.init_containers.end(), extended);
}

// A container that could not be started has 1970 for its start.
std::optional<Time> IfReal(std::optional<Time> time) { return time > 0 ? time : std::nullopt; }

void AddCourse(const PodDraft& draft, Pod& pod) {
  pod.scheduled = draft.scheduled;
  pod.timed_out = draft.reason == "DeadlineExceeded";
  pod.evicted = draft.evicted || draft.reason == "Evicted";
  pod.disrupted = draft.disrupted || pod.evicted || draft.reason == "Preempting";
  for (const ContainerStatus& container : draft.statuses) {
    for (const auto start :
         {IfReal(container.state.started), IfReal(container.last_state.started)}) {
      if (start && !(pod.ran && pod.ran < start)) pod.ran = start;
    }
  }
  // A container shows only its last two runs.
  const auto hides_first_run = [](const ContainerStatus& container) {
    return container.restarts > (container.last_state.started ? 1 : 0);
  };
  if (std::any_of(draft.statuses.begin(), draft.statuses.end(), hides_first_run)) pod.ran.reset();
  if (!pod.Finished()) return;
  pod.faltered = draft.faltered;
  for (const auto* group : {&draft.init_statuses, &draft.statuses}) {
    for (const ContainerStatus& container : *group) {
      // An init container that succeeded says nothing of when the others ended.
      const bool is_last = group == &draft.statuses || container.state.exit_code != 0;
      if (is_last) pod.ended = std::max(pod.ended, IfReal(container.state.finished));
    }
  }
  for (const ContainerStatus& sidecar : draft.init_statuses) {
    if (pod.ended) pod.ended = std::max(pod.ended, sidecar.state.finished);
  }
}

// The deletionTimestamp is the end of the grace period.
std::optional<Time> DeletionRequestOf(const Field& metadata) {
  constexpr Time kLongestGrace = Time{1} << 32;
  std::optional<Time> deadline;
  Time grace = 0;
  metadata.ForEachField([&](const Field& field) {
    if (field.Is(9, "deletionTimestamp")) deadline = field.Timestamp();
    if (field.Is(10, "deletionGracePeriodSeconds")) grace = field.Int64();
  });
  return deadline ? IfReal(*deadline - std::clamp<Time>(grace, 0, kLongestGrace)) : std::nullopt;
}

bool IsPhase(std::string_view phase) {
  return phase == "Running" || phase == "Pending" || phase == "Succeeded" || phase == "Failed" ||
         phase == "Unknown";
}

// Most pods of a cluster run, and have nothing to keep.
bool MayBearOnScheduling(const Pod& pod, const PodDraft& draft) {
  return pod.phase != "Running" || pod.node_name.empty() || draft.has_affinity ||
         std::ranges::any_of(draft.containers, &ContainerSpec::has_ports) ||
         std::ranges::any_of(draft.init_containers, &ContainerSpec::has_ports);
}

// Once a pod has any limit of its own, a request that it lacks is that of its containers, or else
// its limit. Huge pages cannot be overcommitted, so their limit comes first.
void AddPodLevelRequests(PodDraft& draft) {
  if (draft.pod_level.limits.empty()) return;
  PodDraft containers;
  containers.init_containers = draft.init_containers;
  containers.containers = draft.containers;
  const Resources inner = EffectiveRequirements(containers).requests;
  Resources& own = draft.pod_level.requests;
  for (const auto& [name, amount] : inner) {
    if ((name == "cpu" || name == "memory") && own.Find(name) == nullptr) own.Set(name, amount);
  }
  for (const auto& [name, limit] : draft.pod_level.limits) {
    if (own.Find(name) == nullptr) own.Set(name, limit);
  }
}

// As the API server would for a pod: its own defaults first, and then those of a LimitRange.
void AddDefaults(const LimitRange* defaults, PodDraft& draft) {
  AddPodLevelRequests(draft);
  const auto fill = [](Resources& own, const Resources& others) {
    for (const auto& [name, amount] : others) {
      if (own.Find(name) == nullptr) own.Set(name, amount);
    }
  };
  for (auto* group : {&draft.init_containers, &draft.containers}) {
    for (ContainerSpec& container : *group) {
      if (defaults == nullptr) continue;
      fill(container.resources.limits, defaults->limits);
      fill(container.resources.requests, defaults->requests);
    }
  }
}

}  // namespace

Pod DecodePod(const Field& object, const Sink& sink) {
  Pod pod;
  PodDraft draft;
  DecodeNotes& notes = object.notes();
  std::optional<Field> metadata;
  std::optional<Field> spec;
  std::optional<Field> status;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) pod.meta = DecodeMeta(metadata.emplace(field), sink);
    if (field.Is(2, "spec")) DecodeSpec(spec.emplace(field), draft, pod);
    if (field.Is(3, "status")) status = field;
  });
  // Most pods of a cluster are plain, and half the work on a pod is still to come.
  if (!sink.WantsPlainPods() && notes.flaw.empty() && IsPlain(pod, draft)) return pod;
  if (metadata) pod.owner = DecodeOwner(*metadata, /*or_first=*/false);
  if (spec && pod.node_name.empty()) pod.nodes = DecodeNodeChoice(*spec);
  if (status) DecodePodStatus(*status, draft, pod);
  if (draft.phase.empty()) draft.phase = "Pending";
  if (draft.containers.empty()) notes.Flag("it has no containers");
  if (!IsPhase(draft.phase)) notes.Flag(fmt::format("'{}' is not a phase", Excerpt(draft.phase)));
  pod.meta.unreadable = notes.shape_flaws > 0 || draft.containers.empty() || !IsPhase(draft.phase);

  draft.deleting = pod.meta.deleting;
  pod.phase = draft.phase;
  pod.initialized = draft.initialized;
  AddCourse(draft, pod);
  if (pod.meta.deleting && metadata) pod.deleted = DeletionRequestOf(*metadata);
  pod.summary = Summarize(draft);
  Requirements effective = EffectiveRequirements(draft);
  pod.requests = std::move(effective.requests);
  pod.limits = std::move(effective.limits);
  if (AnyExtended(pod.requests)) pod.containers = KeepContainers(draft);
  pod.claims = ClaimsOf(draft);
  if (spec && sink.WantsScheduling() && MayBearOnScheduling(pod, draft)) {
    Scheduling scheduling =
        pod.Finished() ? Scheduling() : DecodeScheduling(*spec, pod.meta, !pod.node_name.empty());
    if (status) DecodeSetback(*status, pod, scheduling);
    pod.scheduling = std::move(scheduling);
  }
  return pod;
}

PodSet DecodePodTemplate(const Field& pod_template, const Sink& sink,
                         std::vector<StringMap::Entry> labels) {
  Meta meta;
  std::optional<Field> spec;
  pod_template.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) meta = DecodeMeta(field, sink);
    if (field.Is(2, "spec")) spec = field;
  });
  PodSet set{.count = 1, .annotations = meta.annotations};
  if (!spec) return set;
  Pod pod;
  PodDraft draft;
  DecodeSpec(*spec, draft, pod);
  AddDefaults(sink.ContainerDefaults(), draft);
  const Requirements effective = EffectiveRequirements(draft);
  set.requests = effective.requests;
  if (AnyExtended(set.requests)) set.containers = KeepContainers(draft);
  set.claims = ClaimsOf(draft);
  set.nodes = DecodeNodeChoice(*spec);
  if (!sink.WantsScheduling()) return set;
  for (const StringMap::Entry& own : meta.labels.Entries()) labels.push_back(own);
  set.labels = StringMap(std::move(labels));
  set.limits = effective.limits;
  set.priority_class = pod.priority_class;
  set.node_name = pod.node_name;
  set.scheduling = DecodeScheduling(*spec, {.labels = set.labels}, /*is_bound=*/false);
  return set;
}

}  // namespace xpuview::kube
