// Picks one page out of many jobs in an order of the asker's, with only a few in memory.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

class JobRanker {
 public:
  // `search` has a ranking, and must outlive it. A bad `after` fails the transaction.
  JobRanker(sql::Connection& db, const JobSearch& search);

  // To be asked before each job is looked at, the newest first, whether or not it is then taken.
  bool MayLookOn() { return ++looked_at_ <= ranking_.most_jobs; }
  // As much of a job's status as its rank needs.
  JobStatus BriefOf(const Scope& scope, JobRow job) const;
  // `scope` is the job's, and must outlive it too.
  void Take(const Scope& scope, JobRow job);
  // Sets the page's jobs, `next` and `shortfall`.
  void Finish(JobPage& page);

 private:
  void KeepBest();

  sql::Connection& db_;
  const JobRanking& ranking_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t looked_at_ = 0;
  std::size_t taken_ = 0;
  std::vector<JobStatus> best_;
  std::vector<std::pair<const Scope*, Id>> rows_;  // Of `best_`.
};

}  // namespace xpuview::ledger
