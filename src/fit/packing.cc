#include "fit/packing.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace xpuview::fit {
namespace {

using Sites = std::span<const std::size_t>;
using Rooms = std::vector<Counts>;  // By place among those sites.

// First the sites that the shapes to come cannot use, and of those the roomiest.
void Fill(Board& board, std::size_t shape, std::int64_t pods, std::span<const std::size_t> later,
          Sites sites, Packing& packing) {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::size_t>> order;
  for (const std::size_t site : sites) {
    const std::int64_t room = board.RoomFor(site, shape);
    if (room == 0) continue;
    const std::int64_t rivals =
        std::ranges::count_if(later, [&](std::size_t other) { return board.HasRoom(site, other); });
    order.emplace_back(rivals, -room, site);
  }
  std::ranges::sort(order);
  for (const auto& [rivals, room, site] : order) {
    if (pods == 0) return;
    const std::int64_t taken = std::min(pods, board.RoomFor(site, shape));
    if (taken == 0) continue;
    board.Place(site, shape, taken);
    packing.moves.push_back({site, shape, taken});
    packing.placed += taken;
    pods -= taken;
  }
}

Packing PackInOrder(Board& board, const Counts& wanted, std::span<const std::size_t> order,
                    Sites sites) {
  const std::size_t mark = board.Mark();
  Packing packing;
  for (std::size_t i = 0; i < order.size(); ++i) {
    Fill(board, order[i], wanted[order[i]], order.subspan(i + 1), sites, packing);
  }
  board.Undo(mark);
  return packing;
}

// The shapes that ask for at least `least` cannot have more pods than that goes into the sites.
std::int64_t ShortfallBy(const Board& board, const Counts& wanted, const std::vector<double>& least,
                         Sites sites, const Rooms& rooms) {
  const Ground& ground = board.ground();
  std::vector<std::size_t> shapes;
  std::int64_t shortfall = 0;
  for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
    if (!std::ranges::equal(ground.measures.needs[shape], least, std::greater_equal())) continue;
    shapes.push_back(shape);
    shortfall += wanted[shape];
  }
  for (std::size_t place = 0; place < sites.size() && shortfall > 0; ++place) {
    const std::size_t site = sites[place];
    double room = 0;
    std::uint64_t counted = ~0ULL;
    for (const std::size_t shape : shapes) {
      const std::int64_t own = rooms[place][shape];
      room += static_cast<double>(own);
      if (own > 0) counted &= ground.sites[site].terms[shape].counted;
    }
    for (std::size_t i = 0; i < least.size() && room > 0; ++i) {
      if (least[i] > 0 && (counted >> i & 1U) != 0) {
        room = std::min(room, std::floor(board.Free(site, i) / least[i]));
      }
    }
    shortfall -= static_cast<std::int64_t>(room);
  }
  return std::max<std::int64_t>(0, shortfall);
}

// Whether the pods ask for more of that resource than the sites that they could go to have.
bool Outweighs(const Board& board, const Counts& wanted, std::size_t resource, Sites sites) {
  const Ground& ground = board.ground();
  double left = 0;
  for (const std::size_t site : sites) {
    bool is_usable = false;
    for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
      if (ground.measures.needs[shape][resource] == 0 || !board.HasRoom(site, shape)) continue;
      if ((ground.sites[site].terms[shape].counted >> resource & 1U) == 0) return false;
      is_usable = true;
    }
    if (is_usable) left += board.Free(site, resource);
  }
  for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
    left -= ground.measures.needs[shape][resource] * static_cast<double>(wanted[shape]);
  }
  return left < 0;
}

std::int64_t BoundOf(Board& board, const Counts& wanted, Sites sites) {
  const Measures& measures = board.ground().measures;
  std::int64_t shortfall = 0;
  for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
    shortfall += std::max<std::int64_t>(0, wanted[shape] - RoomOn(board, shape, sites));
  }
  std::set<std::vector<double>> leasts(measures.needs.begin(), measures.needs.end());
  for (std::size_t i = 0; i < measures.names.size(); ++i) {
    if (Outweighs(board, wanted, i, sites)) shortfall = std::max<std::int64_t>(1, shortfall);
    for (const std::vector<double>& needs : measures.needs) {
      std::vector<double> least(needs.size());
      least[i] = needs[i];
      if (needs[i] > 0) leasts.insert(std::move(least));
    }
  }
  Rooms rooms;
  for (const std::size_t site : sites) {
    Counts& room = rooms.emplace_back(wanted.size());
    for (std::size_t shape = 0; shape < room.size(); ++shape) {
      room[shape] = board.RoomFor(site, shape);
    }
  }
  for (const std::vector<double>& least : leasts) {
    shortfall = std::max(shortfall, ShortfallBy(board, wanted, least, sites, rooms));
  }
  return Total(wanted) - shortfall;
}

// Tries every way to fill each site in turn.
class Search {
 public:
  Search(Board& board, Counts wanted, Sites sites, Packing& best)
      : board_(board), left_(std::move(wanted)), sites_(sites), best_(best) {}

  // Returns whether it has seen all.
  bool Run() {
    constexpr std::size_t kDeepest = 1024;
    if (sites_.size() * left_.size() > kDeepest) return false;
    Try(0, 0);
    return steps_ < kMostSteps;
  }

