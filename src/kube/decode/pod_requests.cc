#include <algorithm>

#include "kube/decode/pod_draft.h"

namespace xpuview::kube {
namespace {

// Requests or limits.
using Side = Resources Requirements::*;
// Where a container's amounts are read. Each falls back on the one before it.
enum class Basis { kSpec, kAllocated, kEnacted };

const ResizeStatus* FindResize(const std::vector<ContainerStatus>& statuses,
                               std::string_view name) {
  for (const ContainerStatus& status : statuses) {
    if (status.name == name) return &status.resize;
  }
  return nullptr;
}

// Null when the status says nothing on that basis.
const Resources* FromStatus(const ResizeStatus* resize, Side side, Basis basis) {
  if (resize == nullptr || basis == Basis::kSpec) return nullptr;
  if (basis == Basis::kEnacted && resize->enacted && !((*resize->enacted).*side).empty()) {
    return &((*resize->enacted).*side);
  }
  const bool granted = side == &Requirements::requests && !resize->allocated.empty();
  return granted ? &resize->allocated : nullptr;
}

// The most that the containers need at one time: sidecars run beside all that starts after them.
Resources Peak(const PodDraft& pod, Side side, Basis basis) {
  const auto amounts = [&](const ContainerSpec& container,
                           const std::vector<ContainerStatus>& statuses) -> const Resources& {
    static const Resources kNothing;
    const ResizeStatus* resize = FindResize(statuses, container.name);
    if (const Resources* reported = FromStatus(resize, side, basis)) return *reported;
    // A spec that the node has refused is not what the container has.
    const bool refused = pod.resize_infeasible && resize != nullptr;
    return refused ? kNothing : container.resources.*side;
  };
  Resources running;
  for (const ContainerSpec& container : pod.containers) {
    running.Add(amounts(container, pod.statuses));
  }
  Resources sidecars;
  Resources starting;
  for (const ContainerSpec& container : pod.init_containers) {
    Resources need = amounts(container, pod.init_statuses);
    if (container.role == ContainerRole::kSidecar) {
      running.Add(need);
      sidecars.Add(need);
      starting.RaiseTo(sidecars);
    } else {
      need.Add(sidecars);
      starting.RaiseTo(need);
    }
  }
  running.RaiseTo(starting);
  return running;
}

bool IsPodLevelResource(std::string_view name) {
  return name == "cpu" || name == "memory" || name.starts_with("hugepages-");
}

Resources Effective(const PodDraft& pod, Side side) {
  Resources total = Peak(pod, side, Basis::kSpec);
  const auto reports = [](const ContainerStatus& status) {
    return status.resize.enacted || !status.resize.allocated.empty();
  };
  if (std::any_of(pod.statuses.begin(), pod.statuses.end(), reports) ||
      std::any_of(pod.init_statuses.begin(), pod.init_statuses.end(), reports)) {
    total.RaiseTo(Peak(pod, side, Basis::kAllocated));
    total.RaiseTo(Peak(pod, side, Basis::kEnacted));
  }

  for (const auto& [name, specified] : pod.pod_level.*side) {
    if (!IsPodLevelResource(name)) continue;
    const Resources* allocated = FromStatus(&pod.pod_level_resize, side, Basis::kAllocated);
    const Resources* enacted = FromStatus(&pod.pod_level_resize, side, Basis::kEnacted);
    Quantity amount = pod.resize_infeasible && enacted != nullptr ? Quantity() : specified;
    if (allocated != nullptr) amount.RaiseTo(allocated->Get(name));
    if (enacted != nullptr) amount.RaiseTo(enacted->Get(name));
    total.Set(name, amount);
  }

  for (const auto& [name, overhead] : pod.overhead) {
    Quantity amount = total.Get(name);
    if (side == &Requirements::limits && amount.IsZero()) continue;  // Unlimited stays so.
    total.Set(name, amount += overhead);
  }
  return total;
}

// Empty unless just one container uses the claim.
std::string_view SoleUser(const PodDraft& pod, std::string_view alias) {
  std::vector<std::string_view> users;
  for (const auto* group : {&pod.init_containers, &pod.containers}) {
    for (const ContainerSpec& container : *group) {
      const std::vector<std::string_view>& used = container.resources.claims;
      if (std::count(used.begin(), used.end(), alias) > 0) users.push_back(container.name);
    }
  }
  return users.size() == 1 ? users[0] : "";
}

}  // namespace

Requirements EffectiveRequirements(const PodDraft& pod) {
  Requirements effective{Effective(pod, &Requirements::requests),
                         Effective(pod, &Requirements::limits)};
  // Extended resources cannot be resized, so their spec stands whatever the status leaves out.
  if (pod.resize_infeasible) {
    PodDraft specified;
    specified.init_containers = pod.init_containers;
    specified.containers = pod.containers;
    for (const auto& [name, amount] : Peak(specified, &Requirements::requests, Basis::kSpec)) {
      if (!IsExtendedResource(name)) continue;
      effective.requests.Set(name, amount);
      effective.limits.Set(name, amount);
    }
  }
  return effective;
}

std::vector<PodClaim> ClaimsOf(const PodDraft& pod) {
  std::vector<PodClaim> claims;
  for (const ClaimAlias& entry : pod.claims) {
    const auto made = std::find_if(pod.made_claims.begin(), pod.made_claims.end(),
                                   [&](const ClaimAlias& one) { return one.alias == entry.alias; });
    if (made != pod.made_claims.end() && made->claim.empty()) continue;
    claims.push_back({std::string(made != pod.made_claims.end() ? made->claim : entry.claim),
                      std::string(SoleUser(pod, entry.alias)),
                      {},
                      std::string(made != pod.made_claims.end() ? "" : entry.template_name)});
  }
  if (pod.extended_claim) claims.push_back(*pod.extended_claim);
  return claims;
}

}  // namespace xpuview::kube
