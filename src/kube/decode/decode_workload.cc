// Owners of pods, with how far they have got, and the three kinds that show work in a queue.
#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"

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

void DecodePodGroup(const Field& object, Workload& group) {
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

}  // namespace

Workload DecodeWorkload(const Field& object, const Sink& sink) {
  Workload workload{.api_version = std::string(object.notes().api_version),
                    .kind = std::string(object.notes().kind)};
  object.ForEachField([&](const Field& field) {
    if (!field.Is(1, "metadata")) return;
    workload.meta = DecodeMeta(field, sink);
    // The pods of a Kueue pod group own their Workload together, and none controls it.
    workload.owner = DecodeOwner(field, /*or_first=*/workload.Is(kKueueGroup, "Workload"));
  });
  if (workload.Is("batch", "Job")) DecodeJob(object, sink, workload);
  if (workload.Is(kKueueGroup, "Workload")) DecodeKueueWorkload(object, sink, workload);
  if (workload.Is(kVolcanoGroup, "PodGroup")) DecodePodGroup(object, workload);
  std::erase_if(workload.queued, [](const PodSet& set) { return set.count < 1; });
  workload.meta.unreadable = object.notes().shape_flaws > 0;
  if (!RunsToAnEnd(workload.kind)) return workload;
  // Anyone's kind may have such a name and a status of another shape, which is no flaw.
  const std::string flaw = object.notes().flaw;
  object.ForEachField([&](const Field& field) {
    if (field.Is(3, "status")) workload.progress = DecodeProgress(field);
  });
  object.notes().flaw = flaw;
  return workload;
}

}  // namespace xpuview::kube
