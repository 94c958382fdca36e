#include "ledger/record.h"

#include <cmath>

#include "ledger/holdings.h"
#include "ledger/job_book.h"
#include "ledger/memberships.h"
#include "ledger/nodes.h"
#include "ledger/requests.h"

namespace xpuview::ledger {
namespace {

// Hours are billed by label, so a label that a pod has held cards under keeps its value.
void LearnLabels(PodRow& pod, const PodFact& fact, bool is_current) {
  if (fact.labels.empty() || fact.labels == pod.labels) return;
  if (pod.labels.empty() || (!pod.share_since && pod.is_open && is_current)) {
    pod.labels = fact.labels;
  } else if (pod.is_open && is_current) {
    FillIn(pod.labels, fact.labels);
  }
  pod.id_label = pod.labels.Get(kJobIdLabel);
}

void LearnState(PodRow& pod, const PodFact& fact, Time at, bool is_current) {
  if (!IsFinal(fact.state)) {
    if (!is_current || !(pod.is_open || pod.is_estimate)) return;
    if (!pod.is_open || !fact.reason.empty()) pod.reason = fact.reason;
    pod.state = pod.is_open ? std::max(pod.state, fact.state) : fact.state;
    pod.ended.reset();
    pod.is_estimate = false;
    return;
  }
  const bool is_estimate = fact.is_estimate || !fact.ended;
  const bool corrects_end = pod.is_estimate && !is_estimate;
  // Being deleted says nothing of how a pod that had already ended fared.
  const bool corrects_state =
      pod.is_estimate &&
      (fact.state == State::kCancelled ? corrects_end && pod.state == fact.state
                                       : corrects_end || pod.state == State::kCancelled);
  if (pod.is_open || corrects_state) {
    pod.state = fact.state;
    pod.reason = fact.reason;
  }
  if (pod.state == fact.state) FillIn(pod.reason, fact.reason);
  if (pod.is_open || corrects_end) {
    pod.ended = fact.ended.value_or(at);
    pod.is_estimate = is_estimate;
  }
}

// A share that is no amount is unknown.
HeldCards WithSoundShares(HeldCards cards) {
  for (HeldCard& held : cards) {
    if (held.share && !(std::isfinite(*held.share) && *held.share >= 0)) held.share.reset();
  }
  return cards;
}

// One pod on its way from what was stored to what will be.
struct PodChange {
  PodChange(const Scope& scope, std::optional<PodRow> found) : stored(std::move(found)) {
    if (!stored) return;
    pod = *stored;
    intervals = stored_intervals = LoadIntervals(scope, pod.id);
  }
  std::optional<PodRow> stored;
  std::vector<Interval> stored_intervals;
  PodRow pod;
  std::vector<Interval> intervals;
};

class BatchWriter {
 public:
  BatchWriter(Writing& writing, Time at) : writing_(writing), at_(at), jobs_(writing, at) {}

  void RecordPod(const PodFact& fact) {
    PodChange change(writing_, PodByUid(writing_, fact.uid));
    PodRow& pod = change.pod;
    if (!change.stored) {
      if (IsFinal(fact.state) && fact.ended &&
          *fact.ended < writing_.now - writing_.options.retention) {
        return writing_.NoteDropped(*fact.ended);
      }
      pod = {.id = writing_.NewId(),
             .namespace_name = fact.job.namespace_name,
             .uid = fact.uid,
             .born = fact.scheduled.value_or(at_),
             .seen = at_};
    }
    // A batch may be told again after later ones.
    const bool is_current = at_ >= pod.seen;
    const bool is_news = at_ > pod.seen;
    if (is_current) jobs_.Place(pod, fact.job);
    FillIn(pod.name, fact.name);
    FillIn(pod.node, fact.node);
    FillIn(pod.created, fact.created);
    if (is_current) Reschedule(change, fact);
    FillIn(pod.scheduled, fact.scheduled);
    if (!fact.started_is_guess || !pod.started) KeepEarlier(pod.started, fact.started);
    pod.born = pod.created.value_or(pod.born);
    pod.restarts = std::max(pod.restarts, fact.restarts);
    LearnLabels(pod, fact, is_current);
    LearnState(pod, fact, at_, is_current);
    if (pod.is_open || !pod.ended) pod.seen = std::max(pod.seen, at_);

    if (pod.scheduled) {
      if (change.intervals.empty()) change.intervals.push_back({*pod.scheduled, {HeldCard{}}});
      Truncate(change);
      const bool is_latest = is_news || change.intervals.size() == 1 ||
                             fact.cards_since >= change.intervals.back().since;
      if (is_current || change.intervals.size() == 1) {
        Learn(change.intervals, WithSoundShares(fact.cards), fact.cards_since,
              /*may_cut=*/!pod.ended && is_current && is_latest);
      }
    }
    Save(change);
  }

