#include "fit/jobs.h"

#include <algorithm>

#include "base/text.h"
#include "view/conceal.h"
#include "view/idle.h"

namespace xpuview::fit {
namespace {

std::optional<Time> StartOfPod(const Pod& pod) {
  return pod.started ? pod.started : pod.meta.created;
}

}  // namespace

Brood BroodOf(const Pod& pod) {
  constexpr std::size_t kMixer = 0x9e3779b97f4a7c15;
  const std::hash<std::string_view> hash;
  const Owner& owner = *pod.owner;
  if (owner.name.empty()) return std::hash<const void*>()(&pod) * kMixer;
  return (hash(pod.meta.namespace_name) * kMixer + hash(owner.name)) * kMixer + owner.kind.size();
}

std::vector<const Pod*> PodsOfJob(const Pod& pod, const state::Cluster& cluster) {
  const Owner job = view::JobOf(cluster, pod).owner;
  // A pod may own others, as a Spark driver does.
  const Pod* top = job.Is("", "Pod") ? cluster.FindPod(pod.meta.namespace_name, job.name) : nullptr;
  std::vector<const Pod*> pods;
  std::unordered_map<Brood, bool> is_of_job;
  const Owner* last_owner = nullptr;
  bool is_member = false;
  for (const Pod* other : cluster.PodsIn(pod.meta.namespace_name)) {
    if (other == top || other == &pod) {
      pods.push_back(other);
      continue;
    }
    if (other->owner.IsDefault()) continue;
    if (std::exchange(last_owner, &*other->owner) != &*other->owner) {
      const auto [known, is_new] = is_of_job.try_emplace(BroodOf(*other));
      if (is_new) {
        const Owner owner = view::JobOf(cluster, *other).owner;
        known->second = owner.name == job.name && owner.Is(GroupOf(job.api_version), job.kind);
      }
      is_member = known->second;
    }
    if (is_member) pods.push_back(other);
  }
  return pods;
}

Cost& Cost::operator+=(const Cost& other) {
  return *this = {in_use + other.in_use, jobs + other.jobs, cards + other.cards, age + other.age};
}

RunningJobs::RunningJobs(const Ground& ground, const state::Cluster& measured) : ground_(ground) {
  FindIdle(measured);
  holdings_.reserve(ground.sites.size());
  for (const Site& site : ground.sites) {
    for (const auto& [pod, share] : site.holders) {
      Holdings& holdings = holdings_[BroodOf(*pod)];
      holdings.cards += share.value_or(1);
      const auto known = idleness_.find(pod);
      holdings.is_idle &= known != idleness_.end() && known->second;
    }
  }
}

void RunningJobs::FindIdle(const state::Cluster& measured) {
  const view::IdleQuestion question;
  knows_idleness_ = measured.HasReadings() && measured.usage()->survey.history.end;
  if (!knows_idleness_) return;
  view::VisitNodes(measured, {.usage = true}, [&](const view::NodeRow& row) {
    for (const view::Holder& holder : row.holders) {
      if (holder.pod == nullptr) continue;
      const std::optional<view::IdleRow> idle = view::UnlessBusy(holder, row, measured, question);
      if (!idle || idle->reason.empty()) {
        idleness_[holder.pod] = idle && !view::IsStandby(holder.pod);
      }
    }
  });
}

bool RunningJobs::MayEnd(const Pod& pod) const {
  const Owner& owner = *pod.owner;
  return ground_.Counts(pod) && !ground_.question.spared.contains(&pod) &&
         owner.kind != "DaemonSet" && !owner.Is("", "Node") &&
         !pod.priority_class.starts_with("system-") && !scheme::IsPlaceholderPod(pod) &&
         (pod.meta.namespace_name != "kube-system" || scheme::MayBeAcceleratorPod(pod));
}

Cost RunningJobs::CostOf(const Pod& pod, Brood brood) const {
  const bool may_hold = !pod.owner.IsDefault() || scheme::MayBeAcceleratorPod(pod);
  const auto known = may_hold ? holdings_.find(brood) : holdings_.end();
  const Holdings holdings = known != holdings_.end() ? known->second : Holdings{0, false};
  const Time now = ground_.cluster.provenance().as_of;
  const bool is_ending = pod.meta.deleting && pod.owner->name.empty();
  return {holdings.is_idle || is_ending ? 0.0 : 1.0, is_ending ? 0.0 : 1.0, holdings.cards,
          static_cast<double>(now - StartOfPod(pod).value_or(now))};
}

RunningJob RunningJobs::JobOf(const Pod& pod) const {
  const state::Cluster& cluster = ground_.cluster;
  RunningJob job{pod.meta.namespace_name, view::JobOf(cluster, pod).owner};
  for (const Pod* member : PodsOfJob(pod, cluster)) {
    const std::optional<std::size_t> site = ground_.SiteOf(scheme::NodeOf(*member));
    if (site && ground_.Counts(*member)) job.pods.emplace_back(*site, member);
  }
  return job;
}

Blocker RunningJobs::Describe(const RunningJob& job) const {
  constexpr std::size_t kMostPodsNamed = 64;
  Blocker blocker{job.namespace_name, job.owner, {}, std::ssize(job.pods)};
  blocker.is_ending = true;
  bool holds = false;
  std::optional<bool> idle = true;
  for (const auto& [number, pod] : job.pods) {
    const Site& site = ground_.sites[number];
    if (blocker.pods.size() < kMostPodsNamed) blocker.pods.push_back(pod->meta.name);
    AddUnique(blocker.nodes, site.index->name);
    blocker.is_ending &= pod->meta.deleting;
    if (const auto start = StartOfPod(*pod)) {
      blocker.since = std::min(blocker.since.value_or(*start), *start);
    }
    for (const auto& [holder, share] : site.holders) {
      if (holder != pod) continue;
      holds = true;
      Accumulate(blocker.cards, share);
      const auto known = idleness_.find(pod);
      if (known != idleness_.end() && !known->second) idle = false;
      if (known == idleness_.end() && idle == true) idle.reset();
    }
  }
  if (holds) blocker.idle = idle;
  std::ranges::sort(blocker.nodes);
  const Repulsion::Sight& sight = ground_.sight;
  if (!sight || sight("") || sight(job.namespace_name)) return blocker;
  const std::string hidden(view::kHidden);
  return {.namespace_name = hidden,
          .job = {.name = hidden},
          .pod_count = blocker.pod_count,
          .nodes = blocker.nodes,
          .cards = blocker.cards,
          .since = blocker.since,
          .is_ending = blocker.is_ending,
          .is_hidden = true};
}

}  // namespace xpuview::fit
