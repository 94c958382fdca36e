#include "console/card_letters.h"

#include <algorithm>

#include "scheme/scheme.h"
#include "view/holds.h"

namespace xpuview::console {
namespace {

// Absent where only the node's counts can tell.
std::optional<Letter> LetterOf(const view::CardRow& card, bool is_closed) {
  if (card.missing_since) return kMissing;
  if (card.healthy == false) return kUnhealthy;
  if (card.withheld == true) return kWithheld;
  if (card.held >= 1 - kShareNoise) return kHeld;
  if (card.held > 0 || (card.holders_known && !card.holders.empty())) return kPartlyHeld;
  if (!card.held) return std::nullopt;
  if (is_closed || card.left == 0) return kOutOfReach;
  return card.healthy && card.withheld ? std::optional(kFree) : std::nullopt;
}

}  // namespace

Letters LettersOf(const std::vector<view::CardRow>& cards, const view::NodeRow& node,
                  const view::CardCounts& counts) {
  const bool is_closed = node.node != nullptr && (node.node->ready != true || node.node->cordoned);
  Letters letters;
  std::string& states = letters.states;
  std::vector<std::size_t> open;
  std::int64_t free = counts.free.value_or(0);
  double unplaced = counts.held.value_or(0);
  for (const view::CardRow& card : cards) {
    const std::optional<Letter> letter = LetterOf(card, is_closed);
    if (!letter) open.push_back(states.size());
    states.push_back(!letter || (letter == kFree && free-- <= 0) ? kUnknown : *letter);
    if (letter) unplaced -= card.held.value_or(0);
  }
  const auto count = [&](Letter letter) {
    return std::count(states.begin(), states.end(), letter);
  };
  const auto deal = [&](Letter letter, std::int64_t times) {
    for (; times > 0 && !open.empty(); --times) {
      states[open.back()] = letter;
      open.pop_back();
      letters.named = false;
    }
  };
  deal(kFree, free);
  deal(kUnhealthy, counts.unhealthy.value_or(0) - count(kUnhealthy));
  deal(kWithheld, view::WithheldOn(node) - count(kWithheld));
  std::reverse(open.begin(), open.end());
  // Shares that no source places may be spread over any number of cards.
  const bool is_whole = std::all_of(node.pools.begin(), node.pools.end(), [](const Pool& pool) {
    return pool.scheme == scheme::kWhole || pool.scheme == scheme::kTopology ||
           std::none_of(pool.holdings.begin(), pool.holdings.end(),
                        [](const Holding& holding) { return holding.card.empty(); });
  });
  const bool fills_them = unplaced >= static_cast<double>(open.size()) - kShareNoise;
  deal(is_whole || fills_them ? kHeld : kPartlyHeld,
       static_cast<std::int64_t>(unplaced + 1 - kShareNoise));
  if (is_closed && is_whole && counts.held) deal(kOutOfReach, std::ssize(open));
  return letters;
}

}  // namespace xpuview::console