  void RecordVanished(const std::string& uid, std::optional<Time> observed_until) {
    PodChange change(writing_, PodByUid(writing_, uid));
    PodRow& pod = change.pod;
    if (!change.stored || !pod.is_open || at_ < pod.seen) return;
    pod.state = State::kCancelled;
    pod.reason = "Vanished";
    pod.ended = std::max(pod.seen, std::min(observed_until.value_or(pod.seen), at_));
    pod.is_estimate = true;
    pod.seen = at_;
    Truncate(change);
    Save(change);
  }

  bool RecordAssignment(const AssignmentFact& fact) {
    PodChange change(writing_, PodOf(fact));
    if (change.stored) {
      Prolong(change, fact);
      // An agent speaks only for its own node.
      if (change.pod.node != fact.node || change.intervals.empty()) return !change.pod.node.empty();
      LearnForLife(change.intervals, WithSoundShares(fact.cards));
      Save(change);
      // While the watch is down, its end is yet to be guessed, and then to be prolonged.
      return !change.pod.is_open || !fact.until || fact.may_be_unseen ||
             ObservedUntil(writing_) >= *fact.until - kUsualLag;
    }
    if (!fact.may_be_unseen || !fact.until || *fact.until > at_ ||
        writing_.db.Number(
            "SELECT 1 FROM observed WHERE cluster = $1 AND until >= $2 AND since < $3",
            writing_.cluster, *fact.until, fact.since)) {
      return false;
    }
    const std::string uid = fact.pod_uid.empty()
                                ? fmt::format("{}/{}@{}", fact.namespace_name, fact.pod, fact.since)
                                : fact.pod_uid;
    RecordPod({.uid = uid,
               .name = fact.pod,
               .job = {fact.namespace_name, {"v1", "Pod", fact.pod, uid}},
               .node = fact.node,
               .state = State::kCancelled,
               .reason = "Vanished",
               .scheduled = fact.since,
               .ended = fact.until,
               .is_estimate = true,
               .cards = fact.cards});
    return true;
  }

  void RecordUsage(const UsageFact& fact) {
    std::optional<PodRow> pod = PodByUid(writing_, fact.pod_uid);
    if (!pod) return;
    Meter meter = Meter::Of(writing_, *pod);
    meter.Add(writing_, *pod, fact);
    if (pod->is_open) return SaveOpenMeter(writing_, pod->id, meter.Encode());
    PodChange change(writing_, std::move(pod));
    change.pod.meter = meter.Encode();
    Save(change);
  }

  JobBook& jobs() { return jobs_; }

 private:
  std::optional<PodRow> PodOf(const AssignmentFact& fact) const {
    if (!fact.pod_uid.empty()) return PodByUid(writing_, fact.pod_uid);
    constexpr Time kSlack = 2;
    static const std::string text = SelectPods(
        "WHERE cluster = $1 AND name = $2 AND namespace = $3 AND node = $4 AND born <= $5 "
        "AND (ended IS NULL OR ended >= $6) LIMIT 2");
    sql::Rows rows = writing_.db.Query(text, writing_.cluster, fact.pod, fact.namespace_name,
                                       fact.node, fact.since + kSlack, fact.since - kSlack);
    PodRow pod;
    PodRow rival;
    return Next(rows, pod) && !Next(rows, rival) ? std::optional(std::move(pod)) : std::nullopt;
  }

  // A pod that went unseen ends at its last sighting, and its node may have a later one. It may
  // even have been queued until then.
  static void Prolong(PodChange& change, const AssignmentFact& fact) {
    PodRow& pod = change.pod;
    if (!pod.is_estimate || pod.state != State::kCancelled || !fact.until || !pod.ended ||
        fact.until < pod.ended || (!pod.node.empty() && pod.node != fact.node)) {
      return;
    }
    const Time until = std::max(*pod.ended, std::min(*fact.until, pod.seen));
    if (pod.node.empty()) {
      pod.node = fact.node;
      pod.scheduled = std::clamp(fact.since, *pod.ended, until);
      change.intervals = {{*pod.scheduled, {HeldCard{}}}};
    }
    pod.ended = until;
  }

  // A pod that is created on its node has a PodScheduled only later, and its creation until then.
  static void Reschedule(PodChange& change, const PodFact& fact) {
    PodRow& pod = change.pod;
    std::vector<Interval>& intervals = change.intervals;
    if (!fact.states_scheduled || intervals.empty()) return;
    if (fact.scheduled >= pod.scheduled && pod.scheduled != pod.created) return;
    pod.scheduled = fact.scheduled;
    while (intervals.size() > 1 && intervals[1].since <= pod.scheduled) {
      intervals.erase(intervals.begin());
    }
    intervals[0].since = *pod.scheduled;
  }

  static void Truncate(PodChange& change) {
    PodRow& pod = change.pod;
    if (!pod.ended) return;
    pod.ended = std::max(pod.ended, pod.scheduled);
    // An estimate may be corrected, and then a share that began with it has a length.
    const Time too_late = *pod.ended + (pod.is_estimate ? 1 : 0);
    while (change.intervals.size() > 1 && change.intervals.back().since >= too_late) {
      change.intervals.pop_back();
    }
  }

