#include "fit/card_room.h"

#include <algorithm>
#include <cmath>

#include "model/account.h"

namespace xpuview::fit {
namespace {

using scheme::ShareAsk;

constexpr double kAllCores = 100;
// More pods than any node takes.
constexpr std::int64_t kPlenty = 4096;

CardLoad LoadOf(const ShareAsk& ask, const CardRoom& card) {
  const auto part = [](double amount, double percent, double size) {
    return percent > 0 ? std::floor(size * percent / 100) : amount;
  };
  return {part(ask.memory, ask.memory_percent, card.size.memory),
          part(ask.compute, ask.compute_percent, card.size.compute), 1};
}

std::int64_t TimesIn(double free, double each) {
  if (each <= 0) return free < -kShareNoise ? 0 : kPlenty;
  return static_cast<std::int64_t>(
      std::clamp<double>(std::floor((free + kShareNoise) / each), 0, kPlenty));
}

struct Capacity {
  std::int64_t times = 0;
  Cause limit = Cause::kCards;
};

// In the order in which HAMi tests a card.
Capacity CapacityOf(const CardRoom& card, const ShareAsk& ask, const CardClaim& claim) {
  const CardLoad load = LoadOf(ask, card);
  const CardLoad& size = card.size;
  const CardLoad& used = card.used;
  const bool guards = claim.demand->guards_cores;
  Capacity capacity{std::clamp<std::int64_t>(size.slots - used.slots, 0, kPlenty),
                    Cause::kShareSlots};
  const auto lower = [&](std::int64_t times, Cause cause) {
    if (times < capacity.times) capacity = {times, cause};
  };
  lower(TimesIn(size.memory - used.memory, load.memory), Cause::kShareMemory);
  if (load.compute > 0) {
    lower(TimesIn(size.compute - used.compute, load.compute), Cause::kShareCores);
  } else if (guards && size.compute > 0 && used.compute >= size.compute - kShareNoise) {
    lower(0, Cause::kShareCores);
  }
  if (ask.alone || (guards && size.compute == kAllCores && load.compute == kAllCores)) {
    lower(used.slots == 0 ? 1 : 0, ask.alone ? Cause::kCards : Cause::kShareCores);
  }
  if (ask.IsWhole()) capacity.limit = Cause::kCards;
  return capacity;
}

std::int64_t TimesOn(const CardRoom& card, const ShareAsk& ask, const CardClaim& claim) {
  return claim.IsOf(card) && !card.is_out ? CapacityOf(card, ask, claim).times : 0;
}

bool Take(std::span<CardRoom> cards, const ShareAsk& ask, const CardClaim& claim) {
  std::vector<std::pair<std::int64_t, CardRoom*>> able;
  for (CardRoom& card : cards) {
    if (const std::int64_t times = TimesOn(card, ask, claim)) able.emplace_back(-times, &card);
  }
  if (std::ssize(able) < ask.cards) return false;
  std::ranges::sort(able);
  for (std::int64_t i = 0; i < ask.cards; ++i) {
    CardRoom& card = *able[i].second;
    card.used.Add(LoadOf(ask, card), 1);
  }
  return true;
}

// A pod's parts are on different cards, so n pods use each card at most n times.
std::int64_t RoomForOneAsk(std::span<const CardRoom> cards, const CardClaim& claim) {
  const ShareAsk& ask = claim.demand->asks.front();
  if (ask.cards == 0) return std::numeric_limits<std::int64_t>::max();
  for (std::int64_t pods = kPlenty * std::ssize(cards);;) {
    std::int64_t parts = 0;
    for (const CardRoom& card : cards) parts += std::min(pods, TimesOn(card, ask, claim));
    if (ask.cards == 1 || parts / ask.cards >= pods || parts < ask.cards) {
      return std::min(pods, parts / ask.cards);
    }
    pods = parts / ask.cards;
  }
}

// Returns the ask that finds too few cards, if one does, with the cards as it found them.
const ShareAsk* TakeAll(std::span<CardRoom> cards, std::span<const ShareAsk> asks,
                        const CardClaim& claim) {
  // HAMi gives back what an init container had, once that has ended.
  for (const ShareAsk& ask : asks) {
    if (!ask.at_start) continue;
    std::vector<CardRoom> apart(cards.begin(), cards.end());
    if (!Take(apart, ask, claim)) return &ask;
  }
  for (const ShareAsk& ask : asks) {
    if (!ask.at_start && !Take(cards, ask, claim)) return &ask;
  }
  return nullptr;
}

}  // namespace

void CardLoad::Add(const CardLoad& other, int sign) {
  memory += sign * other.memory;
  compute += sign * other.compute;
  slots += sign * other.slots;
}

double CardRoom::Fullness() const {
  const auto part = [](double taken, double all) { return all > 0 ? taken / all : 0; };
  return std::max({part(used.memory, size.memory), part(used.compute, size.compute),
                   part(static_cast<double>(used.slots), static_cast<double>(size.slots))});
}

bool TakeCards(std::span<CardRoom> cards, const CardClaim& claim) {
  std::span<const ShareAsk> asks = claim.demand->asks;
  if (asks.size() == 1) return TakeAll(cards, asks, claim) == nullptr;
  const std::vector<CardRoom> before(cards.begin(), cards.end());
  if (TakeAll(cards, asks, claim) == nullptr) return true;
  std::ranges::copy(before, cards.begin());
  std::vector<ShareAsk> largest_first(asks.begin(), asks.end());
  std::ranges::stable_sort(largest_first, std::greater(), [](const ShareAsk& ask) {
    return std::tuple(ask.memory_percent, ask.memory, ask.compute, ask.compute_percent);
  });
  return TakeAll(cards, largest_first, claim) == nullptr;
}

bool DependsOnOrder(std::span<const CardRoom> cards, const CardClaim& claim) {
  if (claim.demand->asks.size() == 1) return false;
  std::vector<CardRoom> trial(cards.begin(), cards.end());
  return TakeAll(trial, claim.demand->asks, claim) != nullptr && RoomOnCards(cards, claim, 1) > 0;
}

std::int64_t RoomOnCards(std::span<const CardRoom> cards, const CardClaim& claim,
                         std::int64_t most) {
  const std::vector<ShareAsk>& asks = claim.demand->asks;
  if (asks.size() == 1 && !asks[0].at_start) return std::min(most, RoomForOneAsk(cards, claim));
  std::vector<CardRoom> trial(cards.begin(), cards.end());
  std::int64_t pods = 0;
  while (pods < std::min(most, kPlenty) && TakeCards(trial, claim)) ++pods;
  return pods;
}

CardShortage ShortageOf(std::span<const CardRoom> cards, const CardClaim& claim) {
  std::vector<CardRoom> trial(cards.begin(), cards.end());
  const ShareAsk* ask = TakeAll(trial, claim.demand->asks, claim);
  if (ask == nullptr) return {};
  CardShortage shortage{.wanted = ask->cards};
  // The card that has passed the most tests tells the cause.
  for (const CardRoom& card : trial) {
    if (!claim.IsOf(card) || card.is_out) continue;
    const auto [times, limit] = CapacityOf(card, *ask, claim);
    shortage.able += times > 0 ? 1 : 0;
    if (times > 0 || limit < shortage.cause) continue;
    const auto side = limit == Cause::kShareCores ? &CardLoad::compute : &CardLoad::memory;
    const double free = card.size.*side - card.used.*side;
    shortage.free = std::max(limit == shortage.cause ? shortage.free : 0, free);
    shortage.needed = LoadOf(*ask, card).*side;
    shortage.cause = limit;
  }
  return shortage;
}

}  // namespace xpuview::fit
