#include "fit/why.h"

#include <algorithm>

#include "base/text.h"
#include "fit/inquest.h"
#include "state/setbacks.h"
#include "view/conceal.h"

namespace xpuview::fit {
namespace {

bool IsOfDevices(std::string_view code) {
  const auto is_it = [&](Cause cause) { return code == CodeOf(cause); };
  return code == code::kScattered || is_it(Cause::kResource) || is_it(Cause::kCards) ||
         is_it(Cause::kTooSmall) || is_it(Cause::kUnhealthy);
}

// A claim is unbound or unallocated whenever its pod waits, so it is a cause only if it is for
// want of devices, or nothing else explains the wait.
void AddRoomFindings(Inquest& inquest) {
  const Answer& fit = *inquest.why.fit;
  std::vector<Finding>& findings = inquest.why.findings;
  for (const std::string_view code : {code::kDeviceClaim, code::kVolumeClaim}) {
    const auto hint = std::ranges::find(fit.hints, code, &Finding::code);
    if (hint == fit.hints.end() || inquest.HasFound(code::kGate) ||
        inquest.HasFound(code::kKueue)) {
      continue;
    }
    if (fit.findings.empty() || (code == code::kDeviceClaim && IsOfDevices(fit.findings[0].code))) {
      findings.push_back(*hint);
    }
  }
  for (const Finding& finding : fit.findings) {
    if (std::ranges::count(findings, finding) == 0) findings.push_back(finding);
  }
  if (!inquest.HasFound(code::kVolumeClaim) || inquest.waiting.empty()) return;
  for (const std::string& claim : inquest.waiting.front()->scheduling->volume_claims) {
    if (const Event* event = inquest.LastEventOf("PersistentVolumeClaim", {.name = claim}, false)) {
      inquest.Cite(*event);
    }
  }
}

// That no scheduler has spoken is the cause, if its name is one that nobody is known to use. Else
// whatever else was found says more, and may be why it is silent.
void RankSilence(Inquest& inquest) {
  constexpr Time kUsualDelay = 60;
  std::vector<Finding>& findings = inquest.why.findings;
  const auto silence = std::ranges::find(findings, code::kNoScheduler, &Finding::code);
  if (silence == findings.end()) return;
  const Pod& pod = *inquest.waiting.front();
  const std::string& name = pod.scheduling->scheduler;
  if (!name.empty() && !state::IsCommonScheduler(name)) return;
  const bool is_new =
      !pod.meta.created || *pod.meta.created > inquest.cluster.provenance().as_of - kUsualDelay;
  const bool is_explained = is_new || inquest.HasFound(code::kDeviceClaim) ||
                            inquest.HasFound(code::kGang) || inquest.HasFound(code::kNodeLock) ||
                            inquest.HasFound(code::kVolcanoQueue);
  std::rotate(silence, silence + 1, findings.end());
  if (is_explained && findings.size() > 1) findings.pop_back();
}

void ConcludeOfRoom(Inquest& inquest) {
  const Answer& fit = *inquest.why.fit;
  if (!inquest.why.findings.empty()) return;
  if (fit.fits == true) {
    const std::string& name = inquest.waiting.front()->scheduling->scheduler;
    inquest.Find(
        code::kHasRoom,
        fmt::format("There is room for it now, such as on {}. {}", fit.spots.front().node,
                    name.empty() ? "The scheduler tries again within 5 minutes, or else it applies "
                                   "a rule that is not weighed here."
                                 : fmt::format("Its scheduler, {}, may apply a rule that is not "
                                               "weighed here, such as a queue's share.",
                                               Excerpt(name))));
  } else {
    inquest.Find(code::kUnknown, fmt::format("Cannot tell what is in its way. Not evaluated: {}.",
                                             Join(fit.unevaluated, "; ")));
  }
}

void SetStage(Inquest& inquest) {
  Why& why = inquest.why;
  const auto since_first = [&](const std::vector<const Pod*>& pods) {
    for (const Pod* pod : pods) {
      if (pod->meta.created && !(why.since && why.since < pod->meta.created)) {
        why.since = pod->meta.created;
      }
    }
  };
  const Subject& subject = inquest.subject;
  if (why.findings.empty()) {
    const auto has_ended = [](const Workload* one) {
      return !one->progress.empty() && one->progress != progress::kActive;
    };
    why.stage = inquest.running > 0 ? stage::kRunning
                : !subject.pods.empty() || std::ranges::any_of(subject.workloads, has_ended)
                    ? stage::kEnded
                    : stage::kIdle;
  } else if (!inquest.waiting.empty()) {
    why.stage = stage::kPending;
    since_first(subject.IsPod() ? subject.pods : inquest.waiting);
  } else if (why.findings[0].code == code::kAdmission) {
    why.stage = stage::kRefused;
  } else if (!inquest.starting.empty()) {
    why.stage = stage::kStarting;
    since_first(inquest.starting);
  } else {
    why.stage = stage::kQueued;
    if (!subject.pods.empty() || subject.workloads.empty()) return;
    const Workload* own = inquest.cluster.FindOwner(subject.namespace_name, subject.what);
    why.since = (own != nullptr ? own : subject.workloads.front())->meta.created;
  }
}

}  // namespace

Why WhyWaiting(const Subject& subject, const state::Cluster& cluster, const state::Needs& needs,
               Measurer measure) {
  Inquest inquest(subject, cluster, needs);
  Why& why = inquest.why;
  const bool is_held = ExamineQueues(inquest);
  ExamineGates(inquest);
  ExamineScheduler(inquest);
  Question question = QuestionOf(inquest);
  std::int64_t missing = 0;
  for (const Shape& shape : question.shapes) missing += shape.exists ? 0 : shape.count;
  question.weighs_quota = missing > 0;
  if (!question.shapes.empty()) {
    why.fit = Fit(question, cluster, needs, measure);
    why.warnings = std::exchange(why.fit->warnings, {});
    // It is of a placement, and none is shown.
    std::erase_if(why.warnings, [](const Warning& warning) { return warning.code == "tight"; });
    ExamineGang(inquest);
    ExamineLocks(inquest);
    // Pods that were never made did not fail for want of nodes.
    for (const Finding& finding : why.fit->findings) {
      if (finding.code == code::kQuota || finding.code == code::kRuntimeClass) {
        why.findings.push_back(finding);
      }
    }
  } else {
    why.warnings = cluster.provenance().warnings;
    std::erase_if(why.warnings,
                  [](const Warning& warning) { return warning.source == kMetricsSource; });
    view::ConcealWarnings(why.warnings, needs);
  }
  // A StatefulSet makes one pod only once the last has started.
  const bool is_stuck = !inquest.waiting.empty() || !inquest.starting.empty() ||
                        (!inquest.refused.empty() && inquest.running == 0);
  if (!is_held && !subject.IsPod() && (!is_stuck || !subject.failures.empty())) {
    ExamineCreation(inquest, missing);
  }
  if (inquest.waiting.empty()) ExamineKubelets(inquest);
  if (why.fit) AddRoomFindings(inquest);
  if (!inquest.waiting.empty()) {
    RankSilence(inquest);
    ConcludeOfRoom(inquest);
    ExamineKubelets(inquest);
  }
  SetStage(inquest);
  if (!needs.SeesEvents(subject.namespace_name)) {
    why.warnings.push_back(
        {"forbidden", "events", "", "events are unknown: you may not list them"});
  }
  why.as_of = cluster.provenance().as_of;
  return std::move(why);
}

}  // namespace xpuview::fit
