// What holds up a pod that exists, apart from a lack of room.
#include <algorithm>

#include "base/text.h"
#include "fit/inquest.h"
#include "fit/needs.h"
#include "scheme/shares.h"

namespace xpuview::fit {
namespace {

// Who is spoken of: `It`, or `Pod a`, or `Pod a, like 2 others,`.
std::string Who(const Inquest& inquest, const Pod& pod, std::size_t alike) {
  if (inquest.subject.IsPod() && pod.meta.name == inquest.subject.what.name) return "It";
  return fmt::format("Pod {}{}", pod.meta.name,
                     alike > 1 ? fmt::format(", like {},", Plural(alike - 1, "other")) : "");
}

bool IsOfImage(std::string_view reason) {
  return Contains(reason, "Image") || reason == "RegistryUnavailable" ||
         reason == "SignatureValidationFailed";
}

std::string ReasonOf(const Pod& pod) {
  const std::string& reason = pod.scheduling->setback.reason;
  return reason.empty() || reason == "PodInitializing" ? pod.summary->status : reason;
}

void ExamineStart(Inquest& inquest, const Pod& pod, std::size_t alike) {
  const Setback& setback = pod.scheduling->setback;
  const std::string reason = ReasonOf(pod);
  const Event* event = inquest.LastEventOf("Pod", pod.meta, /*of_scheduler=*/false);
  const std::string placed =
      fmt::format("{} is scheduled on {}", Who(inquest, pod, alike), pod.node_name);
  const std::string image = setback.image.empty() ? "an image" : "the image " + setback.image;
  const state::NodeIndex* index = inquest.cluster.FindNode(pod.node_name);
  if (index != nullptr && index->node != nullptr && index->node->ready != true) {
    inquest.Find(CodeOf(Cause::kNotReady), placed + ", which is not ready.");
  }
  if (Contains(reason, "ErrImageNeverPull")) {
    inquest.Find(
        code::kImagePull,
        fmt::format("{}, which lacks {}, and its imagePullPolicy is Never.", placed, image));
  } else if (Contains(reason, "CrashLoopBackOff")) {
    inquest.Find(code::kStarting,
                 fmt::format("{}, but a container keeps ending: {}. Its log may say why.", placed,
                             pod.summary->status));
  } else if (IsOfImage(reason)) {
    inquest.Find(code::kImagePull,
                 fmt::format("{}, but is stuck pulling {}: {}.", placed, image, reason));
  } else if (event != nullptr && (reason == "Pending" || reason == "ContainerCreating") &&
             (event->reason == "Failed" || event->reason == "BackOff") &&
             Contains(Lowercase(event->message), "image")) {
    inquest.Find(code::kImagePull, fmt::format("{}, but has failed to pull {}.", placed, image));
  } else if (event != nullptr && event->reason == "Pulling" && !setback.reason.empty() &&
             (setback.reason == "ContainerCreating" || pod.initialized)) {
    const std::string age = inquest.AgeOf(event->last_seen);
    inquest.Find(code::kImagePull, fmt::format("{}, and has been pulling {}{}.", placed, image,
                                               age.empty() ? "" : " for " + age));
  } else {
    inquest.Find(code::kStarting, fmt::format("{}, and the kubelet has yet to start it{}.", placed,
                                              reason == "Pending" ? "" : ": " + reason));
  }
  inquest.Cite("kubelet", setback);
  if (event != nullptr && event->message != setback.message) inquest.Cite(*event);
}

// HAMi takes over a lock that is old, or whose pod has gone. One without a time stops it for good.
bool Stands(const scheme::NodeLock& lock, const state::Cluster& cluster) {
  if (!lock.since) return true;
  if (*lock.since < cluster.provenance().as_of - scheme::kHamiLockTimeout) return false;
  return lock.pod.empty() || !IsListed(Kind::kPod, cluster) ||
         cluster.Find<Pod>(lock.namespace_name, lock.pod) != nullptr;
}

bool HasFailedToBind(const Inquest& inquest, const Pod& pod) {
  return Contains(pod.scheduling->setback.message, " lock") ||
         std::ranges::any_of(inquest.events, [&](const Event* event) {
           return event->reason == "BindingFailed" && event->subject_name == pod.meta.name;
         });
}

void ExamineLock(Inquest& inquest, const Node& node, std::size_t others) {
  const scheme::NodeLock lock = scheme::LockOf(node).value_or(scheme::NodeLock());
  const std::string holder =
      lock.pod.empty() ? ""
      : inquest.needs.Sees(lock.namespace_name)
          ? fmt::format(" for pod {}/{}", Excerpt(lock.namespace_name), Excerpt(lock.pod))
          : " for another tenant's pod";
  const std::string age = inquest.AgeOf(lock.since);
  const std::string remedy = fmt::format("remove the node's annotation {}.", scheme::kHamiLock);
  const std::string outlook =
      !lock.since ? "The lock has no time that can be read, so it will not lapse: " + remedy
      : Stands(lock, inquest.cluster)
          ? "By default a lock lapses after 5 minutes."
          : "The lock is stale, so HAMi should take it over. If it does not, " + remedy;
  inquest.Find(code::kNodeLock,
               fmt::format("Node {} has room, but HAMi locked it{}{}, and binds no other pod "
                           "there meanwhile.{} {}",
                           node.meta.name, age.empty() ? "" : ' ' + age + " ago", holder,
                           others > 0 ? fmt::format(" It has locked {} with room too.",
                                                    Plural(others, "other node"))
                                      : "",
                           outlook));
}

}  // namespace

void ExamineGates(Inquest& inquest) {
  std::vector<std::string> gates;
  for (const Pod* pod : inquest.waiting) {
    for (const std::string& gate : pod->scheduling->gates) AddUnique(gates, gate);
  }
  const auto is_kueues = [](const std::string& gate) { return gate.starts_with(kKueueGroup); };
  if (std::erase_if(gates, is_kueues) > 0 && !inquest.HasFound(code::kKueue)) {
    inquest.Find(code::kKueue, "Kueue holds it with a scheduling gate, until it is admitted.");
  }
  if (gates.empty()) return;
  const auto is_gated = [](const Pod* pod) { return !pod->scheduling->gates.empty(); };
  const bool is_one = gates.size() == 1;
  inquest.Find(code::kGate,
               fmt::format("{} has the scheduling {} {}, and no scheduler looks at it until {} "
                           "removed.",
                           Who(inquest, **std::ranges::find_if(inquest.waiting, is_gated),
                               std::ranges::count_if(inquest.waiting, is_gated)),
                           is_one ? "gate" : "gates", Excerpt(Join(gates, ", ")),
                           is_one ? "that is" : "they are"));
}

void ExamineScheduler(Inquest& inquest) {
  const Event* last = nullptr;
  const Pod* marked = nullptr;
  const Pod* unseen = nullptr;
  for (const Pod* pod : inquest.waiting) {
    const Scheduling& scheduling = *pod->scheduling;
    const Event* event = inquest.LastEventOf("Pod", pod->meta, /*of_scheduler=*/true);
    const bool is_own = !inquest.subject.IsPod() || pod->meta.name == inquest.subject.what.name;
    if (!is_own || !scheduling.gates.empty()) continue;
    if (event != nullptr && (last == nullptr || event->last_seen > last->last_seen)) last = event;
    // The API server's own mark outlasts the gates, until a scheduler replaces it.
    const bool is_marked =
        !scheduling.setback.reason.empty() && scheduling.setback.reason != "SchedulingGated";
    if (is_marked && marked == nullptr) marked = pod;
    if (event == nullptr && !is_marked && scheme::NodeOf(*pod).empty()) unseen = pod;
    if (scheduling.nominated_node.empty() || inquest.HasFound(code::kPreempting)) continue;
    inquest.Find(
        code::kPreempting,
        fmt::format(
            "{} is meant for node {}, where the scheduler is ending pods of a lower priority.",
            Who(inquest, *pod, 1), scheduling.nominated_node));
  }
  const std::vector<Quote> later = std::exchange(inquest.why.quotes, {});
  if (last != nullptr) {
    inquest.Cite(*last);
  } else if (marked != nullptr) {
    const std::string& name = marked->scheduling->scheduler;
    inquest.Cite(name.empty() ? kDefaultScheduler : name, marked->scheduling->setback);
  }
  std::ranges::copy(later, std::back_inserter(inquest.why.quotes));
  if (last != nullptr || marked != nullptr || unseen == nullptr ||
      inquest.cluster.provenance().lacks_scheduling) {
    return;
  }
  const std::string& name = unseen->scheduling->scheduler;
  const std::string age = inquest.AgeOf(unseen->meta.created);
  inquest.Find(
      code::kNoScheduler,
      fmt::format("No scheduler has looked at it{}. It names the scheduler {}: is that running?",
                  age.empty() ? "" : fmt::format(" in the {} since it was made", age),
                  name.empty() ? std::string(kDefaultScheduler) : Excerpt(name)));
}

void ExamineLocks(Inquest& inquest) {
  const auto first = std::ranges::find_if(inquest.waiting, [&](const Pod* pod) {
    return pod->scheduling->gates.empty() &&
           scheme::IsAcceleratorPod(*pod, inquest.cluster.facts());
  });
  if (first == inquest.waiting.end() || inquest.why.fit->fits == false) return;
  const Pod& pod = **first;
  const std::vector<const Node*>& candidates = inquest.why.fit->candidates;
  std::vector<const Node*> locked = candidates;
  std::erase_if(locked, [&](const Node* node) {
    const std::optional<scheme::NodeLock> lock = scheme::LockOf(*node);
    return !lock || (lock->namespace_name == pod.meta.namespace_name && lock->pod == pod.meta.name);
  });
  // Every binding takes a lock for a moment, so that one which is seen need not be in the way.
  if (!locked.empty() && (locked.size() == candidates.size() || HasFailedToBind(inquest, pod))) {
    ExamineLock(inquest, *locked.front(), locked.size() - 1);
  }
}

void ExamineKubelets(Inquest& inquest) {
  constexpr std::size_t kMostReasons = 3;
  std::vector<std::string> reasons;
  for (const Pod* pod : inquest.starting) {
    const std::string reason = ReasonOf(*pod);
    if (std::ranges::count(reasons, reason) > 0 || reasons.size() == kMostReasons) continue;
    reasons.push_back(reason);
    ExamineStart(inquest, *pod, std::ranges::count(inquest.starting, reason, [](const Pod* one) {
                   return ReasonOf(*one);
                 }));
  }
  // Others have taken the place of those that were refused.
  if (inquest.refused.empty() || (inquest.running > 0 && inquest.why.findings.empty())) return;
  const Pod& pod = **std::ranges::max_element(inquest.refused, {},
                                              [](const Pod* one) { return one->meta.created; });
  inquest.Find(code::kAdmission, fmt::format("{} was scheduled on {}, whose kubelet refused it at "
                                             "admission: {}. Such a pod is not tried again.",
                                             Who(inquest, pod, inquest.refused.size()),
                                             pod.node_name, pod.scheduling->setback.reason));
  inquest.Cite("kubelet", pod.scheduling->setback);
}

}  // namespace xpuview::fit
