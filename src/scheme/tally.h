#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scheme/scheme.h"

namespace xpuview::scheme {

// More than one host is known to carry. Above it, units are probably not whole cards.
inline constexpr std::int64_t kMostPlausibleCards = 32;

// A record that lists more cards than this is garbled.
inline constexpr std::int64_t kMostCards = 1024;

inline std::int64_t DivideUp(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

// The whole units of a resource in `resources`. Absent when unreadable or absurdly many.
std::optional<std::int64_t> Units(const Resources& resources, std::string_view name);

// What a node advertises of one resource. Unhealthy devices stay in capacity and leave allocatable.
struct Supply {
  std::int64_t capacity = 0;
  std::int64_t unhealthy = 0;
};

// One node's account while the schemes work on it.
class Tally {
 public:
  explicit Tally(const NodeRecords& records);

  const NodeRecords& records() const { return records_; }
  const Node& node() const { return records_.node; }
  std::string_view Label(std::string_view key) const { return node().meta.labels.Get(key); }
  // Absent unless the label is a positive number.
  std::optional<std::int64_t> CountLabel(std::string_view key) const;
  // The pods that have not finished.
  const std::vector<const Pod*>& pods() const { return pods_; }

  // Extended resources that the node advertises or a pod holds, and no scheme has claimed. Sorted.
  std::vector<std::string> Unclaimed() const { return unclaimed_; }
  bool IsUnclaimed(std::string_view resource) const;
  bool Advertises(std::string_view resource) const { return node().capacity.Has(resource); }
  std::optional<Supply> SupplyOf(std::string_view resource) const;

  // The reference lasts until the next call.
  Pool& AddPool(std::string_view scheme, std::string_view vendor, std::string_view model);
  std::vector<Pool>& pools() { return account_.pools; }
  void Claim(Pool& pool, std::string_view resource);

  // Claims `resource` and adds a holding, on no known card, for each pod that requests it.
  // Returns the units held.
  std::optional<std::int64_t> HoldUnits(Pool& pool, std::string_view resource,
                                        std::optional<double> share_per_unit);

  // Sets the counts of a pool whose units are whole cards.
  void CountWholeCards(Pool& pool, std::string_view resource, std::optional<Supply> supply,
                       std::optional<std::int64_t> held);

  void Warn(std::string_view code, const Pool& pool, std::string message);
  // For a record that cannot be understood. `key` says where in the object it is.
  void WarnGarbled(const Pool& pool, const Meta& object, std::string_view key);

  Account Finish() && { return std::move(account_); }

 private:
  const NodeRecords& records_;
  std::vector<const Pod*> pods_;
  std::vector<std::string> unclaimed_;
  Account account_;
};

// Cards of a pool that are cut into units, where nothing says which card a unit is on.
struct Cut {
  std::int64_t cards = 0;
  std::int64_t unhealthy = 0;
  std::optional<std::int64_t> held_units;
};

// Adds the cut's cards to the pool's counts. Each held unit may be on a healthy card of its own, so
// that is what is assumed, and `unheld` becomes a bound where it may be otherwise.
void AddCut(Pool& pool, const Cut& cut, bool units_are_whole_cards);

// Sets the pool's `unheld` from its cards and from which of them the holdings name. `unplaced` is
// how many more cards the other holdings may be on.
void CountUnheldCards(Pool& pool, std::int64_t unplaced);

// Scales the shares on each card that is promised more than once, so that they sum to 1.
void ScaleOversubscribed(Pool& pool);

}  // namespace xpuview::scheme
