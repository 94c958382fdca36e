#include <fmt/core.h>

#include <algorithm>

#include "kube/decode/pod_draft.h"

namespace xpuview::kube {
namespace {

using Phase = ContainerState::Phase;

struct Restarts {
  std::int64_t count = 0;
  std::optional<Time> last;

  void Add(const ContainerStatus& status) {
    count += status.restarts;
    last = std::max(last, status.last_state.finished);
  }
};

std::string HowItEnded(const ContainerState& state) {
  if (!state.reason.empty()) return std::string(state.reason);
  if (state.signal != 0) return fmt::format("Signal:{}", state.signal);
  return fmt::format("ExitCode:{}", state.exit_code);
}

bool IsSidecar(const PodDraft& pod, std::string_view name) {
  return std::any_of(pod.init_containers.begin(), pod.init_containers.end(),
                     [&](const ContainerSpec& container) {
                       return container.name == name && container.role == ContainerRole::kSidecar;
                     });
}

// The init containers, up to and including the first that holds the pod back.
struct InitProgress {
  std::string blocked_status;  // Empty when none does.
  Restarts all;
  Restarts sidecars;
  std::int64_t ready_sidecars = 0;
};

InitProgress FollowInit(const PodDraft& pod) {
  InitProgress progress;
  for (std::size_t i = 0; i < pod.init_statuses.size() && progress.blocked_status.empty(); ++i) {
    const ContainerStatus& status = pod.init_statuses[i];
    const ContainerState& state = status.state;
    const bool sidecar = IsSidecar(pod, status.name);
    progress.all.Add(status);
    if (sidecar) progress.sidecars.Add(status);

    if (state.phase == Phase::kTerminated && state.exit_code == 0) continue;
    if (sidecar && status.started) {
      progress.ready_sidecars += status.ready ? 1 : 0;
    } else if (state.phase == Phase::kTerminated) {
      progress.blocked_status = "Init:" + HowItEnded(state);
    } else if (!state.reason.empty() && state.reason != "PodInitializing") {
      progress.blocked_status = fmt::format("Init:{}", state.reason);
    } else {
      progress.blocked_status = fmt::format("Init:{}/{}", i, pod.init_containers.size());
    }
  }
  return progress;
}

// The first container with something to say speaks for the pod.
void FollowContainers(const PodDraft& pod, PodSummary& summary, Restarts& restarts) {
  std::string first_word;

  bool any_running = false;
  for (const ContainerStatus& status : pod.statuses) {
    restarts.Add(status);
    const ContainerState& state = status.state;
    if (state.phase == Phase::kTerminated) {
      if (first_word.empty()) first_word = HowItEnded(state);

    } else if (state.phase == Phase::kWaiting) {
      if (first_word.empty()) first_word = state.reason;
    } else if (state.phase == Phase::kRunning && status.ready) {
      any_running = true;
      ++summary.ready;
    }
  }
  if (!first_word.empty()) summary.status = first_word;
  if (summary.status == "Completed" && any_running) {
    summary.status = pod.ready ? "Running" : "NotReady";
  }
}

}  // namespace

PodSummary Summarize(const PodDraft& pod) {
  const InitProgress init = FollowInit(pod);
  PodSummary summary{.status = std::string(pod.reason.empty() ? pod.phase : pod.reason),
                     .ready = init.ready_sidecars,
                     .containers = static_cast<std::int64_t>(pod.containers.size())};
  for (const ContainerSpec& container : pod.init_containers) {
    summary.containers += container.role == ContainerRole::kSidecar ? 1 : 0;
  }
  if (pod.gated) summary.status = "SchedulingGated";
  if (!init.blocked_status.empty()) summary.status = init.blocked_status;

  Restarts restarts = init.all;
  if (init.blocked_status.empty() || pod.initialized) {
    restarts = init.sidecars;
    FollowContainers(pod, summary, restarts);
  }
  summary.restarts = restarts.count;
  if (restarts.count != 0) summary.last_restart = restarts.last;

  if (pod.deleting && pod.reason == "NodeLost") {
    summary.status = "Unknown";
  } else if (pod.deleting && pod.phase != "Succeeded" && pod.phase != "Failed") {
    summary.status = "Terminating";
  }
  return summary;
}

}  // namespace xpuview::kube
