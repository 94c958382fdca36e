#include "ledger/find.h"

#include <limits>

#include "ledger/requests.h"
#include "ledger/status.h"

namespace xpuview::ledger {
namespace {

constexpr std::size_t kMostCandidates = 20;

void KeepNewest(std::vector<JobStatus>& found) {
  std::stable_sort(found.begin(), found.end(), [](const JobStatus& a, const JobStatus& b) {
    return (a.created ? a.created : a.started) > (b.created ? b.created : b.started);
  });
  found.resize(std::min(found.size(), kMostCandidates));
}

// A lone job keeps the ID that was asked for. Each candidate gets one that finds it alone in its
// cluster and namespace.
void SetIds(std::vector<JobStatus>& found, std::string_view id) {
  for (JobStatus& status : found) {
    status.id = found.size() == 1          ? std::string(id)
                : status.owner.uid.empty() ? status.namespace_name + '/' + status.owner.name
                                           : status.owner.uid;
  }
}

std::vector<JobStatus> FindByUid(const Scope& scope, std::string_view uid,
                                 std::string_view namespace_name, const Sight& sight) {
  const auto counts = [&](std::string_view other) {
    return (namespace_name.empty() || namespace_name == other) && Sees(sight, other);
  };
  std::vector<JobStatus> found;
  if (auto pod = PodByUid(scope, uid); pod && counts(pod->namespace_name)) {
    if (auto job = JobById(scope, pod->job)) {
      found.push_back(StatusOfPod(scope, std::move(*job), std::move(*pod)));
      return found;
    }
  }
  for (JobRow& job : JobsByUid(scope, uid)) {
    if (found.size() < kMostCandidates && counts(job.namespace_name)) {
      found.push_back(StatusOfJob(scope, std::move(job)));
    }
  }
  return found;
}

// Gathers what a name stands for. Each source gives its newest few.
class Finder {
 public:
  Finder(const Scope& scope, const Sight& sight) : scope_(scope), sight_(sight) {}

  // In any namespace, if that is empty. Names of jobs and pods then do not count.
  void Look(std::string_view namespace_name, std::string_view name) {
    namespace_ = namespace_name;
    if (!namespace_name.empty()) {
      if (!Sees(sight_, namespace_name)) return;
      AddJobs(scope_.db.Query(
          "SELECT id, namespace FROM jobs WHERE cluster = $1 AND name = $2 AND namespace = $3 "
          "ORDER BY id DESC",
          scope_.cluster, name, namespace_name));
    }
    AddJobs(scope_.db.Query(
        "SELECT id, namespace FROM jobs WHERE cluster = $1 AND id_label = $2 AND id_label <> '' "
        "ORDER BY id DESC",
        scope_.cluster, name));
    AddLabelledPods(name);
    if (!namespace_name.empty()) AddNamedPods(name);
    for (const std::string& other : NamespacesOfRequest(scope_, name)) {
      if (Counts(other)) found_.push_back(StatusOfRequest(scope_, other, name));
    }
  }

  std::vector<JobStatus> TakeNewest() {
    KeepNewest(found_);
    return std::move(found_);
  }

 private:
  bool Counts(std::string_view namespace_name) const {
    return (namespace_.empty() || namespace_ == namespace_name) && Sees(sight_, namespace_name);
  }
  bool Has(Id job) const { return std::find(jobs_.begin(), jobs_.end(), job) != jobs_.end(); }

  void AddJobs(sql::Rows rows) {
    Id id = 0;
    std::string_view namespace_name;
    for (std::size_t added = 0; added < kMostCandidates && rows.Next(id, namespace_name);) {
      if (!Counts(namespace_name) || Has(id)) continue;
      if (auto job = JobById(scope_, id)) found_.push_back(StatusOfJob(scope_, std::move(*job)));
      jobs_.push_back(id);
      ++added;
    }
  }

  // From job to job, past all the other pods of each.
  void AddLabelledPods(std::string_view label) {
    Id id = std::numeric_limits<Id>::max();
    std::string namespace_name;
    const auto next_job = [&] {
      return scope_.db
          .Query(
              "SELECT job, namespace FROM pods WHERE cluster = $1 AND id_label = $2 AND "
              "id_label <> '' AND job < $3 ORDER BY job DESC LIMIT 1",
              scope_.cluster, label, id)
          .Next(id, namespace_name);
    };
    for (std::size_t added = 0; added < kMostCandidates && next_job();) {
      if (!Counts(namespace_name) || Has(id)) continue;
      if (auto job = JobById(scope_, id)) {
        found_.push_back(StatusOfLabelled(scope_, std::move(*job), label));
      }
      jobs_.push_back(id);
      ++added;
    }
  }

  void AddNamedPods(std::string_view name) {
    sql::Rows rows = scope_.db.Query(
        "SELECT id, job FROM pods WHERE cluster = $1 AND name = $2 AND namespace = $3 "
        "ORDER BY id DESC",
        scope_.cluster, name, namespace_);
    Id pod_id = 0;
    Id job_id = 0;
    for (std::size_t added = 0; added < kMostCandidates && rows.Next(pod_id, job_id);) {
      if (Has(job_id)) continue;
      auto pod = PodById(scope_, pod_id);
      auto job = JobById(scope_, job_id);
      if (pod && job) found_.push_back(StatusOfPod(scope_, std::move(*job), std::move(*pod)));
      ++added;
    }
  }

  const Scope& scope_;
  const Sight& sight_;
  std::string_view namespace_;
  std::vector<Id> jobs_;
  std::vector<JobStatus> found_;
};

}  // namespace

std::vector<JobStatus> FindById(const Scope& scope, std::string_view id,
                                std::string_view namespace_name, const Sight& sight) {
  std::vector<JobStatus> found;
  const std::size_t slash = id.find('/');
  // An object without a UID is given namespace/name@time.
  if (slash == std::string_view::npos || id.find('@') != std::string_view::npos) {
    found = FindByUid(scope, id, namespace_name, sight);
  }
  if (found.empty()) {
    Finder finder(scope, sight);
    // A request's ID may have slashes of its own, so both readings count.
    finder.Look(namespace_name, id);
    if (slash != std::string_view::npos && slash > 0 &&
        (namespace_name.empty() || namespace_name == id.substr(0, slash))) {
      finder.Look(id.substr(0, slash), id.substr(slash + 1));
    }
    found = finder.TakeNewest();
  }
  SetIds(found, id);
  return found;
}

std::vector<JobStatus> FindInEach(const std::vector<Scope>& scopes, std::string_view id,
                                  std::string_view namespace_name, const Sight& sight) {
  std::vector<JobStatus> found;
  for (const Scope& scope : scopes) {
    for (JobStatus& job : FindById(scope, id, namespace_name, sight)) {
      found.push_back(std::move(job));
    }
  }
  if (scopes.size() > 1) KeepNewest(found);
  SetIds(found, id);
  return found;
}

}  // namespace xpuview::ledger
