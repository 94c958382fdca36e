#include "fit/subject.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/nearest.h"
#include "base/text.h"
#include "fit/jobs.h"
#include "state/owners.h"
#include "view/job.h"

namespace xpuview::fit {
namespace {

constexpr std::string_view kIdLabel = "xpuview/job-id";

// As kubectl takes them: deploy, jobs, job.batch.
bool NamesKind(std::string_view word, const Owner& owner) {
  const std::string lower = Lowercase(word);
  const std::size_t dot = lower.find('.');
  const std::string_view name = std::string_view(lower).substr(0, dot);
  if (dot != std::string::npos && lower.substr(dot + 1) != GroupOf(owner.api_version)) return false;
  if (name == "vcjob" || name == "vj") return owner.Is("batch.volcano.sh", "Job");
  const std::string kind = Lowercase(owner.kind);
  return name == kind || name == kind + 's' ||
         Contains(" po:pod deploy:deployment sts:statefulset rs:replicaset cj:cronjob pg:podgroup ",
                  fmt::format(" {}:{} ", name, kind));
}

bool IsUsualKind(std::string_view word) {
  const std::string lower = Lowercase(word);
  return Contains(word, ".") || lower != word ||
         Contains(
             " po pod deploy deployment sts statefulset rs replicaset job vcjob cronjob jobset "
             "pytorchjob raycluster podgroup workload ",
             fmt::format(" {} ", lower));
}

Owner OwnerOf(const Workload& workload) {
  return {workload.api_version, workload.kind, workload.meta.name, workload.meta.uid};
}

class Finder {
 public:
  Finder(SubjectName name, const state::Cluster& cluster, const state::Needs& needs)
      : name_(std::move(name)), cluster_(cluster), needs_(needs) {}

  std::vector<Subject> Run() && {
    AddPods();
    for (const Workload* workload : cluster_.workloads()) {
      const std::string& home = workload->meta.namespace_name;
      if (!name_.namespace_name.empty() && home != name_.namespace_name) continue;
      const Owner own = OwnerOf(*workload);
      const Owner match =
          HighestMatch(workload->meta, workload->owner, Matches(own) ? own : Owner());
      if (Subject* subject = Of(home, match)) subject->workloads.push_back(workload);
    }
    AddGangs();
    for (const Event* event : cluster_.AllIn<Event>(name_.namespace_name)) AddFailure(*event);
    std::vector<Subject> all;
    all.reserve(found_.size());
    for (auto& entry : found_) all.push_back(std::move(entry.second));
    return all;
  }

 private:
  bool Matches(const Owner& owner) const {
    return (owner.name == name_.name || owner.uid == name_.name) &&
           (name_.kind.empty() || NamesKind(name_.kind, owner));
  }

  Owner HighestMatch(const Meta& child, const Owner& first, Owner match) const {
    for (const state::Ancestor& above : AncestorsOf(cluster_, child, first)) {
      const bool has_id = above.workload != nullptr && name_.kind.empty() &&
                          above.workload->meta.labels.Find(kIdLabel) == name_.name;
      if (has_id || Matches(above.reference)) match = above.reference;
    }
    return match;
  }

  // Null without a match, and for one that may not be seen.
  Subject* Of(const std::string& home, const Owner& match) {
    if (match.name.empty() || !needs_.Sees(home)) return nullptr;
    const std::string key = state::WorkloadKey(match.api_version, match.kind, home, match.name);
    return &found_.try_emplace(key, Subject{home, match}).first->second;
  }

  void AddPods() {
    std::unordered_map<Brood, Owner> matches;
    for (const Pod* pod : cluster_.PodsIn(name_.namespace_name)) {
      const Meta& meta = pod->meta;
      Owner match;
      if (!pod->owner->name.empty()) {
        const auto [known, is_new] = matches.try_emplace(BroodOf(*pod));
        if (is_new) known->second = HighestMatch(meta, *pod->owner, {});
        match = known->second;
      }
      if (match.name.empty() && (meta.name == name_.name || meta.uid == name_.name)) {
        const Owner own{"v1", "Pod", meta.name, meta.uid};
        if (Matches(own)) match = own;
      } else if (match.name.empty() && name_.kind.empty() &&
                 meta.labels.Find(kIdLabel) == name_.name) {
        match = view::JobOf(cluster_, *pod).owner;
      }
      if (Subject* subject = Of(meta.namespace_name, match)) subject->pods.push_back(pod);
    }
  }

  // A PodGroup's pods only name it. Beside a job of its name, it is taken for that job's.
  void AddGangs() {
    for (auto entry = found_.begin(); entry != found_.end();) {
      Subject& gang = entry->second;
      if (!gang.what.Is(kVolcanoGroup, "PodGroup")) {
        ++entry;
        continue;
      }
      const auto namesake = std::ranges::find_if(found_, [&](const auto& other) {
        return &other.second != &gang && other.second.namespace_name == gang.namespace_name;
      });
      if (namesake != found_.end()) {
        std::ranges::copy(gang.workloads, std::back_inserter(namesake->second.workloads));
        entry = found_.erase(entry);
      } else {
        for (const Pod* pod : cluster_.PodsIn(gang.namespace_name)) {
          if (state::PodGroupOf(*pod) == gang.what.name &&
              std::ranges::count(gang.pods, pod) == 0) {
            gang.pods.push_back(pod);
          }
        }
        ++entry;
      }
    }
  }

