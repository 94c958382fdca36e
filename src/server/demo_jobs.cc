#include "server/demo_jobs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <span>

#include "base/text.h"
#include "ledger/answers.h"
#include "model/account.h"

namespace xpuview::server {
namespace {

using ledger::State;

// The past is planned in turns of 20 minutes.
constexpr Time kTurnSeconds = 1200;
constexpr int kTurnsOfHour = 3;

// A kind of work that a team does again and again.
struct Habit {
  std::string_view team;
  std::string_view name;
  std::string_view kind;
  std::string_view queue;
  std::string_view project;
  std::string_view nodes;  // Between spaces.
  std::string_view scheme;
  double share = 1;  // Of each pod.
  int pods = 1;
  int fewest_hours = 1;
  int most_hours = 1;
  double busy = 0;
  int weight = 1;
};

constexpr std::string_view kH100s = "h100-1 h100-2 h100-3 h100-4";
constexpr auto kHabits = std::to_array<Habit>({
    {"language", "ablation", "PyTorchJob", "research", "atlas", kH100s, "whole", 8, 1, 8, 60, 0.92,
     40},
    {"language", "instruct", "PyTorchJob", "research", "atlas", kH100s, "whole", 4, 2, 4, 12, 0.84,
     40},
    {"language", "distil", "Job", "production", "babel", "ascend-1", "whole", 4, 1, 8, 40, 0.78,
     10},
    {"language", "benchmark", "Job", "", "atlas", "a100-1", "whole", 1, 1, 2, 9, 0.58, 1},
    {"vision", "detector", "Job", "research", "lidar", kH100s, "whole", 4, 1, 6, 30, 0.74, 12},
    {"vision", "diffusion", "JobSet", "research", "canvas", kH100s, "whole", 2, 2, 5, 14, 0.88, 8},
    {"vision", "scratch", "Pod", "", "canvas", "a10-1", "gpushare", 0.5, 1, 4, 12, 0.07, 1},
    {"vision", "scanner", "Job", "production", "forms", "ascend-2", "whole", 1, 1, 6, 16, 0, 1},
    {"speech", "acoustic", "Job", "research", "echo", "v100-1", "topology", 2, 1, 8, 30, 0.62, 3},
    {"speech", "transcribe", "Job", "production", "echo", "a10-2", "hami", 0.25, 2, 4, 12, 0.33, 1},
    {"search", "rerank", "Job", "production", "finder", "l4-1", "time-slicing", 0.25, 3, 4, 12,
     0.41, 1},
    {"search", "embed", "Job", "production", "finder", "l40s-1", "dra", 1, 1, 6, 20, 0.67, 1},
});

std::string ApiVersionOf(std::string_view kind) {
  if (kind == "PyTorchJob") return "kubeflow.org/v1";
  if (kind == "JobSet") return "jobset.x-k8s.io/v1alpha2";
  return kind == "Job" ? "batch/v1" : "v1";
}

// From `first` up to, but not including, `end`.
struct Turns {
  int first = 0;
  int end = 0;
};

// One card, and how much of it is taken in each turn.
struct Seat {
  std::string node;
  ledger::Hardware card;
  std::vector<double> taken;

  bool HasRoom(Turns turns, double share) const {
    return std::all_of(taken.begin() + turns.first, taken.begin() + turns.end,
                       [&](double part) { return part + share <= 1 + kShareNoise; });
  }
};

void AddTo(std::vector<double>& levels, Turns turns, double amount) {
  for (int turn = turns.first; turn < turns.end; ++turn) levels[turn] += amount;
}

class Planner {
 public:
  Planner(Time since, Time now)
      : turns_(static_cast<int>((now - since) / kTurnSeconds)),
        start_(now - turns_ * kTurnSeconds),
        held_(turns_) {}

  void AddSite(const DemoSite& site) {
    const ledger::NodeFact& node = site.node;
    if (node.stocks.size() != 1) return;
    const ledger::NodeFact::Stock& stock = node.stocks[0];
    for (std::int64_t i = 0; i < stock.total; ++i) {
      Seat& seat = seats_.emplace_back(Seat{
          node.name, {.vendor = stock.vendor, .model = stock.model}, std::vector<double>(turns_)});
      if (i < std::ssize(node.cards)) seat.card = node.cards[i];
      if (node.created > start_) AddTo(seat.taken, {0, TurnOf(*node.created + kTurnSeconds)}, 1);
      if (static_cast<double>(stock.total - i) <= std::ceil(stock.unavailable)) {
        AddTo(seat.taken, {TurnOf(site.troubled_since), turns_}, 1);
      }
    }
  }

