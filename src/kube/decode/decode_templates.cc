// The pods that a workload of a known kind is to make.
#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

using Labels = std::vector<StringMap::Entry>;

// Counts are 32-bit, and two or three may be multiplied.
std::int64_t Times(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kMost = std::int64_t{1} << 31;
  return std::clamp<std::int64_t>(a, 0, kMost) * std::clamp<std::int64_t>(b, 0, kMost);
}

std::optional<Field> Member(const Field& object, std::uint32_t number, std::string_view name) {
  std::optional<Field> member;
  object.ForEachField([&](const Field& field) {
    if (field.Is(number, name)) member = field;
  });
  return member;
}

std::optional<std::int64_t> Count(const Field& object, std::uint32_t number,
                                  std::string_view name) {
  const std::optional<Field> member = Member(object, number, name);
  return member ? std::optional<std::int64_t>(member->Int()) : std::nullopt;
}

bool IsOn(const Field& object, std::uint32_t number, std::string_view name) {
  const std::optional<Field> member = Member(object, number, name);
  return member && member->Bool();
}

class TemplateReader {
 public:
  TemplateReader(const Sink& sink, const Meta& meta) : sink_(sink), name_(meta.name) {
    read_.constraint = meta.annotations.Find(kExclusiveTopologyAnnotation)
                           ? constraint::kExclusiveTopology
                           : std::string_view();
  }

  void Job(const Field& spec, std::string_view role = "", std::int64_t copies = 1,
           Labels labels = {}) {
    if (role.empty()) labels = {{"job-name", name_}, {"batch.kubernetes.io/job-name", name_}};
    const std::int64_t parallelism = Count(spec, 1, "parallelism").value_or(1);
    const std::int64_t left = Count(spec, 2, "completions").value_or(parallelism + succeeded);
    Add(Member(spec, 6, "template"), role, Times(copies, std::min(parallelism, left - succeeded)),
        labels);
    read_.suspended |= IsOn(spec, 10, "suspend");
  }

  // A Deployment, a ReplicaSet or a StatefulSet.
  void Replicated(const Field& spec, std::string_view kind) {
    // No pod that runs has the hash of a new template.
    const Labels labels = kind == "Deployment" ? Labels{{"pod-template-hash", "new"}} : Labels();
    const std::optional<Field> claims =
        kind == "StatefulSet" ? Member(spec, 4, "volumeClaimTemplates") : std::nullopt;
    if (claims) {
      claims->ForEachElement(
          [&](const Field& /*claim*/) { read_.constraint = constraint::kNewVolume; });
    }
    Add(Member(spec, 3, "template"), "", Count(spec, 1, "replicas").value_or(1), labels);
  }

  void VolcanoJob(const Field& spec) {
    read_.minimum = Count(spec, 0, "minAvailable").value_or(0);
    if (Member(spec, 0, "networkTopology") &&
        Member(spec, 0, "networkTopology")->TextOf(0, "mode") != "soft") {
      read_.constraint = constraint::kNetworkTopology;
    }
    ForEach(spec, "tasks", [&](const Field& task) {
      const std::string_view role = task.TextOf(0, "name");
      Add(Member(task, 0, "template"), role, Count(task, 0, "replicas").value_or(0),
          {{"volcano.sh/job-name", name_}, {"volcano.sh/task-spec", role}});
    });
    // Its controller mounts these in every pod, and first makes a claim that has no name.
    ForEach(spec, "volumes", [&](const Field& volume) {
      const std::string_view claim = volume.TextOf(0, "volumeClaimName");
      if (claim.empty() && Member(volume, 0, "volumeClaim")) {
        read_.constraint = constraint::kNewVolume;
      }
      for (PodSet& set : read_.sets) {
        set.scheduling.Edit(
            [&](Scheduling& scheduling) { AddUnique(scheduling.volume_claims, claim); });
      }
    });
    const std::string_view scheduler = spec.TextOf(0, "schedulerName");
    for (PodSet& set : read_.sets) {
      if (set.priority_class.empty()) set.priority_class = spec.TextOf(0, "priorityClassName");
      set.scheduling.Edit([&](Scheduling& scheduling) {
        if (!scheduling.scheduler.empty() || scheduler == kDefaultScheduler) return;
        scheduling.scheduler = scheduler.empty() ? "volcano" : scheduler;
      });
    }
  }

  // PyTorchJob and its like: pytorchReplicaSpecs, tfReplicaSpecs and so on.
  void KubeflowJob(const Field& spec) {
    spec.ForEachField([&](const Field& field) {
      if (field.IsJsonOnly("runPolicy")) {
        read_.suspended = IsOn(field, 0, "suspend");
        if (const auto policy = Member(field, 0, "schedulingPolicy")) {
          read_.minimum = Count(*policy, 0, "minAvailable").value_or(0);
        }
      }
      if (!Lowercase(field.JsonName()).ends_with("replicaspecs")) return;
      field.ForEachEntry([&](std::string_view role, const Field& replicas) {
        const std::string type = Lowercase(role);
        Add(Member(replicas, 0, "template"), role, Count(replicas, 0, "replicas").value_or(1),
            {{"training.kubeflow.org/job-name", name_},
             {"training.kubeflow.org/replica-type", type}});
      });
    });
  }

