#include "fit/blockers.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text.h"

namespace xpuview::fit {
namespace {

// What to end on one site for one more pod at least.
struct Plan {
  std::vector<const Pod*> victims;  // One of each brood.
  std::size_t identity = 0;         // Alike for plans with the same broods.
  Cost cost;
  std::int64_t gain = 0;
};

class Planner {
 public:
  Planner(Board& board, const RunningJobs& jobs) : board_(board), jobs_(jobs) {}

  // As the scheduler's preemption does: all are taken away, and the dearest are put back first.
  // Among those in use, both few large jobs and many small ones may be the better choice.
  Plan PlanOn(std::size_t site, std::size_t shape, std::int64_t wanted) {
    const Terms& terms = board_.ground().sites[site].terms[shape];
    if (terms.bars != 0 || terms.room_if_empty == 0) return {};
    FindSuspects(site, shape);
    Plan best;
    for (const double sign : {1.0, -1.0}) {
      std::ranges::sort(suspects_, {}, [&](const Suspect& one) {
        return std::tuple(-one.cost.in_use, -one.cost.jobs, sign * one.cost.cards, -one.cost.age,
                          one.first);
      });
      Plan plan = Reprieve(site, shape);
      if (plan.gain == 0) break;
      const auto per_pod = [&](const Plan& one) {
        return one.cost.Per(static_cast<double>(std::min(one.gain, wanted)));
      };
      const bool has_choice = plan.victims.size() < suspects_.size() &&
                              std::ranges::any_of(suspects_, [&](const Suspect& one) {
                                return one.cost.cards != suspects_.front().cost.cards;
                              });
      if (best.gain == 0 || per_pod(plan) < per_pod(best)) best = std::move(plan);
      if (!has_choice) break;
    }
    return best;
  }

  std::unordered_set<const Pod*> ended;

 private:
  // A brood's pods are next to each other in `pods_`.
  struct Suspect {
    Brood brood = 0;
    Cost cost;
    std::size_t first = 0;
    std::size_t end = 0;
  };

  void FindSuspects(std::size_t site, std::size_t shape) {
    pods_.clear();
    suspects_.clear();
    for (const Pod* pod : board_.ground().sites[site].index->pods) {
      if (!board_.IsInTheWay(site, *pod, shape) || !jobs_.MayEnd(*pod) || ended.contains(pod)) {
        continue;
      }
      const Brood brood = BroodOf(*pod);
      auto suspect = std::ranges::find(suspects_, brood, &Suspect::brood);
      if (suspect == suspects_.end()) {
        suspect = suspects_.insert(suspect,
                                   {brood, jobs_.CostOf(*pod, brood), pods_.size(), pods_.size()});
      }
      pods_.insert(pods_.begin() + static_cast<std::ptrdiff_t>(suspect->end++), pod);
      for (++suspect; suspect != suspects_.end(); ++suspect) {
        ++suspect->first;
        ++suspect->end;
      }
    }
  }

  void Put(std::size_t site, const Suspect& suspect, int sign) {
    for (std::size_t i = suspect.first; i < suspect.end; ++i) board_.Add(site, *pods_[i], sign);
  }

  Plan Reprieve(std::size_t site, std::size_t shape) {
    for (const Suspect& suspect : suspects_) Put(site, suspect, -1);
    const bool can_help = board_.HasRoom(site, shape);
    away_.clear();
    for (const Suspect& suspect : suspects_) {
      Put(site, suspect, 1);
      if (!can_help || board_.HasRoom(site, shape)) continue;
      Put(site, suspect, -1);
      away_.push_back(&suspect);
    }
    Plan plan{.gain = away_.empty() ? 0 : board_.RoomFor(site, shape)};
    plan.victims.reserve(away_.size());
    for (const Suspect* suspect : away_) {
      Put(site, *suspect, 1);
      plan.victims.push_back(pods_[suspect->first]);
      plan.identity += suspect->brood;
      plan.cost += suspect->cost;
    }
    return plan;
  }

