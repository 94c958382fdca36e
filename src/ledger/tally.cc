#include "ledger/tally.h"

namespace xpuview::ledger {

void CountIn(Tally& tally, const PodRow& pod) {
  ++tally.pods;
  KeepEarlier(tally.first_created, pod.created);
  KeepEarlier(tally.first_scheduled, pod.scheduled);
  KeepEarlier(tally.first_started, pod.started);
  if (pod.ended) {
    tally.last_ended = std::max(tally.last_ended, pod.ended);
    tally.estimates += pod.is_estimate ? 1 : 0;
    AddKnown(tally.card_seconds, pod.card_seconds);
  }
  switch (pod.state) {
    case State::kInQueue:
      ++tally.queued;
      break;
    case State::kInProgress:
      ++tally.running;
      break;
    case State::kCompleted:
      tally.last_completed = std::max(tally.last_completed, std::optional(pod.born));
      break;
    case State::kCancelled:
      if (pod.born > tally.last_cancelled) {
        tally.last_cancelled = pod.born;
        tally.cancel_reason = pod.reason;
      }
      break;
    case State::kFailed:
    case State::kTimedOut:
      // A pod that began before the failure is a peer, not a retry.
      if (const Time from = std::max(pod.born + 1, pod.ended.value_or(0));
          from > tally.retry_from) {
        tally.retry_from = from;
        tally.failure = pod.state;
        tally.failure_reason = pod.reason;
      }
      break;
  }
}

void CountOut(Tally& tally, const PodRow& pod) {
  --tally.pods;
  --(pod.state == State::kInQueue ? tally.queued : tally.running);
}

Verdict Judge(const Tally& tally, const Said& said) {
  const bool has_failure = tally.retry_from > tally.last_completed;
  const bool has_open_pods = tally.queued + tally.running > 0;
  if (said.state > State::kInProgress && said.state != State::kCancelled) {
    Verdict verdict{*said.state, said.reason, said.ended};
    if (said.state != State::kCompleted && has_failure) {
      FillIn(verdict.reason, tally.failure_reason);
    }
    if (!has_open_pods) FillIn(verdict.ended, tally.last_ended);
    // A controller takes a moment to notice what its pods did, and that is not the job's time.
    const bool follows_pods =
        said.state == State::kCompleted || (has_failure && said.state == tally.failure);
    if (!has_open_pods && follows_pods) KeepEarlier(verdict.ended, tally.last_ended);
    verdict.is_estimate = !verdict.ended;
    FillIn(verdict.ended, {said.at});
    return verdict;
  }
  if (tally.running > 0) return {State::kInProgress};
  if (has_open_pods || (said.state && !IsFinal(*said.state))) return {State::kInQueue};
  if (said.state) {
    const std::optional<Time> ended = std::max(said.ended, tally.last_ended);
    return {State::kCancelled, said.reason, ended.value_or(said.at), !ended};
  }
  if (tally.pods == 0) return {State::kInQueue};
  if (has_failure) return {tally.failure, tally.failure_reason, tally.last_ended};
  // A pod's replacement is made while it is still being deleted.
  if (tally.last_cancelled && tally.last_cancelled >= tally.last_completed) {
    return {State::kCancelled, tally.cancel_reason, tally.last_ended};
  }
  return {State::kCompleted, "", tally.last_ended};
}

}  // namespace xpuview::ledger
