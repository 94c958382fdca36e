// What the ledger has after an outage, with a clock that the tests set.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "ledger/test_ledger.h"
#include "view/backlog.h"
#include "view/chronicler.h"

namespace xpuview::view {
namespace {

using ledger::Must;

// A cluster, a leader that records it while it can, and a follower's backlog.
class Replicas : public ledger::TestLedger {
 public:
  Replicas() { now = ledger::Days(1); }

  Meta Made(const std::string& name, const std::string& namespace_name = "") {
    return {.name = name,
            .namespace_name = namespace_name,
            .uid = fmt::format("uid-{}", ++objects_),
            .created = now};
  }
  void Put(const Record& record) {
    const auto shared = std::make_shared<const Record>(record);
    changes_.push_back({.record = shared,
                        .before = std::exchange(records_[state::RecordKey(record)], shared),
                        .at = now});
  }
  void Delete(const Record& record) {
    const state::SharedRecord last = records_.extract(state::RecordKey(record)).mapped();
    changes_.push_back({.record = last, .deleted = true, .before = last, .at = now});
  }
  void BreakWatch() { ++breaks_; }

  // Whoever is there hears of the changes so far.
  void Look() {
    const Chronicler::News news = TakeNews();
    if (!leader_) return;
    Must(leader_->Tell(news, 0, [&](const ledger::Batch& batch) { return Write(batch); }));
    if (const auto told = leader_->told_until()) backlog_.Confirm(*told);
  }
  void Wait(Time seconds) {
    Look();
    now += seconds;
  }
  void LoseLeader() { leader_.reset(); }
  // One that is cut off records all but the time that it has observed.
  void TakeOver(bool is_cut_off = false) {
    Chronicler::News news = TakeNews();
    const ledger::OpenItems open = Must(ledger().StillOpen());
    leader_ = std::make_unique<Chronicler>(open);
    backlog_.ReplayIn(news, open.observed_until);
    leader_->AssumeWatched(backlog_.whole_since().value_or(now), news);
    Must(leader_->Tell(news, 0, [&](ledger::Batch batch) {
      if (is_cut_off) batch.observed.reset();
      return Write(batch);
    }));
    if (is_cut_off) LoseLeader();
  }

 private:
  Status Write(const ledger::Batch& batch) { return ledger().Record(batch); }

  Chronicler::News TakeNews() {
    std::vector<state::SharedRecord> records;
    records.reserve(records_.size());
    for (const auto& entry : records_) records.push_back(entry.second);
    Provenance provenance{.as_of = now};
    provenance.coverage.fill(Coverage::kAll);
    Chronicler::News news{{state::Cluster(std::move(records), provenance).WithAccounts(nullptr),
                           std::exchange(changes_, {}), /*is_current=*/true, breaks_},
                          now};
    backlog_.Note(news);
    return news;
  }

  std::map<std::string, state::SharedRecord> records_;
  std::vector<state::Change> changes_;
  std::int64_t breaks_ = 0;
  int objects_ = 0;
  Backlog backlog_{10'000};
  std::unique_ptr<Chronicler> leader_ = std::make_unique<Chronicler>(ledger::OpenItems{});
};

std::int64_t SecondsOf(double hours) { return std::lround(hours * 3600); }

Resources OneGpu() {
  Resources resources;
  resources.Set("nvidia.com/gpu", Quantity(1));
  return resources;
}

constexpr const char* kDriver = "gpu.nvidia.com";
constexpr Time kTick = 30;
constexpr std::size_t kTicks = 7;
// The outage is between the looks at these two.
constexpr std::size_t kLastRecorded = 2;
constexpr std::size_t kBack = 5;

// A life has a letter for each tick: 0 while the object is absent, and a new one for each namesake.
// Nothing changes at the second tick, nor at the last.
std::vector<std::string> AllLives() {
  std::vector<std::string> lives = {"00", "aa"};
  for (char fresh = 'b'; lives[0].size() + 1 < kTicks; ++fresh) {
    for (const std::string& life : std::exchange(lives, {})) {
      for (const char next : std::set{'0', life.back(), fresh}) lives.push_back(life + next);
    }
  }
  for (std::string& life : lives) life += life.back();
  return lives;
}

Time SecondsIn(std::string_view life) {
  return kTick * (std::ssize(life) - std::ranges::count(life, '0'));
}

struct Outage {
  enum class Recovery : std::uint8_t { kSameLeader, kHeir, kHeirTwice };
  Recovery recovery{};
  std::size_t break_at = 0;  // The tick at which the watch breaks, if not 0.