  Board& board_;
  const RunningJobs& jobs_;
  std::vector<const Pod*> pods_;
  std::vector<Suspect> suspects_;
  std::vector<const Suspect*> away_;
};

// Null if none helps. Ending a job that spans nodes carries out the same plan on each.
const Plan* Cheapest(const std::vector<Plan>& plans, std::int64_t wanted) {
  std::unordered_map<std::size_t, std::int64_t> gains;
  gains.reserve(plans.size());
  for (const Plan& plan : plans) {
    if (plan.gain > 0) gains[plan.identity] += plan.gain;
  }
  const Plan* best = nullptr;
  Cost least;
  for (const Plan& plan : plans) {
    if (plan.gain == 0) continue;
    const Cost cost = plan.cost.Per(static_cast<double>(std::min(wanted, gains[plan.identity])));
    if (best != nullptr && cost >= least) continue;
    best = &plan;
    least = cost;
  }
  return best;
}

struct Victim {
  RunningJob job;
  Cost cost;
};

class Chooser {
 public:
  Chooser(Board board, const RunningJobs& jobs)
      : board_(std::move(board)), jobs_(jobs), planner_(board_, jobs) {}

  // Ends jobs until so many are placed. False if that cannot be done within the limit.
  bool MakeRoom(std::size_t shape, std::int64_t wanted) {
    std::vector<std::size_t> sites(board_.size());
    std::iota(sites.begin(), sites.end(), 0);
    std::vector<Plan> plans(board_.size());
    while (true) {
      for (const std::size_t site : sites) {
        const std::int64_t pods = std::min(wanted, board_.RoomFor(site, shape));
        if (pods > 0) board_.Place(site, shape, pods);
        wanted -= pods;
      }
      if (wanted == 0) return true;
      for (const std::size_t site : sites) plans[site] = planner_.PlanOn(site, shape, wanted);
      const Plan* plan = Cheapest(plans, wanted);
      if (plan == nullptr || victims.size() >= 2 * kMostBlockers) return false;
      // With anti-affinity over several nodes, each placing may spoil the plans of others.
      std::vector<std::size_t> touched = End(*plan);
      if (!board_.repulsion().Reaches()) sites = std::move(touched);
    }
  }

  std::vector<Victim> victims;

 private:
  // Returns the sites that have changed.
  std::vector<std::size_t> End(const Plan& plan) {
    std::vector<std::size_t> sites;
    for (const Pod* chosen : plan.victims) {
      if (planner_.ended.contains(chosen)) continue;
      const Victim& victim = victims.emplace_back(
          Victim{jobs_.JobOf(*chosen), jobs_.CostOf(*chosen, BroodOf(*chosen))});
      for (const auto& [site, pod] : victim.job.pods) {
        if (planner_.ended.insert(pod).second) board_.Add(site, *pod, -1);
        sites.push_back(site);
      }
    }
    std::ranges::sort(sites);
    sites.erase(std::unique(sites.begin(), sites.end()), sites.end());
    return sites;
  }

