#include "view/job_teller.h"

#include "view/backlog.h"
#include "view/facts.h"

namespace xpuview::view {

using ledger::State;

JobTeller::JobTeller(const ledger::OpenItems& open, WebhookTest admits_webhook)
    : admits_webhook_(std::move(admits_webhook)) {
  for (const ledger::JobFact& job : open.jobs) {
    open_[job.owner.uid] = {job.namespace_name, job.owner, job.state == State::kInQueue};
  }
}

void JobTeller::AdmitWebhook(ledger::JobFact& job) const {
  if (!job.webhook.empty() && !(admits_webhook_ && admits_webhook_(job))) job.webhook.clear();
}

void JobTeller::Track(const ledger::JobFact& job) {
  if (!job.state || ledger::IsFinal(*job.state)) {
    if (job.confirmed) open_.erase(job.owner.uid);
  } else if (!job.owner.uid.empty()) {
    open_[job.owner.uid] = {job.namespace_name, job.owner, job.state == State::kInQueue};
  }
}

void JobTeller::Admit(ledger::JobFact& job) {
  AdmitWebhook(job);
  if (job.state) Track(job);
}

void JobTeller::Tell(ledger::JobFact job, Bulletin& bulletin) {
  AdmitWebhook(job);
  Track(job);
  bulletin.Add(&ledger::Batch::jobs, std::move(job));
}

void JobTeller::TellChange(const Workload& workload, const state::Change& change,
                           Bulletin& bulletin) {
  const auto* before = std::get_if<Workload>(change.before.get());
  const bool has_moved =
      before != nullptr ? before->progress != workload.progress : !workload.progress.empty();
  if (change.deleted ? !open_.contains(workload.meta.uid) : !has_moved) return;
  ledger::JobFact job = FactOfJob(
      workload.meta.namespace_name,
      {workload.api_version, workload.kind, workload.meta.name, workload.meta.uid}, &workload);
  const bool has_ended = job.state && ledger::IsFinal(*job.state);
  if (change.deleted && !has_ended) {
    return TellLost(workload.meta.uid, change.missed ? std::nullopt : std::optional(change.at),
                    bulletin);
  }
  if (has_ended && !bulletin.vigil.IsLate(change)) job.ended = change.at;
  Tell(std::move(job), bulletin);
}

// How one ended that went unseen is for its pods to say.
void JobTeller::TellLost(const std::string& uid, std::optional<Time> seen_going,
                         Bulletin& bulletin) {
  const OpenJob open = open_.extract(uid).mapped();
  ledger::JobFact job{open.namespace_name, open.owner, /*confirmed=*/true};
  if (seen_going || open.is_queued) {
    job.state = State::kCancelled;
    job.ended = seen_going.value_or(bulletin.vigil.sighted().value_or(bulletin.at));
  }
  bulletin.Add(&ledger::Batch::jobs, std::move(job));
}

void JobTeller::TellAllOpen(Bulletin& bulletin) {
  for (const auto& [uid, open] : std::map(open_)) {
    const Workload* workload = bulletin.cluster.FindOwner(open.namespace_name, open.owner);
    if (workload == nullptr) {
      TellLost(uid, /*seen_going=*/std::nullopt, bulletin);
    } else if (auto job = FactOfJob(open.namespace_name, open.owner, workload); job.state) {
      Tell(std::move(job), bulletin);
    }
  }
}

void JobTeller::TellQueued(Bulletin& bulletin) {
  for (ledger::JobFact& job : FactsOfQueued(bulletin.cluster)) {
    const auto open = open_.find(job.owner.uid);
    if (open == open_.end() || !open->second.is_queued) Tell(std::move(job), bulletin);
  }
}

std::vector<ledger::JobFact> JobTeller::UnseenQueued(const Bulletin& bulletin) const {
  const std::optional<Time> recorded_until = bulletin.vigil.RecordedUntil();
  std::vector<ledger::JobFact> jobs = bulletin.departed.QueuedJobs();
  std::erase_if(jobs, [&](const ledger::JobFact& job) {
    if (open_.contains(job.owner.uid)) return true;
    if (bulletin.last != nullptr) {
      return bulletin.last->FindOwner(job.namespace_name, job.owner) != nullptr;
    }
    return job.ended < recorded_until || job.created.value_or(0) + kLeadersLag < recorded_until;
  });
  return jobs;
}

// A job without pods is on record only once it has been in a queue.
void JobTeller::TellWholeWait(ledger::JobFact ended, Bulletin& bulletin) const {
  AdmitWebhook(ended);
  ledger::JobFact waiting = ended;
  waiting.state = State::kInQueue;
  waiting.ended.reset();
  // In one batch, so that nobody sees it wait.
  bulletin.Add(&ledger::Batch::jobs, std::move(waiting), std::move(ended));
}

}  // namespace xpuview::view
