// Goes through the jobs of one cluster that may meet a search, the newest first.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

// A job's place in the order: the start of its life, and its ID, which no other cluster's has.
using Position = std::pair<Time, Id>;

class Searcher {
 public:
  // `scope` and `search` must outlive it.
  static std::unique_ptr<Searcher> Start(const Scope& scope, const JobSearch& search,
                                         Position after);
  virtual ~Searcher() = default;

  virtual const Scope& scope() const = 0;
  // As JobPage's.
  virtual std::int64_t unplaced() const = 0;

  // Absent once there are no more.
  virtual std::optional<Position> Peek() = 0;
  // Passes the job that Peek has given, and returns whether the next is known without a query.
  virtual bool Pass() = 0;
  // Absent unless it does meet the search.
  virtual std::optional<JobRow> JobAt(Position at) const = 0;
};

}  // namespace xpuview::ledger
