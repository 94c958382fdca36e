#include "ledger/test_ledger.h"

namespace xpuview::ledger {
namespace {

Fault SignOn(const std::string& uuid, Time at, FaultLevel level = FaultLevel::kCritical) {
  return {.node = "n1",
          .card = {"nvidia", uuid},
          .kind = "xid",
          .code = std::string(NameOf(level)),
          .level = level,
          .witnesses = {{.source = "nvml", .first = at, .last = at}}};
}

class FaultLedger : public LedgerTest {
 public:
  void TellSigns(std::vector<Fault> signs) {
    Must(ledger().RecordFaults(
        {std::move(signs), Telling::kEvent, [](const Fault& fault, const auto& /*namespaces*/) {
           return fmt::format("{} {}", fault.card.uuid, fault.jobs->size());
         }}));
  }
  std::string Deadlines(const FaultSearch& search = {}) {
    return Each(Must(ledger().Faults(search)), [&](const Fault& fault) {
      return fault.card.uuid + ' ' + TextOfTime(fault.Deadline(now));
    });
  }
  std::string JobsOfFault(std::size_t place) {
    return Each(Must(ledger().JobsOf(Must(ledger().Faults({})).at(place).id)),
                [](const FaultJob& job) { return job.id + (job.is_certain ? "" : "?"); });
  }
  std::string Audit(const DeletionSearch& search = {}) {
    return Each(Must(ledger().Deletions(search)), [](const DeletionRecord& row) {
      return fmt::format("{} {} {}", row.node, row.item.name, row.item.outcome);
    });
  }
  void TellDeleted(const std::string& node, const std::string& name, const std::string& outcome,
                   Time at) {
    Must(ledger().RecordDeletions(
        node, {"order", "image", "ada", false, {{.name = name, .outcome = outcome, .at = at}}}));
  }

  ScratchFolder folder;
};

TEST_F(FaultLedger, AJobIsLinkedIfItWasOrMayHaveBeenOnTheCardThen) {
  Tell(500, Ended(Running("before", 0, {Named("GPU-a")}), 100));
  Tell(500, Ended(Running("killed", 100, {Named("GPU-a")}), 200));
  Tell(500, Running("beside", 0, {Named("GPU-b")}));
  Tell(500, Running("unplaced", 0));
  Tell(500, Running("after", 300, {Named("GPU-a")}));
  TellSigns({SignOn("GPU-a", 200), SignOn("", 400)});
  EXPECT_EQ(JobsOfFault(0), "uid-killed, uid-unplaced?");
  EXPECT_EQ(JobsOfFault(1), "uid-beside, uid-unplaced, uid-after");
  const auto faults_of = [&](std::string_view id) {
    return Each(Get(id).faults, [](const JobFault& own) {
      return fmt::format("{}{}", own.fault.First(), own.is_certain ? "" : "?");
    });
  };
  EXPECT_EQ(faults_of("uid-before"), "");
  EXPECT_EQ(faults_of("uid-killed"), "200");
  EXPECT_EQ(faults_of("uid-unplaced"), "200?, 400");
  EXPECT_EQ(faults_of("uid-after"), "400");
}

TEST_F(FaultLedger, NewHoldTimesApplyToWhatIsOpen) {
  if (options.path.empty()) options.path = folder / "ledger";
  options.holds = {0, 0, 0, 100, 0};
  now = 1000;
  TellSigns({SignOn("GPU-a", 800), SignOn("GPU-b", 950)});
  Close();
  options.holds = {0, 0, 0, 500, 0};
  EXPECT_EQ(Deadlines(), "GPU-a 900, GPU-b 1450");
  EXPECT_EQ(Deadlines({.since = now}), "GPU-b 1450");
}

TEST_F(FaultLedger, AClearingNamesOneCardOrIsRefused) {
  now = 100;
  TellSigns({SignOn("GPU-a1", 100), SignOn("GPU-a2", 100)});
  EXPECT_EQ(KindOfError(ledger().ClearFaults({.uuids = {"a"}}, "ada")), ErrorKind::kAmbiguous);
  EXPECT_EQ(Must(ledger().ClearFaults({.uuids = {"A1"}}, "ada")).at(0).cleared_by, "ada");
  EXPECT_EQ(Deadlines(), "GPU-a1 100, GPU-a2 86500");
  EXPECT_TRUE(Must(ledger().ClearFaults({.uuids = {"A1"}}, "bob")).empty());
}

TEST_F(FaultLedger, AWebhookGoesOnceToThoseWhoAskedUnlessItIsOldNews) {
  options.subscribers = {{.url = "jobs"},
                         {.url = "all", .of_start = false, .of_faults = FaultLevel::kApplication},
                         {.url = "grave", .of_start = false, .of_faults = FaultLevel::kFatal}};
  Tell(Days(10), Running("p", 0, {Named("GPU-a")}));
  TellSigns({SignOn("GPU-a", now - 5), SignOn("GPU-a", now), SignOn("GPU-old", Days(1)),
             SignOn("GPU-held", Days(5), FaultLevel::kFatal)});
  EXPECT_EQ(Due(),
            "all fault.opened GPU-a 1, all fault.opened GPU-held 0, grave fault.opened GPU-held 0");
}

TEST_F(FaultLedger, AFaultThatGrowsGraverReachesThoseWhoWereNotTold) {
  options.subscribers = {{.url = "all", .of_faults = FaultLevel::kNotice},
                         {.url = "grave", .of_faults = FaultLevel::kCritical}};
  Fault sign = SignOn("GPU-a", 0, FaultLevel::kNotice);
  for (const FaultLevel level : {FaultLevel::kNotice, FaultLevel::kCritical, FaultLevel::kFatal}) {
    sign.level = level;
    sign.witnesses[0].last = ++now;
    TellSigns({sign});
  }
  EXPECT_EQ(Due(), "all fault.opened GPU-a 0, grave fault.opened GPU-a 0");
}

TEST_F(FaultLedger, OnlyAnUnknownOutcomeIsReplaced) {
  TellDeleted("n1", "a", "unknown", 10);
  TellDeleted("n1", "b", "refused", 20);
  TellDeleted("n1", "a", "deleted", 30);
  TellDeleted("n1", "a", "unknown", 40);
  TellDeleted("n1", "b", "deleted", 40);
  TellDeleted("n2", "a", "failed", 25);
  EXPECT_EQ(Audit(), "n1 a deleted, n2 a failed, n1 b refused");
  EXPECT_EQ(Audit({.nodes = {"n1"}, .until = 29}), "n1 b refused");
  EXPECT_EQ(Audit({.since = 25, .limit = 1}), "n1 a deleted");
}

TEST_F(FaultLedger, RetentionSparesWhatStandsOrIsHeld) {
  options.retention = Days(2);
  now = Days(4);
  Fault standing = SignOn("GPU-stands", 0);
  standing.witnesses[0].form = Witness::Form::kState;
  standing.witnesses[0].lasts = true;
  TellSigns({SignOn("GPU-over", 0), SignOn("GPU-held", 0, FaultLevel::kFatal), standing});
  TellDeleted("n1", "old", "deleted", Days(1));
  TellDeleted("n1", "new", "deleted", Days(3));
  PruneAll();
  EXPECT_EQ(Deadlines(), fmt::format("GPU-held {}, GPU-stands {}", Days(7), Days(5)));
  EXPECT_EQ(Audit(), "n1 new deleted");
}

}  // namespace
}  // namespace xpuview::ledger
