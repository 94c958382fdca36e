// The room on a node's cards, where a scheme hands them out one by one.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "fit/answer.h"
#include "scheme/shares.h"

namespace xpuview::fit {

struct CardLoad {
  double memory = 0;
  double compute = 0;
  std::int64_t slots = 0;

  void Add(const CardLoad& other, int sign);
};

struct CardRoom {
  CardLoad size{.slots = std::numeric_limits<std::int32_t>::max()};
  CardLoad used;
  std::uint32_t pool = 0;    // Among its node's.
  std::uint32_t shapes = 0;  // A bit for each that may have it.
  bool is_out = false;       // Unhealthy or cordoned.
  bool may_be_out = false;   // It is among those of which some are.

  double Fullness() const;
};

// One sort of pod's demand on one pool.
struct CardClaim {
  const scheme::ShareDemand* demand = nullptr;
  std::uint32_t pool = 0;
  std::uint32_t shape = 0;  // Its bit.

  bool IsOf(const CardRoom& card) const { return card.pool == pool && (card.shapes & shape) != 0; }
};

// How many such pods the cards could take, up to `most`.
std::int64_t RoomOnCards(std::span<const CardRoom> cards, const CardClaim& claim,
                         std::int64_t most);
// Gives one its parts, each on the cards that could take the most such. On false, some may be
// given.
bool TakeCards(std::span<CardRoom> cards, const CardClaim& claim);

// Whether such a pod fits if its largest container is served first, but not if each is in turn.
bool DependsOnOrder(std::span<const CardRoom> cards, const CardClaim& claim);

// Of cards that have no room for one more.
struct CardShortage {
  Cause cause = Cause::kCards;
  std::int64_t wanted = 0;  // Cards,
  std::int64_t able = 0;    // and those that could each give its part.
  double free = 0;          // The most that one has, of the memory or the cores that are short,
  double needed = 0;        // and what is asked of it.
};
CardShortage ShortageOf(std::span<const CardRoom> cards, const CardClaim& claim);

}  // namespace xpuview::fit
