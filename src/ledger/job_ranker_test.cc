#include "ledger/job_ranker.h"

#include <numeric>

#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

class Ranked : public LedgerTest {
 protected:
  // Job N begins at N, and holds a card for N % 10 + 1 seconds.
  void TellJobs(int count) {
    Batch batch{.at = count + 10};
    for (int i = 0; i < count; ++i) {
      batch.pods.push_back(Ended(Running(std::to_string(i), i), i + i % 10 + 1));
      batch.pods.back().labels = Label("odd", i % 2 == 1 ? "yes" : "");
    }
    Tell(batch);
  }
  static JobSearch Longest(std::size_t limit, std::size_t most_jobs) {
    const auto rank = [](const std::vector<JobStatus>& jobs) {
      std::vector<std::size_t> ranks(jobs.size());
      std::iota(ranks.begin(), ranks.end(), 0);
      std::stable_sort(ranks.begin(), ranks.end(), [&](std::size_t a, std::size_t b) {
        return jobs[a].execution > jobs[b].execution;
      });
      return ranks;
    };
    return {.limit = limit, .ranking = JobRanking{rank, false, most_jobs}};
  }
  static std::string NamesOn(const JobPage& page) {
    return Each(page.jobs, [](const JobStatus& job) { return job.owner.name; });
  }
};

TEST_F(Ranked, TiesStayNewestFirstAndPagesHaveWholeStatuses) {
  TellJobs(21);
  JobSearch search = Longest(3, 21);
  const JobPage first = Must(ledger().Search(search));
  EXPECT_EQ(NamesOn(first), "19, 9, 18");
  EXPECT_EQ(first.jobs.at(0).attempts.size(), 1U);
  EXPECT_EQ(first.shortfall, "");
  search.after = first.next;
  search.limit = 18;
  const JobPage rest = Must(ledger().Search(search));
  EXPECT_EQ(NamesOn(rest), "8, 17, 7, 16, 6, 15, 5, 14, 4, 13, 3, 12, 2, 11, 1, 20, 10, 0");
  EXPECT_EQ(rest.next, "");
}

TEST_F(Ranked, TheBestOfEachBatchAreKept) {
  TellJobs(1200);
  const JobPage page = Must(ledger().Search(Longest(122, 1200)));
  ASSERT_EQ(page.jobs.size(), 122U);
  EXPECT_EQ(NamesOn({{page.jobs.begin() + 118, page.jobs.end()}}), "19, 9, 1198, 1188");
}

TEST_F(Ranked, PastItsLimitItSaysThatOlderJobsAreLeftOut) {
  TellJobs(21);
  const JobPage page = Must(ledger().Search(Longest(4, 4)));
  EXPECT_EQ(NamesOn(page), "19, 18, 17, 20");
  EXPECT_EQ(page.next, "");
  EXPECT_EQ(page.shortfall, "only the newest 4 jobs were looked at for this order");
}

TEST_F(Ranked, JobsThatAFilterRefusesCountTowardsThatLimit) {
  TellJobs(21);
  JobSearch search = Longest(4, 4);
  search.labels = [](const StringMap& labels) { return labels.Get("odd") == "yes"; };
  const JobPage page = Must(ledger().Search(search));
  EXPECT_EQ(NamesOn(page), "19, 17");
  EXPECT_NE(page.shortfall, "");
}

TEST_F(Ranked, ItsLastPageSaysThatThereAreMore) {
  TellJobs(21);
  JobSearch search = Longest(2, 21);
  search.ranking->deepest = 3;
  search.after = Must(ledger().Search(search)).next;
  const JobPage last = Must(ledger().Search(search));
  EXPECT_EQ(NamesOn(last), "18");
  EXPECT_EQ(last.next, "");
  EXPECT_EQ(last.shortfall, "the pages of this order end after 3 jobs");
}

}  // namespace
}  // namespace xpuview::ledger
