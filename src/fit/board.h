// The nodes with what is on them, on which pods can be tried out and jobs ended.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fit/repulsion.h"

namespace xpuview::fit {

// What all copies of a board share.
struct Ground {
  Ground(const Question& asked, std::vector<PodNeeds> needs, const state::Cluster& of_cluster,
         Repulsion::Sight seen);

  const Question& question;
  const state::Cluster& cluster;
  const std::vector<PodNeeds> shapes;
  const Measures measures;
  const Repulsion::Sight sight;
  SiteMaker maker;
  std::vector<Site> sites;  // By name.
  std::vector<Warning> warnings;

  // Absent for a node that is not among them.
  std::optional<std::size_t> SiteOf(std::string_view node) const;
  // Whether a pod of a site takes room there.
  bool Counts(const Pod& pod) const {
    return !pod.Finished() && (!pod.node_name.empty() || !question.absent.contains(&pod));
  }
};

// What is short on a site that takes no more of a shape.
struct Shortage {
  Cause cause = Cause::kCards;
  std::optional<std::size_t> resource;  // Absent for cards that are handed out one by one.
  double free = 0;
  double needed = 0;
  // For kCards and kTooSmall too: how many are free, and how many a pod takes.
  double free_cards = 0;
  double needed_cards = 0;
};

class Board {
 public:
  // How what is unknown is taken.
  enum class Outlook : std::uint8_t { kBest, kWorst };

  // `ground` must outlive it, and notes its doubts.
  explicit Board(Ground& ground);
  // Once, before it is used.
  void Assume(Outlook outlook);
  bool HasDoubts() const { return has_doubts_; }

  const Ground& ground() const { return *ground_; }
  const Repulsion& repulsion() const { return repulsion_; }
  std::size_t size() const { return states_.size(); }
  double Free(std::size_t site, std::size_t resource) const { return states_[site].free[resource]; }

  std::int64_t RoomFor(std::size_t site, std::size_t shape) const;
  bool HasRoom(std::size_t site, std::size_t shape) const {
    return IsOpen(site, shape) && RoomUnbarred(site, shape, 1) > 0;
  }
  // As if no lasting cause barred it, and up to `limit`.
  std::int64_t RoomUnbarred(std::size_t site, std::size_t shape, std::int64_t limit) const;
  Shortage ShortageOn(std::size_t site, std::size_t shape) const;
  // Whether that pod of the site has anything that the shape lacks there.
  bool IsInTheWay(std::size_t site, const Pod& pod, std::size_t shape) const;

  // No more than there is room for.
  void Place(std::size_t site, std::size_t shape, std::int64_t pods);
  // Undoes each Place since that mark. No pod may have been added meanwhile.
  std::size_t Mark() const { return journal_.size(); }
  void Undo(std::size_t mark);

  // For one of the site's own pods. A `sign` of -1 takes it away.
  void Add(std::size_t site, const Pod& pod, int sign);

 private:
  struct State {
    std::vector<double> free;
    std::vector<CardRoom> cards;
    std::vector<int> clashes;  // Of host ports, by shape. Empty while there has been none.
  };
  struct Step {
    std::size_t site;
    std::size_t shape;
    State before;
  };
  // Pods mostly share their requests, which take long to look up.
  struct Known {
    const Resources::Entry* requests = nullptr;
    std::vector<double> amounts;
    bool is_sound = true;
  };

  bool IsOpen(std::size_t site, std::size_t shape) const;
  const Known& AmountsOf(const Pod& pod) const;
  void AddConflicts(std::size_t site, const Pod& pod, int count);
  void AddNominees();

  const Ground* ground_;
  Outlook outlook_ = Outlook::kBest;
  bool has_doubts_ = false;
  bool has_ports_ = false;
  std::vector<State> states_;
  Repulsion repulsion_;
  std::vector<Step> journal_;
  mutable std::array<Known, 251> known_;
};

}  // namespace xpuview::fit