 private:
  static constexpr std::int64_t kMostSteps = 200'000;

  void Try(std::size_t place, std::size_t shape) {
    if (shape == left_.size()) {
      if (trial_.placed > best_.placed) {
        best_.moves = trial_.moves;
        best_.placed = trial_.placed;
      }
      // What is left is all that the later sites know of the earlier ones.
      const bool is_new = board_.repulsion().Reaches() || seen_.emplace(place, left_).second;
      if (is_new && place + 1 < sites_.size()) Try(place + 1, 0);
      return;
    }
    const std::size_t site = sites_[place];
    const std::int64_t room = left_[shape] > 0 ? board_.RoomFor(site, shape) : 0;
    // Room for a pod of several containers is found by trying one pod after another.
    for (const CardClaim& claim : board_.ground().sites[site].terms[shape].claims) {
      const std::int64_t asks = std::ssize(claim.demand->asks);
      if (asks > 1 && left_[shape] > 0) steps_ += asks * (room + 2);
    }
    for (std::int64_t pods = std::min(left_[shape], room);
         pods >= 0 && best_.placed < best_.at_most && ++steps_ < kMostSteps; --pods) {
      if (pods == 0) return Try(place, shape + 1);
      const std::size_t mark = board_.Mark();
      board_.Place(site, shape, pods);
      trial_.moves.push_back({site, shape, pods});
      trial_.placed += pods;
      left_[shape] -= pods;
      Try(place, shape + 1);
      left_[shape] += pods;
      trial_.placed -= pods;
      trial_.moves.pop_back();
      board_.Undo(mark);
    }
  }

  Board& board_;
  Counts left_;
  const Sites sites_;
  Packing& best_;
  Packing trial_;
  std::set<std::pair<std::size_t, Counts>> seen_;
  std::int64_t steps_ = 0;
};

// Which cards each pod has is then a choice too, which the search does not make.
bool ShareCardsInParts(const Board& board, Sites sites) {
  const auto has_parts = [](const Terms& terms) {
    return std::ranges::any_of(terms.claims, [](const CardClaim& claim) {
      return !std::ranges::all_of(claim.demand->asks, &scheme::ShareAsk::IsWhole);
    });
  };
  const auto has_claims = [](const Terms& terms) { return !terms.claims.empty(); };
  return std::ranges::any_of(sites, [&](std::size_t site) {
    const std::vector<Terms>& terms = board.ground().sites[site].terms;
    return std::ranges::any_of(terms, has_parts) && std::ranges::count_if(terms, has_claims) > 1;
  });
}

}  // namespace

std::int64_t Total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

std::vector<std::size_t> LargestFirst(const Ground& ground) {
  const Measures& measures = ground.measures;
  std::vector<std::size_t> order(ground.shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t shape) {
    std::array<double, 3> size{};
    for (std::size_t i = 0; i < measures.names.size(); ++i) {
      const Cause cause = measures.causes[i];
      if (cause == Cause::kCards) size[0] += measures.needs[shape][i];
      if (cause == Cause::kCpu) size[1] = measures.needs[shape][i];
      if (cause == Cause::kMemory) size[2] = measures.needs[shape][i];
    }
    return size;
  });
  return order;
}

std::vector<std::size_t> SitesWithRoom(const Board& board) {
  std::vector<std::size_t> sites;
  for (std::size_t site = 0; site < board.size(); ++site) {
    for (std::size_t shape = 0; shape < board.ground().shapes.size(); ++shape) {
      if (!board.HasRoom(site, shape)) continue;
      sites.push_back(site);
      break;
    }
  }
  return sites;
}

std::int64_t RoomOn(Board& board, std::size_t shape, Sites sites) {
  if (board.repulsion().Reaches()) {
    const Counts wanted(board.ground().shapes.size(), kMostPods);
    return PackInOrder(board, wanted, {&shape, 1}, sites).placed;
  }
  std::int64_t room = 0;
  for (const std::size_t site : sites) room += board.RoomFor(site, shape);
  return std::min(room, kMostPods);
}

Packing PackQuickly(Board& board, const Counts& wanted, Sites sites) {
  std::vector<std::size_t> order = LargestFirst(board.ground());
  Packing best = PackInOrder(board, wanted, order, sites);
  if (order.size() == 1 || best.placed == Total(wanted)) return best;
  Counts spare;
  for (std::size_t shape = 0; shape < wanted.size(); ++shape) {
    spare.push_back(RoomOn(board, shape, sites) - wanted[shape]);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t shape) { return spare[shape]; });
  Packing other = PackInOrder(board, wanted, order, sites);
  return other.placed > best.placed ? other : best;
}

Packing Pack(Board& board, const Counts& wanted, Sites sites) {
  Packing packing = PackQuickly(board, wanted, sites);
  const bool is_tangled = board.repulsion().IsTangled() && !sites.empty();
  packing.at_most = packing.placed;
  if (packing.placed == Total(wanted) || (wanted.size() == 1 && !is_tangled)) return packing;
  packing.at_most = is_tangled ? Total(wanted) : BoundOf(board, wanted, sites);
  if (packing.placed < packing.at_most && Search(board, wanted, sites, packing).Run() &&
      !ShareCardsInParts(board, sites)) {
    packing.at_most = packing.placed;
  }
  return packing;
}

}  // namespace xpuview::fit
