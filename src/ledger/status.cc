#include "ledger/status.h"

#include <tuple>

#include "ledger/clusters.h"
#include "ledger/faults.h"
#include "ledger/holdings.h"
#include "ledger/memberships.h"
#include "ledger/tally.h"

namespace xpuview::ledger {
namespace {

// Clocks of different machines may be this far apart.
constexpr Milliseconds kClockSkew = 60'000;
// Pods that are deleted together end within about this long of each other.
constexpr Time kDeletionSpread = 300;

std::optional<Milliseconds> InMilliseconds(std::optional<Time> time) {
  return time ? std::optional(*time * 1000) : std::nullopt;
}

std::optional<Milliseconds> Between(std::optional<Milliseconds> from,
                                    std::optional<Milliseconds> to) {
  if (!from || !to || *to - *from <= -kClockSkew) return std::nullopt;
  return std::max<Milliseconds>(*to - *from, 0);
}

bool AreAlike(const std::vector<UsedCard>& a, const std::vector<UsedCard>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.card.model == y.card.model && x.share == y.share;
  });
}

bool TookPlaceOf(const PodRow& later, const PodRow& pod) {
  if (!pod.ended || later.born <= pod.born) return false;
  if (later.born >= *pod.ended) return true;
  // A rolling update makes the new pod first.
  return pod.state == State::kCancelled &&
         (later.state != State::kCancelled || later.ended > *pod.ended + kDeletionSpread);
}

std::optional<double> CardSecondsSoFar(const PodRow& pod, Time now) {
  std::optional<double> seconds = pod.card_seconds;
  if (!pod.share_since) return seconds;
  const auto open = static_cast<double>(std::max<Time>(now - *pod.share_since, 0));
  AddKnown(seconds, pod.share ? std::optional(*pod.share * open) : std::nullopt);
  return seconds;
}

// The pods that a status is about.
struct Members {
  Tally tally;
  std::optional<double> open_card_seconds = 0;
  std::vector<PodRow> shown;

  // Those that have not ended must come first, and then the newest.
  void Take(PodRow pod, Time now) {
    if (pod.is_open) AddKnown(open_card_seconds, CardSecondsSoFar(pod, now));
    if (shown.size() < kMostAttempts) shown.push_back(std::move(pod));
  }
};

std::vector<Attempt> AttemptsOf(const Scope& scope, std::vector<PodRow> pods) {
  std::sort(pods.begin(), pods.end(), [](const PodRow& a, const PodRow& b) {
    return std::tie(a.born, a.name, a.id) < std::tie(b.born, b.name, b.id);
  });
  std::vector<Attempt> attempts;
  attempts.reserve(pods.size());
  for (PodRow& pod : pods) {
    std::vector<UsedCard> cards;
    if (scope.omissions.usage) {
      for (HeldCard& held : CardsAt(scope, pod, kOpen)) cards.push_back({std::move(held)});
    } else {
      cards = Meter::Of(scope, pod).Annotate(CardsAt(scope, pod, kOpen));
    }
    const Time last_second =
        pod.ended ? std::max(*pod.ended - 1, pod.scheduled.value_or(kEarliestTime)) : kOpen - 1;
    std::string group = GroupAt(scope, pod.node, last_second);
    attempts.push_back({std::move(pod.name), std::move(pod.uid), std::move(pod.node),
                        std::move(pod.labels), pod.state, std::move(pod.reason), pod.restarts,
                        InMilliseconds(pod.created), InMilliseconds(pod.scheduled),
                        InMilliseconds(pod.started), InMilliseconds(pod.ended), pod.is_estimate,
                        /*is_replaced=*/false, std::move(cards), std::move(group)});
  }
  for (std::size_t i = 0; i < pods.size(); ++i) {
    for (std::size_t later = i + 1; later < pods.size() && !attempts[i].is_replaced; ++later) {
      // Work that was done stands, so only the next turn on the same hardware speaks for it.
      attempts[i].is_replaced =
          TookPlaceOf(pods[later], pods[i]) && (pods[i].state != State::kCompleted ||
                                                AreAlike(attempts[i].cards, attempts[later].cards));
    }
  }
  return attempts;
}

