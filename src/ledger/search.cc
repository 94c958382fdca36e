#include "ledger/search.h"

#include <limits>

#include "base/text.h"
#include "ledger/clusters.h"
#include "ledger/job_ranker.h"
#include "ledger/rehearsal.h"
#include "ledger/searcher.h"
#include "ledger/status.h"

namespace xpuview::ledger {
namespace {

using Searchers = std::vector<std::unique_ptr<Searcher>>;  // One for each cluster.

std::optional<Position> ParsePosition(std::string_view text) {
  if (text.empty()) return Position{kOpen, std::numeric_limits<Id>::max()};
  const std::vector<std::string_view> parts = Split(text, '.');
  if (parts.size() != 2 || !ParseInt(parts[0]) || !ParseInt(parts[1])) return std::nullopt;
  return Position{*ParseInt(parts[0]), *ParseInt(parts[1])};
}

// Null once all have ended.
Searcher* WithNewest(Searchers& searchers) {
  Searcher* newest = nullptr;
  for (const std::unique_ptr<Searcher>& next : searchers) {
    if (next->Peek() > (newest != nullptr ? newest->Peek() : std::nullopt)) newest = next.get();
  }
  return newest;
}

struct Candidate {
  const Searcher* searcher;
  Position at;
};

// Hands `take` each job that may meet the search, the newest first, until it returns false.
// `rehearse` reads of a job that does what `take` will.
void ForEachCandidate(sql::Connection& db, Searchers& searchers,
                      FunctionRef<void(const Scope&, JobRow)> rehearse,
                      FunctionRef<bool(const Candidate&)> take) {
  const auto rehearse_one = [&](const Candidate& next) {
    std::optional<JobRow> job = next.searcher->JobAt(next.at);
    if (job) rehearse(next.searcher->scope(), std::move(*job));
  };
  std::vector<Candidate> known;
  do {
    known.clear();
    while (Searcher* searcher = WithNewest(searchers)) {
      known.push_back({searcher, searcher->Peek().value_or(Position{})});
      if (!searcher->Pass()) break;
    }
  } while (!known.empty() && ForEachRehearsed(db, known, rehearse_one, take));
}

void FillPage(sql::Connection& db, Searchers& searchers, std::size_t limit, JobPage& page) {
  Position last;
  ForEachCandidate(
      db, searchers, [](const Scope& scope, JobRow job) { StatusOfJob(scope, std::move(job)); },
      [&](const Candidate& next) {
        std::optional<JobRow> job = next.searcher->JobAt(next.at);
        if (!job) return true;
        if (page.jobs.size() >= std::max<std::size_t>(limit, 1)) {
          page.next = fmt::format("{}.{}", last.first, last.second);
          return false;
        }
        last = next.at;
        page.jobs.push_back(StatusOfJob(next.searcher->scope(), std::move(*job)));
        return true;
      });
}

void FillRankedPage(sql::Connection& db, Searchers& searchers, JobRanker ranker, JobPage& page) {
  ForEachCandidate(
      db, searchers, [&](const Scope& scope, JobRow job) { ranker.BriefOf(scope, std::move(job)); },
      [&](const Candidate& next) {
        if (!ranker.MayLookOn()) return false;
        std::optional<JobRow> job = next.searcher->JobAt(next.at);
        if (job) ranker.Take(next.searcher->scope(), std::move(*job));
        return true;
      });
  ranker.Finish(page);
}

}  // namespace

JobPage SearchJobs(const Scope& scope, const JobSearch& search) {
  // Each page of a ranking looks at all the jobs.
  const std::optional<Position> after = ParsePosition(search.ranking ? "" : search.after);
  if (!after) {
    scope.db.Abort(
        FailAs(ErrorKind::kUsage, "{} is not the `next` of a page of jobs", Excerpt(search.after))
            .value());
    return {};
  }
  JobPage page;
  const std::vector<Scope> scopes = ScopesOf(scope, search.clusters);
  Searchers searchers;
  for (const Scope& each : scopes) {
    page.unplaced += searchers.emplace_back(Searcher::Start(each, search, *after))->unplaced();
  }
  if (search.ranking) {
    FillRankedPage(scope.db, searchers, JobRanker(scope.db, search), page);
  } else {
    FillPage(scope.db, searchers, search.limit, page);
  }
  return page;
}

}  // namespace xpuview::ledger
