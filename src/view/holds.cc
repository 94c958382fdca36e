#include "view/holds.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/fault_signs.h"
#include "view/join_host.h"

namespace xpuview::view {
namespace {

std::int64_t UnnamedIn(const Pool& pool) {
  return std::max<std::int64_t>(0, pool.total.value_or(0) - std::ssize(pool.cards));
}

FaultCard NamesInPool(const Pool& pool, const Card& card) {
  FaultCard names{pool.vendor, card.uuid};
  // An index that came with a UUID may be in any numbering.
  if (pool.scheme == scheme::kDra) {
    names.device = card.id;
  } else if (card.uuid.empty() || pool.vendor == "ascend") {
    names.minor = card.index;
  }
  if (card.reading != nullptr) names.FillIn(NamesOfCard(*card.reading));
  return names;
}

// One for each card, and those of the whole node.
std::vector<const Fault*> HoldsOn(const state::Cluster& cluster, std::string_view node) {
  std::vector<const Fault*> holds;
  const std::vector<Fault>* faults = cluster.FaultsOn(node);
  if (faults == nullptr) return holds;
  for (const Fault& fault : *faults) {
    const auto is_same = [&](const Fault* other) { return other->card.Is(fault.card) == true; };
    if (fault.hold > 0 && std::none_of(holds.begin(), holds.end(), is_same)) {
      holds.push_back(&fault);
    }
  }
  return holds;
}

bool IsSure(const Fault& fault, const std::vector<Suspect>& suspects) {
  return !fault.card.IsOne() || (suspects.size() == 1 && suspects[0].card != nullptr);
}

void Withhold(Pool& pool, const Card* card) {
  pool.cards[static_cast<std::size_t>(card - pool.cards.data())].withheld = true;
}

bool IsSpoilt(const Pool& pool, const Card& card) {
  return card.healthy == false || card.cordoned || card.withheld ||
         std::any_of(pool.holdings.begin(), pool.holdings.end(), [&](const Holding& holding) {
           return !holding.card.empty() && holding.card == card.id;
         });
}

// At worst the card is one that was free. It certainly is, if every card that was not is known to
// be another. `is_apart` says so of the other cards that are withheld without a name.
void WithholdOneOf(const std::vector<Suspect>& suspects, bool is_apart,
                   std::vector<CountedPool>& pools) {
  std::set<std::size_t> places;
  for (const Suspect& suspect : suspects) places.insert(suspect.pool);
  std::set<std::vector<std::string>> lowered;  // The models whose sums have lost the card.
  for (const std::size_t place : places) {
    Pool& pool = pools[place];
    std::int64_t others_not_free = is_apart ? pool.withheld : 0;
    bool may_be_free = UnnamedIn(pool) > 0;
    for (const Card& card : pool.cards) {
      const bool is_suspect =
          std::any_of(suspects.begin(), suspects.end(),
                      [&](const Suspect& suspect) { return suspect.card == &card; });
      if (IsSpoilt(pool, card)) {
        others_not_free += is_suspect ? 0 : 1;
      } else {
        may_be_free |= is_suspect;
      }
    }
    const bool takes_one = may_be_free && pool.unheld > 0;
    if (takes_one && !lowered.insert(pool.Models()).second) continue;
    ++pool.withheld;
    if (!takes_one) continue;
    pool.unheld_is_bound |= places.size() > 1 || *pool.total - *pool.unheld > others_not_free;
    --*pool.unheld;
  }
}

}  // namespace

std::vector<Suspect> SuspectsOf(const Fault& fault, const NodeRow& row,
                                const state::Cluster& cluster) {
  // Another machine may have taken the node's name, and only a UUID would tell that it has not.
  const bool is_same_node =
      fault.node_uid.empty() || row.node == nullptr || row.node->meta.uid == fault.node_uid;
  const FaultCard faulty = WithAgentsNames(fault.card, row.name, cluster);
  std::vector<Suspect> suspects;
  for (std::size_t place = 0; place < row.pools.size(); ++place) {
    const Pool& pool = row.pools[place];
    if (!faulty.vendor.empty() && !pool.vendor.empty() && faulty.vendor != pool.vendor) continue;
    for (const Card& card : pool.cards) {
      const std::optional<bool> is_it =
          faulty.Is(WithAgentsNames(NamesInPool(pool, card), row.name, cluster));
      if (is_it == true && (is_same_node || (!faulty.uuid.empty() && !card.uuid.empty()))) {
        return {{place, &card}};
      }
      if (!is_it && is_same_node) suspects.push_back({place, &card});
    }
    if (is_same_node && (UnnamedIn(pool) > 0 || !pool.total)) suspects.push_back({place});
  }
  return suspects;
}

void ApplyHolds(const state::Cluster& cluster, NodeRow& row) {
  std::vector<std::pair<const Fault*, std::vector<Suspect>>> doubtful;
  std::set<std::size_t> marked;
  std::set<std::size_t> closed;
  for (const Fault* fault : HoldsOn(cluster, row.name)) {
    std::vector<Suspect> suspects = SuspectsOf(*fault, row, cluster);
    if (suspects.empty()) continue;
    if (!IsSure(*fault, suspects)) {
      doubtful.emplace_back(fault, std::move(suspects));
      continue;
    }
    for (const Suspect& suspect : suspects) {
      if (suspect.card != nullptr) Withhold(row.pools[suspect.pool], suspect.card);
      (fault->card.IsOne() ? marked : closed).insert(suspect.pool);
    }
  }
  for (const std::size_t place : marked) {
    Recount(row.pools[place]);
  }
  for (const std::size_t place : closed) {
    Pool& pool = row.pools[place];
    pool.withheld = UnnamedIn(pool);
    if (pool.unheld) pool.unheld = 0;
    pool.unheld_is_bound = false;
  }
  for (const auto& [fault, suspects] : doubtful) {
    const auto may_be_same = [&own = fault->card](const auto& other) {
      return !own.Is(other.first->card).has_value();
    };
    WithholdOneOf(suspects, std::none_of(doubtful.begin(), doubtful.end(), may_be_same), row.pools);
  }
}

void MarkHolds(const state::Cluster& cluster, NodeRow& row) {
  for (const Fault* fault : HoldsOn(cluster, row.name)) {
    const std::vector<Suspect> suspects = SuspectsOf(*fault, row, cluster);
    if (!IsSure(*fault, suspects)) continue;
    for (const Suspect& suspect : suspects) {
      if (suspect.card == nullptr || suspect.card->withheld) continue;
      Pool& pool = row.pools[suspect.pool];
      Withhold(pool, suspect.card);
      pool.withheld = std::max<std::int64_t>(0, pool.withheld - 1);
    }
  }
}

std::int64_t WithheldOn(const NodeRow& row) {
  std::int64_t count = 0;
  for (const Pool& pool : row.pools) {
    const std::int64_t named =
        std::count_if(pool.cards.begin(), pool.cards.end(), std::mem_fn(&Card::withheld));
    count += std::min(named + pool.withheld, pool.total.value_or(named + pool.withheld));
  }
  return count;
}

void WarnOfHolds(const std::vector<std::string>& names, std::vector<Warning>& warnings) {
  if (names.empty()) return;
  warnings.push_back(
      {"withheld-card", "faults", names.size() == 1 ? names[0] : "",
       fmt::format(
           "after faults, cards are kept out of `free` on {}: {}. `xpuview faults` has more",
           Plural(names.size(), "node"), Excerpt(Join(names, ", ")))});
}

}  // namespace xpuview::view
