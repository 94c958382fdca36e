#pragma once

#include <map>

#include "ledger/rows.h"

namespace xpuview::ledger {

// The jobs that one batch touches. Their states are judged once, when all of it has been heard,
// so a pod and the retry that comes with it do not end their job in between.
class JobBook {
 public:
  JobBook(Writing& writing, Time at) : writing_(writing), at_(at) {}

  // Sets the job of a pod, which is new if it has none, and takes in what is said of that job.
  void Place(PodRow& pod, const JobFact& fact);
  // As it stands so far. The pod must have been placed.
  const JobRow& JobOf(const PodRow& pod) { return Open(pod.job).job; }
  // To be called for each pod that is new or has changed.
  void Count(const std::optional<PodRow>& before, const PodRow& after);
  void Hear(const JobFact& fact);

  // Writes the jobs, and their webhooks.
  void Close();

 private:
  struct Entry {
    JobRow job;
    JobRow stored;
    bool needs_recount = false;
    bool needs_retag = false;
    bool is_new = false;
    std::optional<Id> heir;  // The job that its pods have moved to.
  };

  Entry& Open(Id id);
  Entry* Lookup(const JobFact& fact);
  Entry& Create(const JobFact& fact);
  void Apply(Entry& entry, const JobFact& fact);
  void Conclude(Entry& entry);

  Writing& writing_;
  Time at_;
  std::map<Id, Entry> entries_;
};

// Those that only their controllers can end.
std::vector<JobFact> JobsAwaitingWord(const Scope& scope);

}  // namespace xpuview::ledger
