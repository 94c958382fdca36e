// HAMi and Volcano vGPU: the node's register annotation lists the cards, and each pod's annotation
// its parts of them. The advertised resource counts slots.
#include "scheme/hami.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace hami {
namespace {

bool HasRegister(const Layout& layout) {
  return layout.listing != Listing::kCores && layout.listing != Listing::kCount;
}

// The resource whose capacity and allocatable follow the cards.
const std::string& SupplyResource(const Layout& layout) {
  return layout.listing == Listing::kCores ? layout.cores : layout.count;
}

// As HAMi makes them up for a vendor without a register.
std::optional<std::vector<Card>> CardsFromCapacity(const Tally& tally, const Layout& layout) {
  const bool is_divided = layout.listing == Listing::kCores;
  const std::int64_t per_card = is_divided ? layout.whole_cores : 1;
  const std::int64_t units = tally.Capacity(SupplyResource(layout));
  const std::int64_t count = units / per_card;
  if (count == 0 || count > kMostCards || units % per_card != 0) return std::nullopt;
  Pool pool;
  for (std::int64_t index = 0; index < count; ++index) {
    Card& card = CardAt(pool, index);
    if (!is_divided) continue;
    card.memory = Ratio(tally.Capacity(layout.memory), count) * layout.memory_unit;
    card.compute = static_cast<double>(layout.whole_cores);
  }
  return std::move(pool.cards);
}

std::int64_t SlotsOf(const std::vector<Card>& cards) {
  std::int64_t slots = 0;
  for (const Card& card : cards) slots += card.slots.value_or(0);
  return slots;
}

// The count resource can be renamed. The registered slots then give it away.
void FindRenamedCount(const Tally& tally, std::int64_t slots, Layout& layout) {
  if (tally.Advertises(layout.count)) return;
  // The old name lingers at 0, as it does when the plugin is down, so then it takes a likely name.
  const bool lingers = tally.node().capacity.Find(layout.count) != nullptr;
  std::vector<std::string> matches = tally.Unclaimed();
  std::erase_if(matches, [&](const std::string& resource) {
    return tally.Capacity(resource) != slots || IsAcceleratorResource(resource, tally.facts()) ||
           (lingers && !Contains(Lowercase(resource), "gpu"));
  });
  if (matches.size() == 1) layout.count = matches[0];
}

// A register outlives its plugin, and another may have taken over the cards.
bool IsReplaced(Tally& tally, const Layout& layout, const std::vector<Card>& cards) {
  const std::string& resource = SupplyResource(layout);
  if (!tally.Advertises(resource)) {
    const std::vector<std::string> others = tally.Unclaimed();
    return tally.PoolOf(layout.vendor) != nullptr ||
           std::any_of(others.begin(), others.end(), [&](const std::string& other) {
             return tally.Advertises(other) && other != layout.memory && other != layout.cores &&
                    VendorOfResource(other, tally.facts().catalog) == layout.vendor;
           });
  }
  const auto count = static_cast<std::int64_t>(cards.size());
  return !tally.IsUnclaimed(resource) ||
         (tally.Capacity(resource) == count && SlotsOf(cards) > count);
}

// A register's memory may have been scaled, by a factor that it does not tell.
void SetMemory(const Pool& pool, const Layout& layout, Card& card) {
  constexpr double kLeast = 0.85;
  constexpr double kMost = 1.1;
  const double registered = card.memory * kMebibyte;
  const bool is_labelled = pool.memory_bytes && pool.ModelOf(card) == pool.model;
  const std::optional<std::int64_t> expected =
      is_labelled ? pool.memory_bytes : NominalMemory(pool.ModelOf(card));
  // Cambricon's is 100 units of no size, unless the plugin was given one.
  const bool is_percent = layout.listing == Listing::kCores && layout.whole_cores == kPercent &&
                          card.memory == kPercent * layout.memory_unit;
  const double ratio = expected ? registered / static_cast<double>(*expected) : 1;
  // With no size to hold it against, scaled cores are the only sign.
  const bool may_be_scaled = !expected && layout.vendor == "nvidia" && card.compute != kPercent;
  if (registered > 0 && !is_percent && !may_be_scaled && ratio >= kLeast && ratio <= kMost) {
    card.memory_bytes = static_cast<std::int64_t>(registered);
  }
}

// A register in the comma form that is cut between two cards still reads well.
void DoubtShortRegister(Tally& tally, Pool& pool, const Layout& layout, std::string_view text) {
  const std::int64_t slots = SlotsOf(pool.cards);
  const std::int64_t each = pool.cards.front().slots.value_or(0);
  const std::int64_t capacity = tally.Capacity(layout.count);
  // In MIG mode the register counts instances, and the plugin slots.
  if (layout.vendor != "nvidia" || Contains(text, "mig") || each == 0 || capacity <= slots ||
      (capacity - slots) % each != 0) {
    return;
  }
  pool.total_is_estimate = true;
  tally.Warn(
      "estimate", pool,
      fmt::format("{} lists {} of the {} slots that it advertises, so there may be more cards",
                  layout.node_key, slots, capacity));
}

// Where two plugins run, only a count of all cards can show that they have different ones.
void HoldSameCards(Tally& tally, Pool& pool, const Layout& layout) {
  const std::int64_t whole = tally.Capacity(layout.same_cards);
  const auto cards = static_cast<std::int64_t>(pool.cards.size());
  const bool are_others = tally.CountLabel(layout.same_cards + ".count") >= cards + whole;
  if (!tally.IsUnclaimed(layout.same_cards) || are_others) return;
  tally.HoldUnits(pool, layout.same_cards, whole <= cards ? std::optional(1.0) : std::nullopt);
}

void CountLayout(Tally& tally, Layout layout) {
  const StringMap& notes = tally.node().meta.annotations;
  const std::optional<std::string_view> text = notes.Find(layout.node_key);
  std::optional<std::vector<Card>> cards = !HasRegister(layout) ? CardsFromCapacity(tally, layout)
                                           : text               ? ParseRegister(*text, layout)
                                                                : std::nullopt;
  if (cards && HasRegister(layout)) FindRenamedCount(tally, SlotsOf(*cards), layout);
  if (IsReplaced(tally, layout, cards.value_or(std::vector<Card>()))) return;

  Pool& pool = tally.AddPool(layout.scheme, layout.vendor);
  const std::string percentage(layout.IsVolcano() ? kVolcanoPercentage : kNvidiaPercentage);
  tally.Claim(pool, layout.count);
  for (const std::string& resource : {layout.memory, layout.cores, percentage}) {
    if (tally.IsUnclaimed(resource)) tally.Claim(pool, resource);
  }
  if (cards) {
    pool.cards = std::move(*cards);
  } else if (text || !HasRegister(layout)) {
    tally.WarnGarbled(pool, tally.node().meta, text ? layout.node_key : SupplyResource(layout));
  } else {
    tally.Warn("uncounted", pool,
               fmt::format("its pods have {} but it has no {}, so its cards are unknown",
                           layout.pod_key, layout.node_key));
  }
  const std::vector<std::string_view> cordoned = Split(notes.Get("hami.io/device-cordon"), ',');
  for (Card& card : pool.cards) {
    SetMemory(pool, layout, card);
    card.cordoned = std::any_of(cordoned.begin(), cordoned.end(),
                                [&](std::string_view id) { return Trim(id) == card.id; });
  }
  HoldShares(tally, pool, layout);
  HoldSameCards(tally, pool, layout);

  const std::optional<Supply> supply = tally.SupplyOf(SupplyResource(layout));
  if (pool.cards.empty() || !supply) return;
  pool.total = static_cast<std::int64_t>(pool.cards.size());
  CountUnhealthy(pool, supply->capacity == 0
                           ? *pool.total
                           : DivideUp(supply->unhealthy * *pool.total, supply->capacity));
  if (text) DoubtShortRegister(tally, pool, layout, *text);
}

}  // namespace
}  // namespace hami

void CountHami(Tally& tally) {
  for (hami::Layout& layout : hami::LayoutsOn(tally)) hami::CountLayout(tally, std::move(layout));
}

}  // namespace xpuview::scheme
