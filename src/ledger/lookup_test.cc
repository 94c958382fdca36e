#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

class SearchBox : public LedgerTest {
 protected:
  void SetUp() override {
    PodFact labelled = Of(BatchJob("train"), Ended(Running("worker-0", 1), 2));
    labelled.labels = Label(kJobIdLabel, "Order-17");
    Tell({.at = 9,
          .pods = {labelled, Of(BatchJob("train-big"), Running("train-big-0", 3)),
                   In("other", Running("pretrain", 5))}});
  }
  std::string For(std::string_view text, const Sight& sight = {}, std::size_t most = 10) {
    return Each(Must(ledger().LookUp(text, sight, most)), [&](const Mention& found) {
      EXPECT_EQ(Get(found.id).owner.name, found.name);
      return found.kind + ' ' + found.name;
    });
  }
  std::string Matching(const std::string& text) {
    return Each(Must(ledger().Search({.limit = 2, .match = text})).jobs,
                [](const JobStatus& job) { return job.owner.name; });
  }
};

TEST_F(SearchBox, ExactNamesComeFirstAndThenTheNewest) {
  EXPECT_EQ(For("TRAIN"), "Job train, Pod pretrain, Job train-big");
  EXPECT_EQ(For("trai", {}, 2), "Pod pretrain, Job train-big");
  EXPECT_EQ(For("other/trai"), "Pod pretrain");
  EXPECT_EQ(For("trai", Only("team")), "Job train-big, Job train");
  EXPECT_EQ(For("%") + For("_"), "");
}

TEST_F(SearchBox, AMatchIsOfNamespaceAndName) {
  for (const char* text : {"other", "OTHER/pre", "er/pretrain"}) {
    EXPECT_EQ(Matching(text), "pretrain");
  }
  EXPECT_EQ(Matching("other/train"), "");
}

TEST_F(SearchBox, PodsAreFoundByNameUidAndLabel) {
  for (const char* text : {"worker", "uid-work", "Order-1"}) EXPECT_EQ(For(text), "Pod worker-0");
}

TEST_F(SearchBox, AnOldJobIsFoundByItsStartAndAnOpenOneByAnyPart) {
  Batch many{.at = 20};
  for (int i = 0; i < 20'000; ++i) {
    many.jobs.push_back(BatchJob(fmt::format("sweep-{}", i), State::kInQueue));
    many.jobs.push_back(BatchJob(fmt::format("sweep-{}", i), State::kCancelled));
  }
  Tell(many);
  EXPECT_EQ(For("tra", Only("team")), "Job train-big, Job train");
  EXPECT_EQ(For("rain", Only("team")), "Job train-big");
  EXPECT_EQ(Matching("RAIN"), "pretrain, train-big");
  EXPECT_EQ(Matching("eep"), "sweep-19999, sweep-19998");
}

}  // namespace
}  // namespace xpuview::ledger