  Board board_;
  const RunningJobs& jobs_;
  Planner planner_;
};

// Choosing node by node misses a pod that repels from another node, and may put one sort of pod
// where only another can go. This finds places with every job ended, and takes all that may bear on
// them. It is empty if that is not enough, or they are too many to sift.
std::vector<Victim> ClearPlaces(const Board& board, const Counts& wanted, const RunningJobs& jobs) {
  const std::vector<Site>& sites = board.ground().sites;
  const std::int64_t all = Total(wanted);
  Board cleared = board;
  std::vector<const Pod*> suspects;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    for (const Pod* pod : sites[site].index->pods) {
      if (!jobs.MayEnd(*pod)) continue;
      cleared.Add(site, *pod, -1);
      if (board.repulsion().RepelsFromAfar(*pod)) suspects.push_back(pod);
    }
  }
  const Packing packing = PackQuickly(cleared, wanted, SitesWithRoom(cleared));
  if (packing.placed < all) return {};
  for (const Packing::Move& move : packing.moves) {
    std::ranges::copy_if(sites[move.site].index->pods, std::back_inserter(suspects),
                         [&](const Pod* pod) { return jobs.MayEnd(*pod); });
  }
  cleared = board;
  std::vector<Victim> victims;
  std::unordered_set<const Pod*> ended;
  for (const Pod* suspect : suspects) {
    if (ended.contains(suspect)) continue;
    if (victims.size() == 4 * kMostBlockers) return {};
    victims.push_back({jobs.JobOf(*suspect), jobs.CostOf(*suspect, BroodOf(*suspect))});
    for (const auto& [site, pod] : victims.back().job.pods) {
      if (ended.insert(pod).second) cleared.Add(site, *pod, -1);
    }
  }
  if (PackQuickly(cleared, wanted, SitesWithRoom(cleared)).placed < all) return {};
  return victims;
}

// A job that was chosen early may be needless after the later ones.
void SpareNeedless(Board board, const Counts& wanted, std::vector<Victim>& victims) {
  const auto put = [&](const Victim& victim, int sign) {
    for (const auto& [site, pod] : victim.job.pods) board.Add(site, *pod, sign);
  };
  for (const Victim& victim : victims) put(victim, -1);
  const std::vector<std::size_t> sites = SitesWithRoom(board);
  const std::int64_t all = Total(wanted);
  std::ranges::stable_sort(victims, std::greater(), &Victim::cost);
  std::erase_if(victims, [&](const Victim& victim) {
    put(victim, 1);
    const bool is_needless = PackQuickly(board, wanted, sites).placed == all;
    if (!is_needless) put(victim, -1);
    return is_needless;
  });
  std::ranges::reverse(victims);
}

}  // namespace

bool CouldEverFit(const Ground& ground, const Counts& wanted, Answer& answer) {
  for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
    std::int64_t room = 0;
    for (const Site& site : ground.sites) {
      if (site.terms[shape].bars == 0) room += site.terms[shape].room_if_empty;
    }
    if (room >= wanted[shape]) continue;
    answer.blockers_note =
        room == 0
            ? "Ending jobs would not help: no node would take such a pod even if it were empty."
            : fmt::format(
                  "Ending jobs would not be enough: even empty, the nodes have room for "
                  "no more than {} of the {} such pods.",
                  room, wanted[shape]);
    return false;
  }
  return true;
}

void AddBlockers(const Board& board, const Counts& wanted, const RunningJobs& jobs,
                 Answer& answer) {
  Chooser chooser(board, jobs);
  bool has_room = std::ranges::all_of(LargestFirst(board.ground()), [&](std::size_t shape) {
    return chooser.MakeRoom(shape, wanted[shape]);
  });
  if (!has_room && chooser.victims.size() <= kMostBlockers) {
    chooser.victims = ClearPlaces(board, wanted, jobs);
    has_room = !chooser.victims.empty();
  }
  if (has_room && chooser.victims.size() > 1) SpareNeedless(board, wanted, chooser.victims);
  if (chooser.victims.size() > kMostBlockers) {
    answer.blockers_note = fmt::format(
        "No set of up to {} jobs was found whose ending would make room.", kMostBlockers);
  } else if (!has_room) {
    answer.blockers_note = "No jobs were found whose ending would make enough room.";
  } else {
    for (const Victim& victim : chooser.victims) {
      answer.blockers.push_back(jobs.Describe(victim.job));
    }
    // Or their places would tell which of them are idle.
    std::ranges::stable_sort(answer.blockers, {}, &Blocker::is_hidden);
    if (!jobs.KnowsIdleness()) {
      answer.blockers_note = "Which jobs are idle is unknown without a history of usage.";
    }
  }
}

}  // namespace xpuview::fit
