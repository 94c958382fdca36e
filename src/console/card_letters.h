// Each card's state as a letter, for the map.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/cards.h"

namespace xpuview::console {

// They are part of the API.
enum Letter : char {
  kFree = 'f',
  kHeld = 'h',
  kPartlyHeld = 'p',
  kUnhealthy = 'u',
  kWithheld = 'w',
  kMissing = 'm',
  kOutOfReach = 'n',  // Unheld, but cordoned, not on offer, or on a node that is not Ready.
  kUnknown = 'x'
};

struct Letters {
  std::string states;
  bool named = true;  // Else the counts are right, but not which card has which letter.
};

// `cards` are the rows of `node`. No more are free than `counts` has, which are without usage.
Letters LettersOf(const std::vector<view::CardRow>& cards, const view::NodeRow& node,
                  const view::CardCounts& counts);

}  // namespace xpuview::console
