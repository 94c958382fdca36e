// Finds places for all of a question's pods, or shows that there are none.
#pragma once

#include <span>
#include <vector>

#include "fit/board.h"

namespace xpuview::fit {

using Counts = std::vector<std::int64_t>;  // By shape.
std::int64_t Total(const Counts& counts);

struct Packing {
  struct Move {
    std::size_t site = 0;
    std::size_t shape = 0;
    std::int64_t pods = 0;
  };
  std::vector<Move> moves;
  std::int64_t placed = 0;
  std::int64_t at_most = 0;  // That any packing could.
};

// Each of these leaves the board as it was, and looks only at `sites`.
// For one shape it is exact. For several it is exact where the nodes and the pods are few.
Packing Pack(Board& board, const Counts& wanted, std::span<const std::size_t> sites);
// Without a search, and so without a bound.
Packing PackQuickly(Board& board, const Counts& wanted, std::span<const std::size_t> sites);
// For that shape alone, up to kMostPods.
std::int64_t RoomOn(Board& board, std::size_t shape, std::span<const std::size_t> sites);

// Those that have room for any shape.
std::vector<std::size_t> SitesWithRoom(const Board& board);
// The shapes, from the one that asks for the most.
std::vector<std::size_t> LargestFirst(const Ground& ground);

}  // namespace xpuview::fit
