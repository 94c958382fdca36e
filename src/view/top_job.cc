#include "view/top_job.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/group_filter.h"
#include "view/waiting.h"

namespace xpuview::view {
namespace {

// arena's trainers, each with its short name.
constexpr auto kTrainers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tfjob", "tf"},
    {"pytorchjob", "py"},
    {"mpijob", "mpi"},
    {"horovodjob", "horovod"},
    {"volcanojob", "volcano"},
    {"etjob", "et"},
    {"sparkjob", "spark"},
    {"deepspeedjob", "dp"},
    {"rayjob", "rj"},
});

// Empty unless arena submitted the pod.
std::string_view ArenaTrainerOf(const Pod& pod) {
  std::string_view app = pod.meta.labels.Get("app");
  if (app == "tf-horovod") app = "horovodjob";
  const auto is_app = [&](const auto& trainer) { return trainer.first == app; };
  return pod.meta.labels.Find("release") && std::any_of(kTrainers.begin(), kTrainers.end(), is_app)
             ? app
             : "";
}

std::string TrainerOf(const Owner& owner) {
  if (owner.Is("batch.volcano.sh", "Job")) return "volcanojob";
  return owner.kind == "SparkApplication" ? "sparkjob" : Lowercase(owner.kind);
}

bool IsOfType(const TopJob& job, std::string_view given) {
  const std::string type = Lowercase(given);
  return type.empty() || type == job.trainer || type == Lowercase(job.owner.kind) ||
         std::count(kTrainers.begin(), kTrainers.end(),
                    std::pair<std::string_view, std::string_view>(job.trainer, type)) > 0;
}

bool IsChosen(const TopJob& job, const JobChoice& choice) {
  const std::size_t slash = choice.name.find('/');
  if (slash != std::string::npos && !IsOfType(job, choice.name.substr(0, slash))) return false;
  return IsOfType(job, choice.type) &&
         (choice.name.empty() || job.owner.name == choice.name.substr(slash + 1));
}

// The highest is the chief: a leader, then the first worker, then any pod; a placed one if it can.
auto ChiefRank(const JobInstance& instance) {
  const Pod& pod = *instance.row.pod;
  int role = 0;
  for (const auto& [key, value] : pod.meta.labels.Entries()) {
    const std::string word = Lowercase(value);
    if (key.ends_with("replica-index") && word == "0") role = std::max(role, 1);
    const bool is_role = key.ends_with("replica-type") || key.ends_with("-role") ||
                         key == "mpi_role_type" || key == "ray.io/node-type";
    if (is_role && word == "ps") role = -1;
    if (is_role && (word == "chief" || word == "master" || word == "launcher" || word == "driver" ||
                    word == "head")) {
      return std::tuple(2, pod.phase != "Pending", !pod.Finished());
    }
  }
  return std::tuple(role, pod.phase != "Pending", !pod.Finished());
}

// A job's own status is not read, so it is told from its pods.
std::string StatusOfJob(const TopJob& job) {
  const auto any = [&](const auto& is) {
    return std::any_of(job.instances.begin(), job.instances.end(),
                       [&](const JobInstance& instance) { return is(*instance.row.pod); });
  };
  if (any([](const Pod& pod) { return pod.phase == "Running"; })) return "RUNNING";
  if (any([](const Pod& pod) {
        return !pod.Finished() && pod.summary->status != "SchedulingGated";
      })) {
    return "PENDING";
  }
  if (job.instances.empty() || any([](const Pod& pod) { return !pod.Finished(); })) {
    return "QUEUING";
  }
  // A failure that a later pod made good is a retry.
  const bool has_failed = any([&](const Pod& failed) {
    return failed.phase == "Failed" && !any([&](const Pod& retry) {
             return retry.phase == "Succeeded" && retry.meta.created > failed.meta.created &&
                    retry.meta.created >= failed.ended;
           });
  });
  return has_failed ? "FAILED" : "SUCCEEDED";
}

void Conclude(TopJob& job, const state::Cluster& cluster) {
  if (job.status.empty()) job.status = StatusOfJob(job);
  const bool has_ended = job.status == "SUCCEEDED" || job.status == "FAILED";
  if (const Workload* workload = cluster.FindOwner(job.namespace_name, job.owner)) {
    if (workload->meta.created) job.created = workload->meta.created;
  }
  for (const JobInstance& instance : job.instances) {
    const Pod& pod = *instance.row.pod;
    // A pod that has ended asks for nothing more, unless it is all that there is to show.
    const bool is_replaced =
        job.status == "SUCCEEDED" ? pod.phase == "Failed" : !has_ended && pod.Finished();
    if (!is_replaced) Accumulate(job.requested, instance.requested);
    Accumulate(job.allocated, instance.row.share);
    if (pod.meta.created && !(job.created && job.created < pod.meta.created)) {
      job.created = pod.meta.created;
    }
    if (has_ended) job.ended = std::max(job.ended, pod.ended);
  }
  for (const JobInstance& instance : job.instances) {
    const auto asked =
        ParseInt(instance.row.pod->meta.annotations.Get(state::kJobRequestAnnotation));
    if (job.requested && asked > job.requested) job.requested = static_cast<double>(*asked);
  }
  const std::optional<Time> end = has_ended ? job.ended : cluster.provenance().as_of;
  if (end && job.created) job.duration = std::max<Time>(0, *end - *job.created);
  if (job.instances.empty()) return;
  std::max_element(
      job.instances.begin(), job.instances.end(),
      [](const JobInstance& a, const JobInstance& b) { return ChiefRank(a) < ChiefRank(b); })
      ->is_chief = true;
}

