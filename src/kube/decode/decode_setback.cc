// What a pod's status says of why it has not started.
#include "kube/decode/decode.h"
#include "model/fault.h"

namespace xpuview::kube {
namespace {

std::string MessageOf(std::string_view text) { return ShortenedTo(text, 2 * kLongestDetails); }

Setback DecodeUnscheduled(const Field& conditions, Setback known) {
  conditions.ForEachElement([&](const Field& entry) {
    const Condition condition = DecodeCondition(entry);
    if (condition.type != "PodScheduled" || condition.holds) return;
    known = {std::string(condition.reason.empty() ? "Unschedulable" : condition.reason),
             MessageOf(entry.TextOf(6, "message")), "",
             condition.since ? condition.since->Timestamp() : std::nullopt};
  });
  return known;
}

// A container that has failed to start tells more than one that is only being made.
int TellingOf(std::string_view reason) {
  if (reason.empty()) return 0;
  return reason == "PodInitializing" ? 1 : reason == "ContainerCreating" ? 2 : 3;
}

Setback DecodeWaiting(const Field& statuses, Setback known) {
  statuses.ForEachElement([&](const Field& container) {
    container.ForEachField([&](const Field& state) {
      if (!state.Is(2, "state")) return;
      state.ForEachField([&](const Field& waiting) {
        if (!waiting.Is(1, "waiting")) return;
        const std::string_view reason = waiting.TextOf(1, "reason");
        if (TellingOf(reason) <= TellingOf(known.reason)) return;
        known = {std::string(reason), MessageOf(waiting.TextOf(2, "message")),
                 MessageOf(container.TextOf(6, "image"))};
      });
    });
  });
  return known;
}

// The kubelet gives the name of the check that has failed, and before 1.27 no common wording.
bool IsRefusal(std::string_view reason, std::string_view message) {
  return reason.starts_with("OutOf") || reason.ends_with("Error") || reason == "NodeAffinity" ||
         reason == "NodePorts" || reason == "TaintToleration" ||
         message.starts_with("Pod was rejected");
}

}  // namespace

void DecodeSetback(const Field& status, const Pod& pod, Scheduling& scheduling) {
  Setback& setback = scheduling.setback;
  if (pod.phase == "Failed") {
    const std::string_view reason = status.TextOf(4, "reason");
    const std::string_view message = status.TextOf(3, "message");
    if (IsRefusal(reason, message)) {
      setback = {std::string(reason.empty() ? "Rejected" : reason), MessageOf(message)};
    }
  }
  if (pod.phase != "Pending") return;
  Setback of_apps;
  status.ForEachField([&](const Field& field) {
    if (!pod.node_name.empty()) {
      if (field.Is(8, "containerStatuses")) of_apps = DecodeWaiting(field, std::move(of_apps));
      if (field.Is(10, "initContainerStatuses")) setback = DecodeWaiting(field, std::move(setback));
    } else if (field.Is(2, "conditions")) {
      setback = DecodeUnscheduled(field, std::move(setback));
    } else if (field.Is(11, "nominatedNodeName")) {
      scheduling.nominated_node = field.Text();
    }
  });
  // Init containers come first, in whichever order the syntax has the two lists.
  if (TellingOf(of_apps.reason) > TellingOf(setback.reason)) setback = std::move(of_apps);
}

}  // namespace xpuview::kube
