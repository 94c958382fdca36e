#include "ledger/job_ranker.h"

#include "base/text.h"
#include "ledger/rehearsal.h"
#include "ledger/status.h"

namespace xpuview::ledger {
namespace {

constexpr std::string_view kTokenStart = "sorted.";

std::optional<std::size_t> RankAt(std::string_view token, std::size_t deepest) {
  if (token.empty()) return 0;
  const std::int64_t rank = ConsumePrefix(token, kTokenStart) ? ParseInt(token).value_or(-1) : -1;
  if (rank < 0 || rank >= static_cast<std::int64_t>(deepest)) return std::nullopt;
  return rank;
}

}  // namespace

JobRanker::JobRanker(sql::Connection& db, const JobSearch& search)
    : db_(db), ranking_(*search.ranking) {
  const std::optional<std::size_t> first = RankAt(search.after, ranking_.deepest);
  if (!first) {
    db.Abort(FailAs(ErrorKind::kUsage, "{} is not the `next` of a page of sorted jobs",
                    Excerpt(search.after))
                 .value());
  }
  first_ = first.value_or(0);
  end_ = std::min(first_ + std::max<std::size_t>(search.limit, 1), ranking_.deepest);
}

JobStatus JobRanker::BriefOf(const Scope& scope, JobRow job) const {
  Scope brief = scope;
  brief.omissions = {.attempts = !ranking_.reads_attempts, .usage = true, .faults = true};
  return ranking_.reads_attempts ? StatusOfJob(brief, std::move(job))
                                 : FiguresOfJob(brief, std::move(job));
}

void JobRanker::Take(const Scope& scope, JobRow job) {
  constexpr std::size_t kBatch = 500;
  ++taken_;
  rows_.emplace_back(&scope, job.id);
  best_.push_back(BriefOf(scope, std::move(job)));
  if (best_.size() >= end_ + std::max(end_ / 2, kBatch)) KeepBest();
}

void JobRanker::KeepBest() {
  std::vector<std::size_t> ranks = ranking_.rank(best_);
  ranks.resize(std::min(ranks.size(), end_));
  std::vector<JobStatus> best;
  std::vector<std::pair<const Scope*, Id>> rows;
  for (const std::size_t at : ranks) {
    best.push_back(std::move(best_[at]));
    rows.push_back(rows_[at]);
  }
  best_ = std::move(best);
  rows_ = std::move(rows);
}

void JobRanker::Finish(JobPage& page) {
  KeepBest();
  const auto status_of = [](const std::pair<const Scope*, Id>& row) {
    std::optional<JobRow> job = JobById(*row.first, row.second);
    return job ? std::optional(StatusOfJob(*row.first, std::move(*job))) : std::nullopt;
  };
  ReadEach(db_, std::span(rows_).subspan(std::min(first_, rows_.size())), status_of,
           [&](const auto& /*row*/, std::optional<JobStatus> status) {
             if (status) page.jobs.push_back(std::move(*status));
           });
  const bool has_more = taken_ > end_;
  if (has_more && end_ < ranking_.deepest) page.next = fmt::format("{}{}", kTokenStart, end_);
  if (looked_at_ > ranking_.most_jobs) {
    page.shortfall =
        fmt::format("only the newest {} jobs were looked at for this order", ranking_.most_jobs);
  } else if (has_more && page.next.empty()) {
    page.shortfall = fmt::format("the pages of this order end after {} jobs", ranking_.deepest);
  }
}

}  // namespace xpuview::ledger