  void Save(PodChange& change) {
    PodRow& pod = change.pod;
    const std::optional<PodRow>& stored = change.stored;
    pod.is_open = !pod.ended;
    SumUp(change.intervals, pod);
    const bool has_turned = stored && stored->is_open != pod.is_open;
    if (has_turned) {
      const std::string open_meter = LoadOpenMeter(writing_, pod.id);
      SaveOpenMeter(writing_, pod.id, std::exchange(pod.meter, open_meter));
    }
    if (!stored || change.intervals != change.stored_intervals || pod.ended != stored->ended ||
        pod.is_estimate != stored->is_estimate || pod.node != stored->node ||
        pod.meter != stored->meter || pod.job != stored->job || pod.labels != stored->labels) {
      if (stored) EraseIntervals(writing_, *stored, change.stored_intervals);
      SaveIntervals(writing_, pod, jobs_.JobOf(pod), change.intervals);
    }
    if (pod == stored) return;
    stored ? Update(writing_, pod) : Insert(writing_, pod);
    jobs_.Count(stored, pod);
    if (has_turned && !pod.is_open) AnnounceAbandoned(writing_, pod.id);
  }

  Writing& writing_;
  Time at_;
  JobBook jobs_;
};

void RecordObserved(const Scope& scope, Period span) {
  if (span.until < span.since) return;
  std::optional<Time> since;
  std::optional<Time> until;
  scope.db
      .Query(
          "SELECT MIN(since), MAX(until) FROM observed "
          "WHERE cluster = $1 AND until >= $2 AND since <= $3",
          scope.cluster, span.since, span.until)
      .Next(since, until);
  scope.db.Run("DELETE FROM observed WHERE cluster = $1 AND until >= $2 AND since <= $3",
               scope.cluster, span.since, span.until);
  scope.db.Run("INSERT INTO observed (cluster, since, until) VALUES ($1, $2, $3)", scope.cluster,
               std::min(span.since, since.value_or(span.since)),
               std::max(span.until, until.value_or(span.until)));
}

}  // namespace

std::optional<Time> ObservedUntil(const Scope& scope) {
  return scope.db.Number("SELECT MAX(until) FROM observed WHERE cluster = $1", scope.cluster);
}

std::vector<Period> ObservedWithin(const Scope& scope, Period window) {
  std::vector<Period> spans;
  sql::Rows rows = scope.db.Query(
      "SELECT since, until FROM observed WHERE cluster = $1 AND until > $2 AND since < $3 "
      "ORDER BY until",
      scope.cluster, window.since, window.until);
  for (Period span; rows.Next(span.since, span.until);) spans.push_back(span.Within(window));
  return spans;
}

std::vector<Period> ObservedOrPending(const Scope& scope, Period window) {
  std::vector<Period> spans = ObservedWithin(scope, window);
  if (const std::optional<Time> until = ObservedUntil(scope); until >= scope.now - kUsualLag) {
    const Period pending = Period{*until, scope.now}.Within(window);
    if (pending.since < pending.until) spans.push_back(pending);
  }
  return spans;
}

std::vector<bool> NameCards(Writing& writing, const std::vector<AssignmentFact>& facts) {
  BatchWriter writer(writing, writing.now);
  std::vector<bool> found;
  found.reserve(facts.size());
  for (const AssignmentFact& fact : facts) found.push_back(writer.RecordAssignment(fact));
  writer.jobs().Close();
  return found;
}

void RecordBatch(Writing& writing, const Batch& batch) {
  const std::optional<Time> observed_until = ObservedUntil(writing);
  FillIn(writing.progress.first_observed,
         {batch.observed ? std::min(batch.at, batch.observed->first) : batch.at});

  for (const std::string& name : batch.vanished_nodes) {
    RecordNodeVanished(writing, name, batch.at, observed_until);
  }
  for (const NodeFact& node : batch.nodes) RecordNode(writing, node, batch.at);
  for (const std::string& name : batch.gone_nodes) RecordNodeGone(writing, name, batch.at);
  for (const std::string& name : batch.gone_members) RecordMemberGone(writing, name, batch.at);
  for (const GroupFact& fact : batch.groups) RecordGroup(writing, fact, batch.at);

  BatchWriter writer(writing, batch.at);
  for (const PodFact& pod : batch.pods) {
    if (!pod.uid.empty()) writer.RecordPod(pod);
  }
  for (const std::string& uid : batch.vanished_pods) writer.RecordVanished(uid, observed_until);
  for (const UsageFact& usage : batch.usage) writer.RecordUsage(usage);
  for (const JobFact& job : batch.jobs) writer.jobs().Hear(job);
  writer.jobs().Close();

  if (batch.observed) RecordObserved(writing, {batch.observed->first, batch.observed->second});
}

}  // namespace xpuview::ledger