JobStatus Compose(const Scope& scope, JobRow job, Members members) {
  const Tally& tally = members.tally;
  const std::vector<PodRow>& pods = members.shown;
  if (!pods.empty() && std::all_of(pods.begin(), pods.end(), [&](const PodRow& pod) {
        return pod.id_label == pods[0].id_label;
      })) {
    FillIn(job.id_label, pods[0].id_label);
  }
  Verdict verdict = Judge(tally, job.said);
  JobStatus status{.id = job.id_label.empty() ? job.owner.uid : job.id_label,
                   .namespace_name = std::move(job.namespace_name),
                   .owner = std::move(job.owner),
                   .job_id = std::move(job.id_label),
                   .schedule = std::move(job.schedule),
                   .queue = std::move(job.queue),
                   .labels = std::move(job.labels),
                   .state = verdict.state,
                   .reason = std::move(verdict.reason),
                   .created = InMilliseconds(job.created ? job.created : tally.first_created),
                   .started = InMilliseconds(tally.first_started),
                   .ended = InMilliseconds(verdict.ended),
                   .is_estimate = verdict.is_estimate || tally.estimates > 0,
                   .card_hours = tally.card_seconds,
                   .all_attempts = tally.pods};
  if (status.id.empty()) status.id = status.namespace_name + '/' + status.owner.name;
  AddKnown(status.card_hours, members.open_card_seconds);
  if (status.card_hours) *status.card_hours /= kHour;
  SetDurations(status);
  SetCluster(scope, status);
  if (!scope.omissions.attempts) status.attempts = AttemptsOf(scope, std::move(members.shown));
  if (!scope.omissions.faults) status.faults = FaultsOfJob(scope, status);
  return status;
}

}  // namespace

void SetDurations(JobStatus& status) {
  status.delay = Between(status.created, status.started);
  if (IsFinal(status.state)) status.execution = Between(status.started, status.ended);
}

JobStatus StatusOfJob(const Scope& scope, JobRow job) {
  static const std::string text =
      SelectPods("WHERE job = $1 ORDER BY is_open DESC, born DESC, id DESC");
  Members members{job.tally};
  sql::Rows rows = scope.db.Query(text, job.id);
  for (PodRow pod; Next(rows, pod) && (pod.is_open || members.shown.size() < kMostAttempts);) {
    members.Take(std::exchange(pod, {}), scope.now);
  }
  return Compose(scope, std::move(job), std::move(members));
}

JobStatus FiguresOfJob(const Scope& scope, JobRow job) {
  if (job.tally.queued + job.tally.running > 0) return StatusOfJob(scope, std::move(job));
  Members members{job.tally};
  return Compose(scope, std::move(job), std::move(members));
}

JobStatus StatusOfPod(const Scope& scope, JobRow job, PodRow pod) {
  if (job.owner.uid != pod.uid) {
    job.owner = {"v1", "Pod", pod.name, pod.uid};
    job.labels = pod.labels;
    job.created = pod.created;
    job.said = {};
    if (!pod.id_label.empty()) job.id_label = pod.id_label;
  } else if (job.tally.pods > 1) {
    return StatusOfJob(scope, std::move(job));
  }
  Members members;
  CountIn(members.tally, pod);
  members.Take(std::move(pod), scope.now);
  return Compose(scope, std::move(job), std::move(members));
}

JobStatus StatusOfLabelled(const Scope& scope, JobRow job, std::string_view label) {
  const auto labelled = [&] {
    return scope.db.Number(
        "SELECT COUNT(*) FROM pods WHERE cluster = $1 AND id_label = $2 AND id_label <> '' AND "
        "job = $3",
        scope.cluster, label, job.id);
  };
  job.id_label = label;
  if (job.tally.pods == 1 || labelled() == job.tally.pods) {
    return StatusOfJob(scope, std::move(job));
  }
  static const std::string text = SelectPods(
      "WHERE cluster = $1 AND id_label = $2 AND id_label <> '' AND job = $3 AND namespace = $4");
  const auto is_shown_before = [](const PodRow& a, const PodRow& b) {
    return std::tie(a.is_open, a.born, a.id) > std::tie(b.is_open, b.born, b.id);
  };
  Members members;
  sql::Rows rows = scope.db.Query(text, scope.cluster, label, job.id, job.namespace_name);
  for (PodRow pod; Next(rows, pod);) {
    CountIn(members.tally, pod);
    if (pod.is_open) AddKnown(members.open_card_seconds, CardSecondsSoFar(pod, scope.now));
    members.shown.push_back(pod);
    std::push_heap(members.shown.begin(), members.shown.end(), is_shown_before);
    if (members.shown.size() > kMostAttempts) {
      std::pop_heap(members.shown.begin(), members.shown.end(), is_shown_before);
      members.shown.pop_back();
    }
  }
  job.created.reset();
  job.said = {};
  return Compose(scope, std::move(job), std::move(members));
}

}  // namespace xpuview::ledger