  // `begin` and `end` are given each life whose object does so now.
  template <typename Begin, typename End>
  void Play(Replicas& replicas, const std::vector<std::string>& lives, Begin begin, End end) const {
    const bool has_heir = recovery != Recovery::kSameLeader;
    for (std::size_t tick = 0; tick < kTicks; ++tick, replicas.now += kTick) {
      if (tick > 0 && tick == break_at) replicas.BreakWatch();
      for (const std::string& life : lives) {
        const char before = tick > 0 ? life[tick - 1] : '0';
        if (before != life[tick] && before != '0') end(life);
        if (before != life[tick] && life[tick] != '0') begin(life);
      }
      if (has_heir && tick == kBack) replicas.TakeOver(recovery == Recovery::kHeirTwice);
      if (recovery == Recovery::kHeirTwice && tick == kBack + 1) replicas.TakeOver();
      if (has_heir || tick <= kLastRecorded || tick >= kBack) replicas.Look();
      if (has_heir && tick == kLastRecorded) replicas.LoseLeader();
    }
    replicas.Look();
  }

  // Those with more seconds on record than they had, or fewer than were watched.
  std::string Wrong(const std::vector<std::string>& lives,
                    std::map<std::string, Time> found) const {
    const std::size_t resumed = break_at == 0                       ? kLastRecorded
                                : recovery == Recovery::kSameLeader ? kBack
                                                                    : break_at;
    std::vector<std::string> wrong;
    for (const std::string& life : lives) {
      const Time watched = SecondsIn(life.substr(0, kLastRecorded) + life.substr(resumed));
      if (found[life] < watched || found[life] > SecondsIn(life)) {
        wrong.push_back(fmt::format("{} has {} s", life, found[life]));
      }
    }
    return Join(wrong, ", ");
  }
};

void PrintTo(const Outage& outage, std::ostream* out) {
  *out << "recovery " << static_cast<int>(outage.recovery) << ", break at " << outage.break_at;
}

std::vector<Outage> AllOutages() {
  using enum Outage::Recovery;
  std::vector<Outage> outages;
  for (const Outage::Recovery recovery : {kSameLeader, kHeir, kHeirTwice}) {
    for (const std::size_t at : {0, 3, 4}) outages.push_back({recovery, at});
  }
  return outages;
}

class EveryLife : public testing::TestWithParam<Outage> {
 protected:
  Node PutNode(const std::string& name, const Resources& resources) {
    Node node{.meta = replicas_.Made(name), .ready = true, .capacity = resources};
    node.allocatable = resources;
    replicas_.Put(node);
    return node;
  }

  void PutDraNode(const std::string& name) {
    PutNode(name, {});
    replicas_.Put(ResourceSlice{.meta = replicas_.Made(name),
                                .driver = kDriver,
                                .node_name = name,
                                .pool = name,
                                .slice_count = 1,
                                .devices = {{"gpu-0", "", ledger::Label("type", "gpu")}}});
  }

  // Of the card of the node of that name.
  ResourceClaim PutClaim(const std::string& name) {
    ResourceClaim claim{.meta = replicas_.Made(name, "team"),
                        .allocations = {{kDriver, name, "gpu-0"}},
                        .node_name = name};
    replicas_.Put(claim);
    return claim;
  }

  Pod StartPod(const std::string& name) {
    Pod pod{.meta = replicas_.Made(name, "team"), .node_name = name, .phase = "Running"};
    pod.scheduled = pod.started = replicas_.now;
    return pod;
  }

  // By turns it succeeds, fails without a time of its end, and is deleted while it runs.
  void EndPod(Pod pod) {
    const int way = ++ends_ % 3;
    pod.phase = way == 0 ? "Succeeded" : way == 1 ? "Failed" : "Running";
    (way == 0 ? pod.ended : way == 1 ? pod.faltered : pod.deleted) = replicas_.now;
    replicas_.Put(pod);
    replicas_.Delete(pod);
  }

  // By node, of jobs of that kind, or of all.
  std::map<std::string, Time> SecondsHeld(std::string_view kind = "") {
    std::map<std::string, Time> held;
    for (const auto& row :
         replicas_.Ask({.keys = {{ledger::By::kNode}, {ledger::By::kJob}}}).rows) {
      if (kind.empty() || row.job.kind == kind) held[row.values[0]] += SecondsOf(row.card_hours);
    }
    return held;
  }