  // An owner that has never made a pod may be known by nothing else.
  void AddFailure(const Event& event) {
    const std::string& home = event.meta.namespace_name;
    if (event.subject_kind == "Pod" || event.subject_kind == "Node" ||
        !Contains(event.reason, "Create")) {
      return;
    }
    const std::string stem = event.subject_name.substr(0, event.subject_name.rfind('-'));
    const Owner deployment{"apps/v1", "Deployment", event.subject_kind == "ReplicaSet" ? stem : ""};
    const auto is_its = [&](const Owner& owner) {
      return owner.kind == event.subject_kind && owner.name == event.subject_name &&
             (owner.uid.empty() || event.subject_uid.empty() || owner.uid == event.subject_uid);
    };
    bool is_known = false;
    for (auto& [key, subject] : found_) {
      if (subject.namespace_name != home) continue;
      is_known = true;
      if ((is_its(subject.what) ||
           std::ranges::any_of(subject.workloads, is_its,
                               [](auto* one) { return OwnerOf(*one); }) ||
           (subject.what.kind == deployment.kind && subject.what.name == deployment.name)) &&
          needs_.SeesEvents(home)) {
        subject.failures.push_back(&event);
      }
    }
    const Owner own{"", event.subject_kind, event.subject_name, event.subject_uid};
    const Owner match = Matches(deployment) ? deployment : Matches(own) ? own : Owner();
    // All Jobs are listed, so one that is not has gone.
    if (is_known || match.name.empty() || match.kind == "Job" || !needs_.SeesEvents(home)) return;
    if (Subject* subject = Of(home, match)) subject->failures.push_back(&event);
  }

  const SubjectName name_;
  const state::Cluster& cluster_;
  const state::Needs& needs_;
  std::map<std::string, Subject> found_;
};

std::string FullName(const Subject& subject) {
  return fmt::format("{}/{}/{}", subject.namespace_name, Lowercase(subject.what.kind),
                     subject.what.name);
}

Failure NotFound(SubjectName name, const state::Cluster& cluster, const state::Needs& needs) {
  const std::string home = std::exchange(name.namespace_name, "");
  std::string advice;
  if (const auto others =
          home.empty() ? std::vector<Subject>() : Finder(name, cluster, needs).Run();
      !others.empty()) {
    advice = fmt::format(". There is one in namespace {0}: give -n {0}", others[0].namespace_name);
  } else {
    std::vector<std::string> waiting;
    constexpr std::size_t kMostCompared = 2000;
    for (const Pod* pod : cluster.PodsIn(home)) {
      if (pod->phase != "Pending" || waiting.size() > kMostCompared ||
          !needs.Sees(pod->meta.namespace_name)) {
        continue;
      }
      waiting.push_back(pod->meta.name);
      waiting.push_back(view::JobOf(cluster, *pod).owner.name);
    }
    if (const std::string near = Nearest(name.name, waiting);
        !near.empty() && IsSlipFor(name.name, near)) {
      advice = ". The nearest is " + near;
    }
  }
  if (advice.empty() && cluster.provenance().Of(Kind::kWorkload) != Coverage::kAll &&
      !NamesKind(name.kind, {"v1", "Pod"})) {
    advice = ". Jobs were not all read, so it may be one that has no pods yet";
  }
  return FailAs(ErrorKind::kNotFound, "found no {} named {}{}{}",
                name.kind.empty() ? "pod or job" : Excerpt(name.kind), Excerpt(name.name),
                home.empty() ? "" : " in namespace " + Excerpt(home), advice);
}

}  // namespace

Result<SubjectName> SubjectName::Parse(std::string_view text) {
  const std::vector<std::string_view> parts = Split(Trim(text), '/');
  if (parts.size() > 3 || std::ranges::count(parts, "") > 0) {
    return FailAs(ErrorKind::kUsage,
                  "'{}' names no pod or job. Give NAME, KIND/NAME or NAMESPACE/NAME",
                  Excerpt(text));
  }
  SubjectName name{.name = std::string(parts.back())};
  if (parts.size() > 1) name.kind = parts[parts.size() - 2];
  if (parts.size() == 3) name.namespace_name = parts[0];
  name.is_either = parts.size() == 2 && !IsUsualKind(name.kind);
  return name;
}

Result<Subject> FindSubject(const SubjectName& name, const state::Cluster& cluster,
                            const state::Needs& needs) {
  // A job whose pods were not read would seem to have none.
  if (cluster.provenance().Of(Kind::kPod) == Coverage::kNone) {
    return FailAs(ErrorKind::kNotReady, "cannot tell without the pods, which were not read");
  }
  SubjectName wanted = name;
  if (wanted.namespace_name.empty()) wanted.namespace_name = needs.asked_namespace;
  std::vector<Subject> found = Finder(wanted, cluster, needs).Run();
  if (found.empty() && name.is_either) {
    const SubjectName in_namespace{name.kind, "", name.name};
    found = Finder(in_namespace, cluster, needs).Run();
    if (needs.asked_namespace.empty()) wanted = in_namespace;
  }
  if (found.empty()) return NotFound(wanted, cluster, needs);
  if (found.size() == 1) return std::move(found.front());
  std::vector<std::string> names;
  std::ranges::transform(found, std::back_inserter(names), FullName);
  constexpr std::size_t kMostNamed = 10;
  names.resize(std::min(names.size(), kMostNamed));
  return FailAs(ErrorKind::kAmbiguous, "{} have that name. Give one such as: {}", found.size(),
                Join(names, ", "));
}

std::vector<const Event*> EventsIn(const std::string& namespace_name, const state::Cluster& cluster,
                                   const state::Needs& needs) {
  if (!needs.SeesEvents(namespace_name)) return {};
  return cluster.AllIn<Event>(namespace_name);
}

}  // namespace xpuview::fit
