// What holds a job back before the scheduler looks for nodes: queues, controllers and gangs.
#include <algorithm>

#include "base/text.h"
#include "fit/inquest.h"
#include "fit/needs.h"
#include "state/owners.h"
#include "state/setbacks.h"

namespace xpuview::fit {
namespace {

std::string InQueue(const std::string& name) { return name.empty() ? "" : " in the queue " + name; }

bool ExamineKueue(Inquest& inquest) {
  const std::string_view state = inquest.subject.pods.empty() ? ", so it has no pods yet" : "";
  if (const Workload* workload = inquest.admission) {
    inquest.Find(
        code::kKueue,
        workload->paused
            ? fmt::format("Its Kueue Workload {} is not active, so Kueue will not admit it.",
                          workload->meta.name)
            : fmt::format("Kueue holds it{}: its Workload {} has not been admitted{}.",
                          InQueue(workload->queue), workload->meta.name, state));
    inquest.CiteQueue("Kueue", *workload);
    return true;
  }
  for (const Workload* workload : inquest.subject.workloads) {
    if (!workload->suspended && !(workload->Is("batch", "Job") && !workload->queued.empty())) {
      continue;
    }
    const state::Queue queue = state::QueueOf(
        workload->meta, AncestorsOf(inquest.cluster, workload->meta, workload->owner), nullptr);
    if (queue.system == "kueue") {
      inquest.Find(code::kKueue,
                   fmt::format("Kueue holds it{}{}. No Workload was read that says why.",
                               InQueue(queue.name), state));
    } else {
      inquest.Find(code::kSuspended,
                   "It is suspended, so it makes no pods until someone resumes it.");
    }
    return true;
  }
  return false;
}

// Only an event says what the queue lacks. The condition blames the gang, whatever the cause.
void CiteVolcano(Inquest& inquest, const Workload& group) {
  const Event* event = inquest.LastEventOf("PodGroup", group.meta, /*of_scheduler=*/false);
  if (event != nullptr && inquest.HasFound(code::kVolcanoQueue)) return inquest.Cite(*event);
  inquest.CiteQueue("Volcano", group);
}

}  // namespace

bool ExamineQueues(Inquest& inquest) {
  if (inquest.has_ended) return false;
  if (ExamineKueue(inquest)) return true;
  const Workload* group = inquest.gang;
  if (group == nullptr || group->queued.empty() || group->admitted || !inquest.members.empty()) {
    return false;
  }
  inquest.Find(
      code::kVolcanoQueue,
      fmt::format("Volcano holds it{}: its PodGroup {} has not been let in, so it has no pods yet.",
                  InQueue(group->queue), group->meta.name));
  CiteVolcano(inquest, *group);
  return true;
}

void ExamineCreation(Inquest& inquest, std::int64_t missing) {
  if (inquest.has_ended) return;
  const std::vector<const Event*>& failures = inquest.subject.failures;
  const auto last = std::ranges::max_element(failures, {}, &Event::last_seen);
  // An event outlasts its cause by up to an hour.
  const auto is_later = [&](const Pod* pod) { return pod->meta.created > (*last)->last_seen; };
  const bool is_refused = last != failures.end() && (missing > 0 || inquest.maker == nullptr) &&
                          (missing > 0 || std::ranges::none_of(inquest.subject.pods, is_later));
  if (is_refused) inquest.Cite(**last);
  if (inquest.HasFound(code::kQuota) || inquest.HasFound(code::kRuntimeClass)) return;
  if (is_refused && state::BlamesQuota((*last)->message)) {
    inquest.Find(
        code::kQuota,
        missing > 0 && IsListed(Kind::kQuota, inquest.cluster)
            ? "A ResourceQuota refused its pods at the last try. It seems to have room now."
            : "A ResourceQuota of its namespace refuses its pods, so they are not made.");
  } else if (is_refused) {
    inquest.Find(code::kNotCreated, "The API server refuses its pods, so they are not made.");
  } else if (missing > 0) {
    inquest.Find(
        code::kNotCreated,
        fmt::format(
            "Its controller has not made {} yet. No event was read that says why.",
            inquest.subject.pods.empty() ? "its pods" : fmt::format("{} of its pods", missing)));
  }
}

void ExamineGang(Inquest& inquest) {
  const Workload* group = inquest.gang;
  if (group == nullptr || inquest.waiting.empty()) return;
  const std::int64_t members = std::ssize(inquest.members);
  const std::int64_t bound = std::ranges::count_if(
      inquest.members, [](const Pod* pod) { return !pod->node_name.empty(); });
  const std::string gang = fmt::format("Its gang, PodGroup {}, is short of its minimum of {}",
                                       group->meta.name, Plural(group->minimum, "pod"));
  const std::int64_t room = bound + inquest.why.fit->at_most;
  if (members < group->minimum) {
    inquest.Find(code::kGang,
                 fmt::format("{}: only {} {}.", gang, members, members == 1 ? "exists" : "exist"));
  } else if (group->minimum > 1 && room < group->minimum) {
    inquest.Find(code::kGang,
                 fmt::format("{}: there is room for {}, and none is placed until all can be.", gang,
                             room == 0 ? "none" : fmt::format("only {}", room)));
  } else if (!group->queued.empty() && !group->enqueued && inquest.why.fit->fits != false) {
    inquest.Find(code::kVolcanoQueue,
                 fmt::format("Volcano holds it{}: its PodGroup {} has not been let in.",
                             InQueue(group->queue), group->meta.name));
  }
  CiteVolcano(inquest, *group);
}

}  // namespace xpuview::fit