  void AddPresent(const ledger::PodFact& pod) {
    if (!pod.scheduled || pod.ended == pod.scheduled) return;
    const Turns turns{TurnOf(*pod.scheduled), turns_};
    for (const ledger::HeldCard& held : pod.cards) {
      AddTo(held_, turns, held.share.value_or(0));
      // A card that is cut into instances has always been, and so is never held whole.
      const bool is_cut = held.scheme == "mig" || held.scheme == "vnpu";
      double left = held.share.value_or(0);
      for (Seat& seat : seats_) {
        if (seat.node != pod.node || left <= 0) continue;
        if (held.card.uuid.empty() ? seat.taken.back() > 0 : held.card.uuid != seat.card.uuid) {
          continue;
        }
        AddTo(seat.taken, is_cut ? Turns{0, turns_} : turns, 1);
        left -= 1;
      }
    }
  }

  std::vector<PastPod> Plan() && {
    constexpr int kTriesOfTurn = 3;
    if (turns_ == 0) return {};
    const double present = held_.back();
    for (int turn = 0; turn < turns_; ++turn) room_.push_back(present * Demand(turn) - held_[turn]);
    for (int turn = 0; turn < turns_; ++turn) {
      for (int tries = 0; tries < kTriesOfTurn; ++tries) TryJob(SomeHabit(), turn);
    }
    std::stable_sort(pods_.begin(), pods_.end(), [](const PastPod& a, const PastPod& b) {
      return a.fact.created < b.fact.created;
    });
    return std::move(pods_);
  }

 private:
  // The standard's distributions differ between libraries.
  int Between(int least, int most) {
    return least + static_cast<int>(dice_() % (most - least + 1));
  }
  std::string SomeUid() {
    const std::array parts = {dice_(), dice_(), dice_()};
    return fmt::format("{:08x}-de30-4000-8000-{:04x}{:08x}", parts[0], parts[1] >> 16, parts[2]);
  }
  const Habit& SomeHabit() {
    int weights = 0;
    for (const Habit& habit : kHabits) weights += habit.weight;
    const auto* habit = kHabits.begin();
    for (int left = Between(1, weights); left > habit->weight; ++habit) left -= habit->weight;
    return *habit;
  }

  int TurnOf(Time time) const {
    return static_cast<int>(std::clamp<Time>((time - start_) / kTurnSeconds, 0, turns_));
  }

  // As a multiple of what is held now. It is always early on a working day in the demo.
  double Demand(int turn) const {
    const double days_ago = static_cast<double>(turns_ - turn) / (24 * kTurnsOfHour);
    const int day_of_week = static_cast<int>(days_ago) % 7;
    const bool is_weekend = day_of_week == 3 || day_of_week == 4;
    const double daylight = (1 - std::cos(2 * std::numbers::pi * days_ago)) / 2;
    const double growth = 1 - days_ago / 250;
    return growth * (1.04 + (is_weekend ? 0.2 : 0.75) * daylight);
  }

  // None unless all fit. Parts of cards are packed, so that some are shared.
  std::vector<Seat*> TakeSeats(const Habit& habit, Turns turns) {
    const double part = std::min(habit.share, 1.0);
    const auto wanted = static_cast<std::size_t>(std::ceil(habit.share));
    const std::vector<std::string_view> nodes = Split(habit.nodes, ' ');
    const auto first = static_cast<std::size_t>(Between(0, 11));
    std::vector<Seat*> all;
    for (std::size_t i = 0; i < nodes.size() * habit.pods && all.size() < wanted * habit.pods;
         ++i) {
      std::vector<Seat*> own;
      for (Seat& seat : seats_) {
        if (own.size() < wanted && seat.node == nodes[(first + i) % nodes.size()] &&
            seat.HasRoom(turns, part)) {
          own.push_back(&seat);
        }
      }
      if (own.size() < wanted) continue;
      for (Seat* seat : own) AddTo(seat->taken, turns, part);
      all.insert(all.end(), own.begin(), own.end());
    }
    if (all.size() == wanted * habit.pods) return all;
    for (Seat* seat : all) AddTo(seat->taken, turns, -part);
    return {};
  }