  const std::vector<std::string> lives_ = AllLives();
  Replicas replicas_;
  int ends_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Replay, EveryLife, testing::ValuesIn(AllOutages()));

TEST_P(EveryLife, OfANodeIsCapacity) {
  std::map<std::string, Node> nodes;
  GetParam().Play(
      replicas_, lives_, [&](const std::string& life) { nodes[life] = PutNode(life, OneGpu()); },
      [&](const std::string& life) { replicas_.Delete(nodes[life]); });
  std::map<std::string, Time> found;
  for (const auto& row : replicas_.Ask({.keys = {{ledger::By::kNode}}}).rows) {
    found[row.values[0]] = SecondsOf(row.capacity.value_or(ledger::Capacity{}).capacity);
  }
  EXPECT_EQ(GetParam().Wrong(lives_, found), "");
}

TEST_P(EveryLife, OfAPodHoldsItsCard) {
  for (const std::string& life : lives_) PutNode(life, OneGpu());
  std::map<std::string, Pod> pods;
  const auto begin = [&](const std::string& life) {
    Pod& pod = pods[life] = StartPod(life);
    pod.requests = pod.limits = OneGpu();
    pod.containers = {{.name = "main", .extended = OneGpu()}};
    replicas_.Put(pod);
  };
  GetParam().Play(replicas_, lives_, begin, [&](const std::string& life) { EndPod(pods[life]); });
  EXPECT_EQ(GetParam().Wrong(lives_, SecondsHeld()), "");
}

TEST_P(EveryLife, OfAPodOnALoneClaimIsNotAlsoTheClaims) {
  std::map<std::string, ResourceClaim> claims;
  const Time first = replicas_.now;
  for (const std::string& life : lives_) {
    PutDraNode(life);
    claims[life] = PutClaim(life);
  }
  replicas_.Wait(100);
  replicas_.Wait(100);
  std::map<std::string, Pod> pods;
  const auto begin = [&](const std::string& life) {
    Pod& pod = pods[life] = StartPod(life);
    pod.claims = {{life}};
    claims[life].reserved_for = {{life, pod.meta.uid}};
    replicas_.Put(claims[life]);
    replicas_.Put(pod);
  };
  const auto end = [&](const std::string& life) {
    EndPod(pods[life]);
    claims[life].reserved_for.clear();
    replicas_.Put(claims[life]);
  };
  GetParam().Play(replicas_, lives_, begin, end);
  EXPECT_EQ(GetParam().Wrong(lives_, SecondsHeld("Pod")), "");
  std::vector<std::string> wrong;
  for (const auto& [life, seconds] : SecondsHeld()) {
    if (seconds < 200 || seconds > replicas_.now - first) {
      wrong.push_back(fmt::format("{} has {} s", life, seconds));
    }
  }
  EXPECT_EQ(Join(wrong, ", "), "");
}

TEST_P(EveryLife, OfALoneClaimEndsInTime) {
  for (const std::string& life : lives_) PutDraNode(life);
  std::map<std::string, ResourceClaim> claims;
  const auto end = [&](const std::string& life) {
    claims[life].allocations.clear();
    if (++ends_ % 2 == 0) replicas_.Put(claims[life]);
    replicas_.Delete(claims[life]);
  };
  GetParam().Play(
      replicas_, lives_, [&](const std::string& life) { claims[life] = PutClaim(life); }, end);
  std::map<std::string, Time> held = SecondsHeld();
  for (const std::string& life : lives_) {
    EXPECT_LE(held[life], SecondsIn(life)) << life;
    EXPECT_GE(held[life], life.starts_with("aaa") ? 2 * kTick : 0) << life;
  }
}

TEST(Replay, AQueuedJobThatTheLastLeaderHadNotHeardOfIsCancelled) {
  Replicas replicas;
  replicas.Wait(100);
  replicas.Look();
  replicas.LoseLeader();
  Workload job{.meta = replicas.Made("held", "team"), .api_version = "batch/v1", .kind = "Job"};
  job.meta.created = replicas.now - 20;
  job.queued = {{.count = 1, .requests = OneGpu()}};
  replicas.Put(job);
  replicas.Wait(5);
  replicas.Delete(job);
  replicas.Wait(5);
  replicas.TakeOver();
  EXPECT_EQ(ledger::Outcome(replicas.Get(job.meta.uid)), "CANCELLED");
}

}  // namespace
}  // namespace xpuview::view
