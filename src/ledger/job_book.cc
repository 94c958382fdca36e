#include "ledger/job_book.h"

#include "ledger/holdings.h"
#include "ledger/outbox.h"
#include "ledger/status.h"
#include "ledger/tags.h"
#include "ledger/tally.h"

namespace xpuview::ledger {
namespace {

bool HasSameName(const Owner& a, const Owner& b) {
  return a.name == b.name && a.Is(GroupOf(b.api_version), b.kind);
}

// Pods also lose owners, when those are deleted first. That must not move them back down.
bool MayMoveUp(const PodRow& pod, const JobRow& job, const JobFact& fact) {
  if (job.is_confirmed || fact.owner.name.empty() || fact.owner.Is("", "Pod")) return false;
  if (fact.confirmed || job.owner.Is("", "Pod")) return true;
  return !fact.owner.Is("apps", "ReplicaSet") && fact.owner.kind != pod.former_kind;
}

void HearController(Said& said, const JobFact& fact, Time at) {
  if (at < said.at) return;
  const bool was_final = said.state && IsFinal(*said.state);
  if (!fact.state) {
    if (fact.confirmed && said.state && !was_final) said = {.at = at};
  } else if (fact.state == said.state) {
    FillIn(said.reason, fact.reason);
    FillIn(said.ended, fact.ended);
  } else if (!was_final || (fact.confirmed && fact.state != State::kCancelled)) {
    said = {fact.state, fact.reason, fact.ended, at};
  }
}

// What a pod that has ended adds to a tally, which cannot be taken out again.
Tally PartOf(const PodRow& pod) {
  Tally part;
  CountIn(part, pod);
  return part;
}

Tally TallyOfDropped(const JobRow& job) {
  if (job.dropped.pods == 0) return {};
  return {.pods = job.dropped.pods,
          .estimates = job.dropped.estimates,
          .card_seconds = job.dropped.card_seconds,
          .first_created = job.tally.first_created,
          .first_scheduled = job.tally.first_scheduled,
          .first_started = job.tally.first_started};
}

std::optional<Id> IdOfOwner(const Scope& scope, const JobFact& fact) {
  return scope.db.Number(
      "SELECT id FROM jobs WHERE cluster = $1 AND uid = $2 AND namespace = $3 AND uid <> ''",
      scope.cluster, fact.owner.uid, fact.namespace_name);
}

std::string SubjectOf(Id job) { return fmt::format("job/{}", job); }

}  // namespace

JobBook::Entry& JobBook::Open(Id id) {
  const auto [place, is_new] = entries_.try_emplace(id);
  Entry& entry = place->second;
  if (is_new) entry.job = entry.stored = JobById(writing_, id).value_or(JobRow{id});
  return entry;
}

JobBook::Entry* JobBook::Lookup(const JobFact& fact) {
  const Owner& owner = fact.owner;
  if (const auto id = IdOfOwner(writing_, fact)) return &Open(*id);
  sql::Rows rows = writing_.db.Query(
      "SELECT id, api_version, kind FROM jobs WHERE cluster = $1 AND name = $2 AND namespace = $3 "
      "ORDER BY id DESC",
      writing_.cluster, owner.name, fact.namespace_name);
  Id id = 0;
  for (Owner other{.name = owner.name}; rows.Next(id, other.api_version, other.kind);) {
    if (!HasSameName(owner, other)) continue;
    Entry& latest = Open(id);
    if (owner.uid.empty()) return &latest;
    const bool is_older_run = !latest.job.owner.uid.empty() || fact.created > latest.job.life.until;
    return is_older_run ? nullptr : &latest;
  }
  return nullptr;
}

JobBook::Entry& JobBook::Create(const JobFact& fact) {
  const JobRow job{.id = writing_.NewId(),
                   .namespace_name = fact.namespace_name,
                   .owner = fact.owner,
                   .life = {fact.created.value_or(at_), kOpen}};
  Insert(writing_, job);
  return entries_[job.id] = {.job = job, .stored = job, .is_new = true};
}

void JobBook::Apply(Entry& entry, const JobFact& fact) {
  JobRow& job = entry.job;
  if (job.owner.uid.empty() && !fact.owner.uid.empty()) {
    job.owner.uid = entry.stored.owner.uid = fact.owner.uid;
    // At once, so that the rest of the batch finds it.
    writing_.db.Run("UPDATE jobs SET uid = $2 WHERE id = $1", job.id, job.owner.uid);
  }
  const bool is_first_hand = fact.confirmed && !job.is_confirmed;
  const bool may_change =
      is_first_hand || (!IsFinal(job.state) && (fact.confirmed || !job.is_confirmed));
  const auto take = [&](auto& known, const auto& told) {
    if (!told.empty() && (may_change || known.empty())) known = told;
  };
  take(job.schedule, fact.schedule);
  const Tags before{job.queue, job.labels};
  if (is_first_hand || !job.tally.first_scheduled) {
    take(job.queue, fact.queue);
    take(job.labels, fact.labels);
  } else {
    // Hours have been counted under these.
    FillIn(job.queue, fact.queue);
    if (may_change || job.labels.empty()) FillIn(job.labels, fact.labels);
  }
  entry.needs_retag |= job.tally.pods > 0 && before != Tags{job.queue, job.labels};
  take(job.webhook, fact.webhook);
  job.id_label = job.labels.Get(kJobIdLabel);
  if (is_first_hand && fact.created) job.created = fact.created;
  if (!job.is_confirmed && !fact.confirmed) KeepEarlier(job.created, fact.created);
  FillIn(job.created, fact.created);
  job.is_confirmed |= fact.confirmed;
  HearController(job.said, fact, at_);
}

void JobBook::Place(PodRow& pod, const JobFact& fact) {
  Entry* current = pod.job == 0 ? nullptr : &Open(pod.job);
  Entry* named = nullptr;
  if (current != nullptr && HasSameName(current->job.owner, fact.owner)) {
    // The name may have passed to a later job since, so it is not looked up.
    const std::string& uid = current->job.owner.uid;
    if (fact.owner.uid.empty() || fact.owner.uid == uid) return Apply(*current, fact);
    if (uid.empty() && !IdOfOwner(writing_, fact)) return Apply(*current, fact);
  }
  if (current != nullptr && !MayMoveUp(pod, current->job, fact)) return;
  named = Lookup(fact);
  if (named == nullptr) named = &Create(fact);
  Apply(*named, fact);
  if (current != nullptr && current != named) {
    pod.former_kind = current->job.owner.kind;
    current->heir = named->job.id;
    // Receivers have heard of this work already, under its provisional name.
    named->job.has_started |= current->job.has_started;
    if (named->is_new && named->job.tally.pods == 0) named->job.state = current->job.state;
  }
  pod.job = named->job.id;
}

void JobBook::Count(const std::optional<PodRow>& before, const PodRow& after) {
  Entry& entry = Open(after.job);
  if (before && before->job != after.job) {
    Open(before->job).needs_recount = true;
  } else if (before && before->is_open) {
    CountOut(entry.job.tally, *before);
  } else if (before) {
    entry.needs_recount |= PartOf(*before) != PartOf(after);
    return;
  }
  CountIn(entry.job.tally, after);
}

void JobBook::Hear(const JobFact& fact) {
  Entry* entry = Lookup(fact);
  if (entry == nullptr && fact.state == State::kInQueue) entry = &Create(fact);
  if (entry != nullptr) Apply(*entry, fact);
}

void JobBook::Conclude(Entry& entry) {
  JobRow& job = entry.job;
  const Tally& tally = job.tally;
  const Verdict verdict = Judge(tally, job.said);
  const bool starts =
      !job.has_started && (tally.running > 0 || tally.first_started || tally.last_completed);
  // A second outcome corrects the first, which a retry may have overtaken between two looks.
  const bool ends = IsFinal(verdict.state) && verdict.state != job.state;
  job.state = verdict.state;
  job.has_started |= starts;
  job.endings += ends ? 1 : 0;

  std::optional<Time> since = job.created;
  KeepEarlier(since, tally.first_created);
  KeepEarlier(since, tally.first_scheduled);
  job.life.since = since.value_or(job.life.since);
  const bool is_over = verdict.ended && tally.queued + tally.running == 0;
  job.life.until = is_over ? *std::max(verdict.ended, tally.last_ended) : kOpen;
  if (job != entry.stored) Update(writing_, job);

  const auto announce = [&](bool is_end, Time at) {
    Announce(writing_,
             {.subject = SubjectOf(job.id),
              .run = std::to_string(is_end ? job.endings : 0),
              .is_end = is_end,
              .at = at,
              .namespace_name = job.namespace_name,
              .own_url = job.webhook},
             [&] { return StatusOfJob(writing_, job); });
  };
  if (starts) {
    const Time latest = tally.first_scheduled.value_or(verdict.ended.value_or(at_));
    announce(/*is_end=*/false, tally.first_started.value_or(latest));
  }
  if (ends) announce(/*is_end=*/true, verdict.ended.value_or(at_));
}

void JobBook::Close() {
  static const std::string text = SelectPods("WHERE job = $1");
  for (auto& [id, entry] : entries_) {
    if (entry.needs_recount) {
      entry.job.tally = TallyOfDropped(entry.job);
      sql::Rows rows = writing_.db.Query(text, id);
      for (PodRow pod; Next(rows, pod);) CountIn(entry.job.tally, pod);
    }
    if (entry.heir && entry.job.tally.pods == 0) {
      writing_.db.Run("DELETE FROM jobs WHERE id = $1", id);
      RenameSubject(writing_, SubjectOf(id), SubjectOf(*entry.heir));
      continue;
    }
    if (entry.needs_retag) Retag(writing_, entry.job);
    // Losing pods to their true owner is no ending.
    if (entry.heir) entry.job.state = Judge(entry.job.tally, entry.job.said).state;
    Conclude(entry);
  }
}

std::vector<JobFact> JobsAwaitingWord(const Scope& scope) {
  static const std::string text =
      SelectJobs("WHERE cluster = $1 AND state < 2 AND (said_state < 2 OR pods = 0)");
  std::vector<JobFact> facts;
  sql::Rows rows = scope.db.Query(text, scope.cluster);
  for (JobRow job; Next(rows, job);) {
    facts.push_back({job.namespace_name, job.owner, job.is_confirmed, job.schedule, job.queue,
                     job.labels, job.created, job.webhook, job.said.state, job.said.reason});
  }
  return facts;
}

}  // namespace xpuview::ledger
