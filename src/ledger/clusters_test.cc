// Several clusters in one database.
#include <numeric>

#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

class Shared : public LedgerTest {
 protected:
  Shared() {
    if (options.path.empty()) options.path = folder_ / "ledger";
  }
  ~Shared() override { Close(); }

  void Become(const std::string& cluster) {
    Close();
    options.cluster = cluster;
  }
  Clusters All() { return Must(ledger().ListClusters()); }
  static std::string NamesOf(const std::vector<JobStatus>& jobs) {
    return Each(jobs, [](const JobStatus& job) { return job.cluster + ':' + job.owner.name; });
  }
  std::vector<JobStatus> AllPages(JobSearch search) {
    std::vector<JobStatus> jobs;
    do {
      const JobPage page = Must(ledger().Search(search));
      jobs.insert(jobs.end(), page.jobs.begin(), page.jobs.end());
      search.after = page.next;
    } while (!search.after.empty());
    return jobs;
  }

 private:
  const ScratchFolder folder_;
};

TEST_F(Shared, PagesInterleaveTheClustersPastAStride) {
  constexpr int kJobs = 140;
  for (const char* cluster : {"west", "east"}) {
    Become(cluster);
    Batch batch{.at = kJobs + 1};
    for (int i = 0; i < kJobs; ++i) {
      batch.pods.push_back(
          Ended(Running(std::to_string(i), i), i + 1, i == 0 ? State::kFailed : State::kCompleted));
    }
    Tell(batch);
  }
  std::vector<std::string> expected;
  for (int i = kJobs - 1; i >= 0; --i) expected.push_back(fmt::format("east:{0}, west:{0}", i));
  for (const std::size_t limit : {33, 1000}) {
    EXPECT_EQ(NamesOf(AllPages({.limit = limit, .clusters = All()})), Join(expected, ", "));
  }
  EXPECT_EQ(NamesOf(AllPages({.states = {State::kFailed}, .limit = 1, .clusters = All()})),
            "east:0, west:0");
  EXPECT_EQ(NamesOf(AllPages({.names = {"7"}, .limit = 1, .clusters = All()})), "east:7, west:7");
  EXPECT_EQ(NamesOf(AllPages({.names = {"7"}})), "east:7");
}

TEST_F(Shared, ARankingLooksAtTheNewestOfAllClusters) {
  Become("west");
  Tell({.at = 99, .pods = {Ended(Running("old", 0), 90), Ended(Running("long", 20), 70)}});
  Become("east");
  Tell({.at = 99, .pods = {Ended(Running("mid", 10), 40), Ended(Running("short", 30), 31)}});
  const auto longest = [](const std::vector<JobStatus>& jobs) {
    std::vector<std::size_t> ranks(jobs.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::sort(ranks.begin(), ranks.end(),
              [&](std::size_t a, std::size_t b) { return jobs[a].execution > jobs[b].execution; });
    return ranks;
  };
  EXPECT_EQ(
      NamesOf(AllPages(
          {.limit = 1, .ranking = JobRanking{.rank = longest, .most_jobs = 3}, .clusters = All()})),
      "west:long, east:mid, east:short");
}

TEST_F(Shared, EachClusterCountsByItsOwnWatch) {
  Become("west");
  Tell({.at = 0, .nodes = {NodeWith(4)}, .pods = {Running("a", 0)}});
  Observe(0, Hours(1));
  Become("east");
  Tell({.at = 0, .nodes = {NodeWith(2)}, .pods = {Running("a", 0, {Unnamed(2)})}});
  Observe(0, Hours(3));

  Clusters clusters = All();
  const Report report = Ask({.keys = {{By::kCluster}, {By::kNode}}, .clusters = clusters});
  ASSERT_EQ(Text(report), "east/n1 6, west/n1 3");
  EXPECT_EQ(report.rows[0].estimated_hours, 0);
  EXPECT_EQ(report.rows[1].estimated_hours, 2);
  EXPECT_EQ(Text(report.rows[1].capacity.value()),
            "12 = 3 held + 3 unheld + 0 unavailable + 6 unobserved");
  EXPECT_EQ(Text(report.capacity), "18 = 9 held + 3 unheld + 0 unavailable + 6 unobserved");
  EXPECT_EQ(report.unobserved_hours, (std::map<std::string, double>{{"east", 0}, {"west", 6}}));
  EXPECT_EQ(Text(Ask({.keys = {{By::kModel}}, .clusters = clusters})), "A100 9");
  EXPECT_EQ(Text(Ask({.keys = {{By::kCluster}}})), "east 6");

  clusters[1].is_away = true;
  EXPECT_EQ(Each(Must(ledger().Find("team/a", "", {}, {}, clusters)), Outcome),
            "IN_PROGRESS, IN_PROGRESS (estimated)");
}

TEST_F(Shared, ASearchBoxFindsPartsOfNamesInTheOwnClusterAlone) {
  const std::vector<std::string> clusters = {"west", "east", "north"};
  for (const std::string& cluster : clusters) {
    Become(cluster);
    Tell(10, Ended(Running(cluster + "-train", 0), 10));
  }
  for (const std::string& cluster : clusters) {
    Become(cluster);
    EXPECT_EQ(
        Each(Must(ledger().LookUp("train", {}, 5)), [](const Mention& job) { return job.name; }),
        cluster + "-train");
  }
}

TEST_F(Shared, TheLimitOfRowsIsForAllTogether) {
  for (const char* cluster : {"west", "east"}) {
    Become(cluster);
    Tell(10, Ended(Running("a", 0), 10));
  }
  EXPECT_EQ(KindOfError(ledger().MakeReport(
                {.keys = {{By::kCluster}}, .until = 10, .most_rows = 1, .clusters = All()})),
            ErrorKind::kUsage);
}

}  // namespace
}  // namespace xpuview::ledger