class JobTable {
 public:
  explicit JobTable(const state::Cluster& cluster) : cluster_(cluster), sizer_(cluster) {}

  void AddPod(PodRow row) {
    const Pod& pod = *row.pod;
    const std::string_view trainer = ArenaTrainerOf(pod);
    // One of arena's jobs may be several workloads, or bare pods.
    const std::string release(pod.meta.labels.Get("release"));
    const bool is_release =
        !trainer.empty() &&
        (release != row.job.owner.name || row.job.owner.Is("", "Pod") || trainer == "horovodjob");
    Entry& entry = Of(pod.meta.namespace_name,
                      is_release ? Owner{"", std::string(trainer), release} : row.job.owner);
    if (!trainer.empty()) entry.job.trainer = trainer;
    entry.is_listed |= row.wants_accelerator || !trainer.empty();
    const bool holds = !row.node.empty() && !pod.Finished();
    const std::optional<double> requested =
        holds || !row.wants_accelerator ? row.share : sizer_.CardsOf(pod);
    const state::NodeIndex* index = cluster_.FindNode(pod.node_name);
    std::string node_ip = pod.host_ip.empty() && index != nullptr && index->node != nullptr
                              ? index->node->internal_ip
                              : pod.host_ip;
    entry.job.instances.push_back({std::move(row), requested, std::move(node_ip)});
  }

  void AddQueued(const Waiter& waiter) {
    const Workload& workload = *waiter.workload;
    Entry& entry = Of(workload.meta.namespace_name, JobOf(cluster_, waiter));
    entry.is_listed = true;
    TopJob& job = entry.job;
    if (std::all_of(job.instances.begin(), job.instances.end(),
                    [](const JobInstance& instance) { return instance.row.pod->Finished(); })) {
      job.status = "QUEUING";
    }
    job.created = workload.meta.created;
    Accumulate(job.requested, sizer_.CardsOf(waiter));
  }

  std::vector<TopJob> Take(const JobChoice& choice) && {
    std::vector<TopJob> jobs;
    for (auto& [key, entry] : entries_) {
      if ((!entry.is_listed && choice.name.empty()) || !IsChosen(entry.job, choice)) continue;
      Conclude(jobs.emplace_back(std::move(entry.job)), cluster_);
    }
    return jobs;
  }

 private:
  struct Entry {
    TopJob job;
    bool is_listed = false;
  };

  Entry& Of(const std::string& namespace_name, const Owner& owner) {
    Entry& entry =
        entries_[{namespace_name, owner.name, owner.kind, std::string(GroupOf(owner.api_version))}];
    if (entry.job.trainer.empty()) entry.job = {namespace_name, owner, TrainerOf(owner)};
    if (entry.job.owner.uid.empty()) entry.job.owner.uid = owner.uid;
    return entry;
  }

  const state::Cluster& cluster_;
  Sizer sizer_;
  std::map<std::array<std::string, 4>, Entry> entries_;
};

}  // namespace

const JobInstance* TopJob::Chief() const {
  const auto chief = std::find_if(instances.begin(), instances.end(),
                                  [](const JobInstance& instance) { return instance.is_chief; });
  return chief != instances.end() ? &*chief : nullptr;
}

TopJobsAnswer TopJobs(const state::Cluster& cluster, const state::Needs& needs,
                      const JobChoice& choice) {
  std::vector<Warning> told_of_pods;
  std::vector<Waiter> queued = Waiters(cluster, told_of_pods);
  GroupFilter groups(cluster, needs);
  std::erase_if(queued, [&](const Waiter& waiter) {
    return !waiter.queued || !needs.AdmitsPod(waiter.workload->meta) || !groups.Admits(waiter.pod);
  });
  // Most pods are of no job that is shown, and their rows would take more room than all else.
  const auto is_shown_alone = [&](const Pod& pod) {
    return !pod.meta.flaw.empty() || !ArenaTrainerOf(pod).empty() ||
           scheme::IsAcceleratorPod(pod, cluster.facts());
  };
  std::unordered_set<std::string> names = {choice.name.substr(choice.name.find('/') + 1)};
  for (const Waiter& waiter : queued) names.insert(JobOf(cluster, waiter).name);
  for (const Pod* pod : cluster.pods()) {
    if (needs.AdmitsPod(pod->meta) && is_shown_alone(*pod)) {
      names.insert(JobOf(cluster, *pod).owner.name);
    }
  }
  Answer<PodRow> pods = Pods(cluster, needs, [&](const Pod& pod) {
    return is_shown_alone(pod) || names.contains(JobOf(cluster, pod).owner.name);
  });
  TopJobsAnswer answer{{{}, std::move(pods.warnings), pods.as_of}};
  JobTable table(cluster);
  for (PodRow& row : pods.rows) table.AddPod(std::move(row));
  for (const Waiter& waiter : queued) table.AddQueued(waiter);
  answer.rows = std::move(table).Take(choice);
  std::stable_sort(answer.rows.begin(), answer.rows.end(),
                   [](const TopJob& a, const TopJob& b) { return a.requested > b.requested; });
  for (const TopJob& job : answer.rows) {
    if (job.status != "RUNNING") continue;
    answer.allocated.Add(job.allocated);
    answer.requested.Add(job.requested);
  }
  return answer;
}

}  // namespace xpuview::view