  void JobSet(const Field& spec) {
    read_.suspended = IsOn(spec, 0, "suspend");
    ForEach(spec, "replicatedJobs", [&](const Field& job) {
      const std::string_view role = job.TextOf(0, "name");
      const std::optional<Field> of_job = Member(job, 0, "template");
      const std::optional<Field> inner = of_job ? Member(*of_job, 0, "spec") : std::nullopt;
      if (!inner) return;
      if (const auto metadata = Member(*of_job, 0, "metadata");
          metadata && DecodeMeta(*metadata, sink_).annotations.Find(kExclusiveTopologyAnnotation)) {
        read_.constraint = constraint::kExclusiveTopology;
      }
      Job(*inner, role.empty() ? "job" : role, Count(job, 0, "replicas").value_or(1),
          {{"jobset.sigs.k8s.io/jobset-name", name_},
           {"jobset.sigs.k8s.io/replicatedjob-name", role}});
    });
  }

  void RayCluster(const Field& spec) {
    const auto labels = [&](std::string_view type, std::string_view group) {
      return Labels{{"ray.io/cluster", name_}, {"ray.io/node-type", type}, {"ray.io/group", group}};
    };
    read_.suspended |= IsOn(spec, 0, "suspend");
    if (const auto head = Member(spec, 0, "headGroupSpec")) {
      Add(Member(*head, 0, "template"), "head", 1, labels("head", "headgroup"));
    }
    ForEach(spec, "workerGroupSpecs", [&](const Field& group) {
      std::int64_t replicas = std::max(Count(group, 0, "replicas").value_or(0),
                                       Count(group, 0, "minReplicas").value_or(0));
      replicas = std::min(replicas, Count(group, 0, "maxReplicas").value_or(replicas));
      const std::string_view name = group.TextOf(0, "groupName");
      Add(Member(group, 0, "template"), name,
          IsOn(group, 0, "suspend") ? 0
                                    : Times(replicas, Count(group, 0, "numOfHosts").value_or(1)),
          labels("worker", name));
    });
  }

  Templates Finish() && {
    if (read_.constraint.empty()) return std::move(read_);
    for (PodSet& set : read_.sets) {
      set.scheduling.Edit(
          [&](Scheduling& scheduling) { AddUnique(scheduling.others, read_.constraint); });
    }
    return std::move(read_);
  }

  std::int64_t succeeded = 0;

 private:
  template <typename Visit>
  static void ForEach(const Field& object, std::string_view list, const Visit& visit) {
    if (const auto member = Member(object, 0, list)) member->ForEachElement(visit);
  }

  // `labels` are those that its controller adds, which anti-affinity may go by.
  void Add(const std::optional<Field>& pod_template, std::string_view role, std::int64_t count,
           const Labels& labels) {
    if (!pod_template || count < 1) return;
    PodSet& set = read_.sets.emplace_back(DecodePodTemplate(*pod_template, sink_, labels));
    set.role = role;
    set.count = count;
  }

  struct Read : Templates {
    std::string_view constraint;  // Of all its pods.
  };

  const Sink& sink_;
  const std::string name_;
  Read read_;
};

}  // namespace

std::optional<Templates> DecodeTemplates(const Field& object, const Sink& sink, bool as_new) {
  const std::string_view group = GroupOf(object.notes().api_version);
  const std::string_view kind = object.notes().kind;
  const std::optional<Field> metadata = Member(object, 1, "metadata");
  TemplateReader reader(sink, metadata ? DecodeMeta(*metadata, sink) : Meta());
  std::optional<Field> spec = Member(object, 2, "spec");
  const auto descend = [&](std::string_view name) {
    if (spec) spec = Member(*spec, 0, name);
  };
  if (group == "batch" && (kind == "Job" || kind == "CronJob")) {
    if (kind == "CronJob") {
      descend("jobTemplate");
      descend("spec");
    } else if (const auto status = Member(object, 3, "status"); status && !as_new) {
      reader.succeeded = Count(*status, 5, "succeeded").value_or(0);
    }
    if (spec) reader.Job(*spec);
  } else if (group == "apps" &&
             (kind == "Deployment" || kind == "ReplicaSet" || kind == "StatefulSet")) {
    if (spec) reader.Replicated(*spec, kind);
  } else if (group == "batch.volcano.sh" && kind == "Job") {
    if (spec) reader.VolcanoJob(*spec);
  } else if (group == "kubeflow.org" && kind.ends_with("Job")) {
    if (spec) reader.KubeflowJob(*spec);
  } else if (group == "jobset.x-k8s.io" && kind == "JobSet") {
    if (spec) reader.JobSet(*spec);
  } else if (group == "ray.io" && (kind == "RayCluster" || kind == "RayJob")) {
    if (kind == "RayJob") descend("rayClusterSpec");
    if (spec) reader.RayCluster(*spec);
  } else {
    return std::nullopt;
  }
  return std::move(reader).Finish();
}

}  // namespace xpuview::kube
