#include "fit/inquest.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "fit/jobs.h"
#include "state/owners.h"

namespace xpuview::fit {
namespace {

bool IsWaiting(const Pod& pod) {
  return pod.node_name.empty() && !pod.Finished() && !pod.meta.deleting;
}

bool IsSchedulers(const Event& event) {
  return event.reason == "FailedScheduling" || event.reason == "FilteringFailed" ||
         event.reason == "BindingFailed";
}

// Without what differs from one pod of a job to the next, and has no bearing.
Pod Essence(const Pod& pod) {
  std::vector<StringMap::Entry> labels = pod.meta.labels.Entries();
  std::erase_if(labels, [&](const StringMap::Entry& label) {
    return std::ranges::none_of(pod.scheduling->avoids, [&](const Avoidance& term) {
      return std::ranges::count(term.labels, label.first, &LabelRule::key) > 0;
    });
  });
  std::vector<StringMap::Entry> notes = pod.meta.annotations.Entries();
  std::erase_if(notes, [](const StringMap::Entry& note) {
    return Contains(note.first, "vgpu-node") || note.first.ends_with("-allocated");
  });
  Pod essence{
      .meta = {.labels = StringMap(labels), .annotations = StringMap(notes), .flaw = pod.meta.flaw},
      .claims = pod.claims,
      .nodes = pod.nodes,
      .scheduling = pod.scheduling,
      .requests = pod.requests,
      .containers = pod.containers};
  essence.scheduling.Edit([](Scheduling& scheduling) {
    scheduling.setback = {};
    scheduling.nominated_node = {};
    scheduling.gates = {};
  });
  return essence;
}

// Claims that are made from one template have names of their own, and the same requests.
bool HaveLikeClaims(const Pod& a, const Pod& b, const state::Cluster& cluster) {
  return std::ranges::equal(a.claims, b.claims, [&](const PodClaim& one, const PodClaim& other) {
    const ResourceClaim* first = cluster.facts().FindClaim(a, one);
    const ResourceClaim* second = cluster.facts().FindClaim(b, other);
    if (first == nullptr || second == nullptr || first == second) return one == other;
    return first->allocations.empty() && second->allocations.empty() &&
           first->requests == second->requests;
  });
}

void AddWaiting(const Inquest& inquest, Question& question) {
  std::vector<Pod> essences;
  std::size_t left_out = 0;
  for (const Pod* pod : inquest.waiting) {
    question.absent.insert(pod);
    Pod essence = Essence(*pod);
    essence.claims.clear();
    std::size_t shape = 0;
    while (shape < essences.size() &&
           !(essences[shape] == essence &&
             HaveLikeClaims(question.shapes[shape].pod, *pod, inquest.cluster))) {
      ++shape;
    }
    if (shape < essences.size()) {
      Shape& known = question.shapes[shape];
      ++known.count;
      known.has_own_claims = known.pod.claims != pod->claims;
    } else if (shape < kMostShapes) {
      essences.push_back(std::move(essence));
      question.shapes.push_back({pod->meta.name, 1, *pod, /*exists=*/true});
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) {
    question.unevaluated.push_back(Plural(left_out, "more pod") + " of other sorts");
  }
}

// Its controller's labels tell which template a pod is of.
std::int64_t CountMade(const PodSet& set, const Workload& maker, const Subject& subject) {
  const std::vector<StringMap::Entry> labels = set.labels.Entries();
  const bool replaces = maker.Is("batch", "Job") && maker.progress == progress::kActive;
  return std::ranges::count_if(subject.pods, [&](const Pod* pod) {
    if (pod->phase == "Failed" || (pod->phase == "Succeeded" && replaces)) return false;
    return maker.templates.size() == 1 ||
           std::ranges::all_of(labels, [&](const StringMap::Entry& label) {
             return pod->meta.labels.Find(label.first) == label.second;
           });
  });
}

void AddUnmade(const Inquest& inquest, Question& question) {
  const Subject& subject = inquest.subject;
  const auto add = [&](const PodSet& set, std::int64_t count) {
    if (count < 1 || question.shapes.size() == kMostShapes) return;
    question.shapes.push_back(ShapeOf(set, subject.namespace_name));
    question.shapes.back().count = std::min(count, kMostPods);
  };
  if (const Workload* maker = inquest.maker) {
    std::int64_t unmade =
        -std::ranges::count_if(subject.pods, [](const Pod* pod) { return !pod->Finished(); });
    for (const PodSet& set : maker->templates) unmade += set.count;
    for (const PodSet& set : maker->templates) {
      const std::int64_t count = std::min(unmade, set.count - CountMade(set, *maker, subject));
      add(set, count);
      unmade -= std::max<std::int64_t>(0, count);
    }
  } else if (inquest.waiting.empty()) {
    const auto is_queued_job = [](const Workload* one) {
      return one->Is("batch", "Job") && !one->queued.empty();
    };
    const auto job = std::ranges::find_if(subject.workloads, is_queued_job);
    const Workload* queued = inquest.admission != nullptr     ? inquest.admission
                             : job != subject.workloads.end() ? *job
                                                              : nullptr;
    if (queued == nullptr) return;
    for (const PodSet& set : queued->queued) add(set, set.count);
  }
}

}  // namespace

Inquest::Inquest(const Subject& of_subject, const state::Cluster& of_cluster,
                 const state::Needs& asked)
    : subject(of_subject),
      cluster(of_cluster),
      needs(asked),
      events(EventsIn(subject.namespace_name, cluster, needs)),
      why{subject.namespace_name, subject.what} {
  for (const Pod* pod : subject.pods) {
    const std::string& status = pod->summary->status;
    const bool is_stuck =
        pod->phase == "Pending" || Contains(status, "Image") || status == "CrashLoopBackOff";
    if (IsWaiting(*pod)) {
      waiting.push_back(pod);
      if (gang == nullptr) gang = state::FindPodGroup(cluster, *pod);
    } else if (pod->phase == "Failed" && !pod->scheduling->setback.reason.empty()) {
      refused.push_back(pod);
    } else if (!pod->Finished() && !pod->node_name.empty()) {
      is_stuck && !pod->meta.deleting ? starting.push_back(pod) : void(++running);
    }
  }
  const Workload* own = cluster.FindOwner(subject.namespace_name, subject.what);
  has_ended = own != nullptr && !own->progress.empty() && own->progress != progress::kActive;
  // Others have done the work of those that were refused.
  if (std::ranges::count(subject.pods, "Succeeded", &Pod::phase) > 0 ||
      (has_ended && own->progress == progress::kCompleted)) {
    refused.clear();
  }
  std::size_t height = std::numeric_limits<std::size_t>::max();
  for (const Workload* workload : subject.workloads) {
    if (workload->meta.deleting || has_ended) continue;
    if (workload->Is(kKueueGroup, "Workload") &&
        (!workload->queued.empty() || workload->paused || !workload->setback->reason.empty())) {
      admission = workload;
    }
    if (workload->Is(kVolcanoGroup, "PodGroup") && gang == nullptr && !workload->queued.empty()) {
      gang = workload;
    }
    const std::size_t below = AncestorsOf(cluster, workload->meta, workload->owner).size();
    if (workload->templates.empty() || below >= height) continue;
    maker = workload;
    height = below;
  }
  if (gang == nullptr) return;
  for (const Pod* pod : cluster.PodsIn(subject.namespace_name)) {
    if (state::PodGroupOf(*pod) != gang->meta.name || pod->phase == "Failed" ||
        pod->meta.deleting) {
      continue;
    }
    members.push_back(pod);
    if (gang->minimum > 1 && !waiting.empty() && IsWaiting(*pod) &&
        std::ranges::count(waiting, pod) == 0) {
      waiting.push_back(pod);
    }
  }
}

void Inquest::Find(std::string_view code, std::string message) {
  Finding finding{code, std::move(message)};
  if (std::ranges::count(why.findings, finding) == 0) why.findings.push_back(std::move(finding));
}

bool Inquest::HasFound(std::string_view code) const {
  return std::ranges::count(why.findings, code, &Finding::code) > 0;
}

void Inquest::Cite(const Event& event) {
  why.quotes.push_back(
      {event.source.empty() && IsSchedulers(event) ? "the scheduler" : event.source, event.reason,
       event.message, event.last_seen, event.count});
}

void Inquest::Cite(std::string_view source, const Setback& setback) {
  if (setback.message.empty()) return;
  why.quotes.push_back({std::string(source), setback.reason, setback.message, setback.since});
}

void Inquest::CiteQueue(std::string_view source, const Workload& record) {
  if (!needs.SeesEvents(subject.namespace_name)) return;
  Cite(source, *record.setback);
}

const Event* Inquest::LastEventOf(std::string_view kind, const Meta& object,
                                  bool of_scheduler) const {
  const Event* last = nullptr;
  for (const Event* event : events) {
    if (event->subject_name != object.name || event->subject_kind != kind ||
        IsSchedulers(*event) != of_scheduler ||
        (!event->subject_uid.empty() && !object.uid.empty() && event->subject_uid != object.uid)) {
      continue;
    }
    // Their names end with the time, in finer units than these.
    if (last == nullptr || event->last_seen >= last->last_seen) last = event;
  }
  return last;
}

std::string Inquest::AgeOf(std::optional<Time> since) const {
  const Time now = cluster.provenance().as_of;
  return since && since <= now ? FormatAge(since, now) : "";
}

Question QuestionOf(const Inquest& inquest) {
  Question question{.is_whole_spec = true};
  AddWaiting(inquest, question);
  if (!inquest.subject.IsPod()) AddUnmade(inquest, question);
  if (question.shapes.size() == 1) question.shapes.front().role.clear();
  question.spared.insert(inquest.members.begin(), inquest.members.end());
  question.spared.insert(inquest.subject.pods.begin(), inquest.subject.pods.end());
  if (inquest.subject.IsPod() && !inquest.subject.pods.empty()) {
    for (const Pod* pod : PodsOfJob(*inquest.subject.pods.front(), inquest.cluster)) {
      question.spared.insert(pod);
    }
  }
  return question;
}

}  // namespace xpuview::fit