  void TryJob(const Habit& habit, int turn) {
    const double cards = habit.share * habit.pods;
    const int longest = Between(habit.fewest_hours * kTurnsOfHour, habit.most_hours * kTurnsOfHour);
    Turns turns{turn, turn};
    while (turns.end < std::min(turn + longest, turns_) && room_[turns.end] >= cards) ++turns.end;
    if (turns.end - turn < habit.fewest_hours * kTurnsOfHour) return;
    const std::vector<Seat*> seats = TakeSeats(habit, turns);
    if (seats.empty()) return;
    AddTo(room_, turns, -cards);
    AddJob(habit, seats, start_ + turn * kTurnSeconds + Between(130, 400),
           start_ + turns.end * kTurnSeconds - Between(10, 300));
  }

  ledger::JobFact JobOf(const Habit& habit, Time scheduled) {
    constexpr std::array<std::string_view, 7> kUsers = {"user-a", "user-b", "user-c", "user-d",
                                                        "user-e", "user-f", "user-g"};
    const std::string name = fmt::format("{}-{}", habit.name, 100 + ++jobs_);
    const std::string order = fmt::format("order-{}", 4000 + jobs_);
    std::vector<StringMap::Entry> labels = {
        {"app", habit.name},
        {"project", habit.project},
        {"user", kUsers[(habit.team.size() + Between(0, 2)) % kUsers.size()]}};
    if (habit.queue == "production") labels.emplace_back(ledger::kJobIdLabel, order);
    return {.namespace_name = std::string(habit.team),
            .owner = {ApiVersionOf(habit.kind), std::string(habit.kind), name, SomeUid()},
            .confirmed = true,
            .queue = std::string(habit.queue),
            .labels = StringMap(std::move(labels)),
            .created = scheduled - Between(2, habit.queue.empty() ? 20 : 2400)};
  }

  void AddJob(const Habit& habit, std::span<Seat* const> seats, Time since, Time until) {
    const ledger::JobFact job = JobOf(habit, since);
    const int luck = Between(0, 99);
    const State state = luck < 11   ? State::kFailed
                        : luck < 17 ? State::kCancelled
                        : luck < 19 ? State::kTimedOut
                                    : State::kCompleted;
    const std::string_view reason = luck < 5                    ? "OOMKilled"
                                    : state == State::kFailed   ? "Error"
                                    : state == State::kTimedOut ? "DeadlineExceeded"
                                                                : "";
    const bool is_retried = luck >= 90 && habit.kind == "Job";
    const double busy = std::min(habit.busy * Between(80, 110) / 100, 0.98);
    const double memory = reason == "OOMKilled" ? 0.97 : Between(35, 90) / 100.0;
    const std::size_t each = seats.size() / habit.pods;
    for (int i = 0; i < habit.pods; ++i) {
      ledger::PodFact pod{.labels = job.labels, .job = job, .node = seats[i * each]->node};
      for (const Seat* seat : seats.subspan(i * each, each)) {
        if (!seat->card.uuid.empty() || pod.cards.empty()) {
          pod.cards.push_back({seat->card, std::string(habit.scheme), 0.0});
        }
        *pod.cards.back().share += std::min(habit.share, 1.0);
      }
      const auto attempt = [&](int number, Time from, Time to, State end, std::string_view why) {
        const bool is_bare = habit.kind == "Pod";
        pod.uid = is_bare ? job.owner.uid : SomeUid();
        pod.name = is_bare ? job.owner.name : fmt::format("{}-{}", job.owner.name, number);
        pod.state = end;
        pod.reason = why;
        pod.created = from == since && is_bare ? *job.created : from - 1;
        pod.scheduled = from;
        pod.started = from + Between(8, 110);
        pod.ended = to;
        pods_.push_back({pod, busy, memory});
      };
      if (is_retried && i == 0) {
        const Time failure = since + (until - since) / 3;
        attempt(0, since, failure, State::kFailed, "Evicted");
        attempt(habit.pods, failure + 20, until, state, reason);
      } else {
        attempt(i, since, until, state, reason);
      }
    }
  }

  const int turns_;
  const Time start_;
  std::vector<double> held_;  // By the pods of the present.
  std::vector<double> room_;  // What demand there is beyond all that is held.
  std::vector<Seat> seats_;
  std::mt19937 dice_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same past on every run.
  int jobs_ = 0;
  std::vector<PastPod> pods_;
};

}  // namespace

std::vector<PastPod> MakeUpPods(const std::vector<DemoSite>& sites,
                                const std::vector<ledger::PodFact>& present, Time since, Time now) {
  Planner planner(since, now);
  for (const DemoSite& site : sites) planner.AddSite(site);
  for (const ledger::PodFact& pod : present) planner.AddPresent(pod);
  return std::move(planner).Plan();
}

}  // namespace xpuview::server
