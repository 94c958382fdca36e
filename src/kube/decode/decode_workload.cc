// Owners of pods, with how far they have got, and the three kinds that show work in a queue.
#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"
#include "model/fault.h"

namespace xpuview::kube {
namespace {

// Whether a condition of one of those types holds.
bool AnyHolds(const Field& conditions, std::initializer_list<std::string_view> types) {
  bool any = false;
  conditions.ForEachElement([&](const Field& entry) {
    const Condition condition = DecodeCondition(entry);
    any |= condition.holds && std::count(types.begin(), types.end(), condition.type) > 0;
  });
  return any;
}

void DecodeJob(const Field& object, const Sink& sink, Workload& job) {
  std::optional<Field> pod_template;
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions;
  std::int64_t succeeded = 0;
  bool suspended = false;
  bool ended = false;
  object.ForEachField([&](const Field& part) {
    if (part.Is(2, "spec")) {
      part.ForEachField([&](const Field& field) {
        if (field.Is(1, "parallelism")) parallelism = field.Int();
        if (field.Is(2, "completions")) completions = field.Int();
        if (field.Is(6, "template")) pod_template = field;
        if (field.Is(10, "suspend")) suspended = field.Bool();
      });
    } else if (part.Is(3, "status")) {
      part.ForEachField([&](const Field& field) {
        if (field.Is(1, "conditions")) ended |= AnyHolds(field, {"Complete", "Failed"});
        if (field.Is(5, "succeeded")) succeeded = field.Int();
      });
    }
  });
  if (!suspended || ended || !pod_template) return;
  job.queued.push_back(DecodePodTemplate(*pod_template, sink));
  job.queued.back().count =
      completions ? std::min(parallelism, *completions - succeeded) : parallelism;
}

PodSet DecodeKueuePodSet(const Field& entry, const Sink& sink) {
  PodSet set;
  std::int64_t count = 1;
  entry.ForEachField([&](const Field& field) {
    if (field.IsJsonOnly("template")) set = DecodePodTemplate(field, sink);
    if (field.IsJsonOnly("count")) count = field.Int();
  });
  if (sink.WantsScheduling()) set.role = entry.TextOf(0, "name");
  set.count = count;
  return set;
}

void DecodeKueueWorkload(const Field& object, const Sink& sink, Workload& workload) {
  bool waiting = true;
  object.ForEachField([&](const Field& part) {
    if (!part.IsJsonOnly("spec") && !part.IsJsonOnly("status")) return;
    part.ForEachField([&](const Field& field) {
      if (field.IsJsonOnly("queueName")) workload.queue = field.Text();
      if (field.IsJsonOnly("active")) workload.paused = !field.Bool();
      if (field.IsJsonOnly("conditions")) waiting &= !AnyHolds(field, {"Admitted", "Finished"});
      if (!field.IsJsonOnly("podSets")) return;
      field.ForEachElement(
          [&](const Field& set) { workload.queued.push_back(DecodeKueuePodSet(set, sink)); });
    });
  });
  if (!waiting || workload.paused) workload.queued.clear();
}

// A PodGroup's minResources may be named as in a quota.
Resources RequestsIn(const Resources& quota) {
  Resources requests;
  for (const auto& [listed, amount] : quota) {
    std::string_view name = listed;
    ConsumePrefix(name, "requests.");
    if (!name.starts_with("limits.") && !name.starts_with("count/")) requests.Set(name, amount);
  }
  return requests;
}

void DecodePodGroup(const Field& object, const Sink& sink, Workload& group) {
  Resources sum;
  std::int64_t members = 1;
  std::string_view phase;
  bool has_run = false;
  object.ForEachField([&](const Field& part) {
    if (!part.IsJsonOnly("spec") && !part.IsJsonOnly("status")) return;
    part.ForEachField([&](const Field& field) {
      if (field.IsJsonOnly("phase")) phase = field.Text();
      if (field.IsJsonOnly("succeeded")) has_run = field.Int() > 0;
      if (field.IsJsonOnly("queue")) group.queue = field.Text();
      if (field.IsJsonOnly("minMember")) members = field.Int();
      if (field.IsJsonOnly("minResources")) field.ReadResources(sum);
    });
  });
  if (sink.WantsScheduling()) {
    group.minimum = members;
    group.enqueued = phase == "Inqueue";
  }
  // The controllers of these do not wait for it.
  group.admitted = phase == "Inqueue" || group.owner.Is("batch", "Job") ||
                   GroupOf(group.owner.api_version) == "apps";
  if (!has_run && (phase.empty() || phase == "Pending" || phase == "Inqueue")) {
    group.queued.push_back(
        {.count = std::max<std::int64_t>(1, members), .requests = RequestsIn(sum), .summed = true});
  }
}

// What controllers call the states of a run, in a phase or a condition.
std::string_view ProgressOf(std::string_view word, std::string_view reason = "") {
  const std::string key = ' ' + Lowercase(word) + ' ';
  if (Contains(" complete completed succeeded ", key)) return progress::kCompleted;
  if (Contains(" aborted terminated stopped ", key)) return progress::kStopped;
  if (!Contains(" failed error submission_failed ", key)) return progress::kActive;
  return reason == "DeadlineExceeded" ? progress::kTimedOut : progress::kFailed;
}

// Kubernetes' Job, Kubeflow's and JobSet have conditions. Volcano, Ray, Spark and Argo have a word.
std::string_view DecodeProgress(const Field& status) {
  std::string_view said;
  const auto hear = [&](std::string_view word, std::string_view reason = "") {
    if (!word.empty() && (said.empty() || said == progress::kActive)) {
      said = ProgressOf(word, reason);
    }
  };
  std::string_view phase;
  status.ForEachField([&](const Field& field) {
    if (field.Is(2, "startTime") && field.Timestamp()) hear("started");
    if (field.IsJsonOnly("phase") || field.IsJsonOnly("jobStatus")) phase = field.Text();
    if (field.IsJsonOnly("state")) phase = field.TextOf(0, "phase");
    if (field.IsJsonOnly("applicationState")) phase = field.TextOf(0, "state");
    if (!field.Is(1, "conditions")) return;
    field.ForEachElement([&](const Field& entry) {
      const Condition condition = DecodeCondition(entry);
      if (condition.holds) hear(condition.type, condition.reason);
    });
  });
  return phase.empty() ? said : ProgressOf(phase);
}

// The conditions in which Kueue and Volcano say what is in the way.
Setback DecodeHoldUp(const Field& status) {
  Setback setback;
  status.ForEachField([&](const Field& field) {
    if (!field.IsJsonOnly("conditions")) return;
    field.ForEachElement([&](const Field& entry) {
      const auto [type, reason, holds, since] = DecodeCondition(entry);
      const bool tells =
          holds ? type == "Unschedulable"
                : type == "QuotaReserved" || (type == "Admitted" && setback.reason.empty());
      if (!tells) return;
      setback = {std::string(reason.empty() ? type : reason),
                 ShortenedTo(entry.TextOf(0, "message"), 2 * kLongestDetails), "",
                 since ? since->Timestamp() : std::nullopt};
    });
  });
  return setback;
}

// A Job without `completions` makes no more pods once one has succeeded.
bool IsDraining(const Field& job) {
  bool has_completions = false;
  bool has_succeeded = false;
  job.ForEachField([&](const Field& part) {
    if (part.Is(2, "spec")) {
      part.ForEachField([&](const Field& field) { has_completions |= field.Is(2, "completions"); });
    } else if (part.Is(3, "status")) {
      part.ForEachField([&](const Field& field) {
        has_succeeded |= field.Is(5, "succeeded") && field.Int() > 0;
      });
    }
  });
  return has_succeeded && !has_completions;
}

void AddScheduling(const Field& object, const Sink& sink, Workload& workload) {
  DecodeNotes notes{object.notes().api_version, object.notes().kind};
  const Field apart = object.WithNotes(notes);
  if (!workload.progress.empty() && workload.progress != progress::kActive) return;
  if (workload.Is("batch", "Job") && IsDraining(apart)) return;
  // A Deployment's ReplicaSets would repeat it, and a schedule makes no pods itself.
  const bool makes_pods = !workload.owner.Is("apps", "Deployment") && workload.kind != "CronJob";
  if (std::optional<Templates> read = makes_pods ? DecodeTemplates(apart, sink) : std::nullopt) {
    if (notes.flaw.empty()) workload.templates = std::move(read->sets);
    workload.minimum = read->minimum;
    workload.suspended = read->suspended;
  }
  if (workload.Is(kKueueGroup, "Workload") || workload.Is(kVolcanoGroup, "PodGroup")) {
    apart.ForEachField([&](const Field& field) {
      if (!field.IsJsonOnly("status")) return;
      bool is_let_go = workload.kind == "PodGroup" && workload.queued.empty();
      field.ForEachField([&](const Field& part) {
        is_let_go |= part.IsJsonOnly("conditions") && AnyHolds(part, {"Admitted", "Finished"});
      });
      if (!is_let_go || workload.paused) workload.setback = DecodeHoldUp(field);
    });
  }
}

}  // namespace

Workload DecodeWorkload(const Field& object, const Sink& sink) {
  Workload workload{.api_version = std::string(object.notes().api_version),
                    .kind = std::string(object.notes().kind)};
  object.ForEachField([&](const Field& field) {
    if (!field.Is(1, "metadata")) return;
    workload.meta = DecodeMeta(field, sink);
    // The pods of a Kueue pod group own their Workload together, and none controls it.
    workload.owner = DecodeOwner(field, /*or_first=*/workload.Is(kKueueGroup, "Workload") ||
                                            workload.Is(kVolcanoGroup, "PodGroup"));
  });
  if (workload.Is("batch", "Job")) DecodeJob(object, sink, workload);
  if (workload.Is(kKueueGroup, "Workload")) DecodeKueueWorkload(object, sink, workload);
  if (workload.Is(kVolcanoGroup, "PodGroup")) DecodePodGroup(object, sink, workload);
  std::erase_if(workload.queued, [](const PodSet& set) { return set.count < 1; });
  workload.meta.unreadable = object.notes().shape_flaws > 0;
  // Anyone's kind may have such a name and a status of another shape, which is no flaw.
  DecodeNotes apart{object.notes().api_version, object.notes().kind};
  object.WithNotes(apart).ForEachField([&](const Field& field) {
    if (field.Is(3, "status") && RunsToAnEnd(workload.kind)) {
      workload.progress = DecodeProgress(field);
    }
  });
  if (sink.WantsScheduling()) AddScheduling(object, sink, workload);
  return workload;
}

}  // namespace xpuview::kube
