// Picks one page out of many jobs in an order of the asker's, with only a few in memory.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

class JobRanker {
 public:
  // `search` has a ranking. Both must outlive it. A bad `after` fails the transaction.
  JobRanker(const Scope& scope, const JobSearch& search);

  // The newest must come first. False once it takes no more.
  bool Offer(JobRow job);
  // Sets the page's jobs, `next` and `shortfall`.
  void Finish(JobPage& page);

 private:
  void KeepBest();

  const Scope& scope_;
  const JobRanking& ranking_;
  Scope brief_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t offered_ = 0;
  std::vector<JobStatus> best_;
  std::vector<Id> ids_;  // Of `best_`.
};

}  // namespace xpuview::ledger
