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

inline constexpr std::int64_t kPercent = 100;
inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;

inline std::int64_t DivideUp(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
inline double Ratio(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}
// The fewest cards that hold so much.
std::int64_t CardsToHold(double share);

// The whole units of a resource in `resources`. Absent when unreadable or absurdly many.
std::optional<std::int64_t> Units(const Resources& resources, std::string_view name);

// Empty unless just one container requests it.
std::string SoleContainer(const Pod& pod, std::string_view resource);

// The pod's request of a resource, on no known card. Each unit may be on a card of its own.
Holding UnplacedUnits(const Pod& pod, std::string_view resource,
                      std::optional<double> share_per_unit);

// The card of that index, which is added if no record has named it yet.
Card& CardAt(Pool& pool, std::int64_t index);

// Counts the pool's unhealthy cards: those that are marked so, or the `lost` of which the kubelet
// knows if they are more. It does not say which those are.
void CountUnhealthy(Pool& pool, std::int64_t lost);

// What a node advertises of one resource. Unhealthy devices stay in capacity and leave allocatable.
struct Supply {
  std::int64_t capacity = 0;
  std::int64_t unhealthy = 0;
};

// One node's account while the schemes work on it. A scheme gives a pool its total, its unhealthy
// count, its cards and its holdings; what is unheld follows from those.
class Tally {
 public:
  // `records` has a node.
  Tally(const NodeRecords& records, const ClusterFacts& facts);

  const NodeRecords& records() const { return records_; }
  const ClusterFacts& facts() const { return facts_; }
  const Node& node() const { return *records_.node; }
  std::string_view Label(std::string_view key) const { return node().meta.labels.Get(key); }
  // Absent unless the label is a positive number.
  std::optional<std::int64_t> CountLabel(std::string_view key) const;
  // The pods that have not finished.
  const std::vector<const Pod*>& pods() const { return pods_; }
  // Null when the settings say nothing of that resource on this node.
  const DeclaredResource* Declared(std::string_view resource) const {
    return facts_.catalog.Find(resource, node().meta.labels);
  }

  // Extended resources that the node advertises or a pod holds, and no scheme has claimed. Sorted.
  std::vector<std::string> Unclaimed() const { return unclaimed_; }
  bool IsUnclaimed(std::string_view resource) const;
  bool Advertises(std::string_view resource) const { return node().capacity.Has(resource); }
  // 0 also when it cannot be read.
  std::int64_t Capacity(std::string_view resource) const {
    return Units(node().capacity, resource).value_or(0);
  }
  std::optional<Supply> SupplyOf(std::string_view resource) const;

  // With the model and memory that the node's labels give for that vendor.
  Pool NewPool(std::string_view scheme, std::string_view vendor) const;
  // Adds such a one. The reference lasts until the next call.
  Pool& AddPool(std::string_view scheme, std::string_view vendor);
  std::vector<Pool>& pools() { return account_.pools; }
  // The first; null if there is none.
  Pool* PoolOf(std::string_view vendor);
  void Claim(Pool& pool, std::string_view resource);

  // Claims `resource` and adds a holding, on no known card, for each pod that requests it.
  void HoldUnits(Pool& pool, std::string_view resource, std::optional<double> share_per_unit);

  // Sets the counts of a pool whose units are whole cards.
  void CountWholeCards(Pool& pool, std::string_view resource, std::optional<Supply> supply);
  // Counts and holds a resource of which each card has `per_card` equal units. If the capacity
  // does not bear that out, the figures are unknown, and the warning ends with `advice`.
  void CountEqualParts(Pool& pool, std::string_view resource, std::optional<std::int64_t> per_card,
                       std::string_view advice);
  // For a pool of whole cards: believes neither of two holdings that name the same one.
  void DoubtClashes(Pool& pool);

  void Warn(std::string_view code, const Pool& pool, std::string message);
  // For a record that cannot be understood. `key` says where in the object it is.
  void WarnGarbled(const Pool& pool, const Meta& object, std::string_view key);

  Account Finish() &&;

 private:
  const NodeRecords& records_;
  const ClusterFacts& facts_;
  std::vector<const Pod*> pods_;
  std::vector<std::string> unclaimed_;
  Account account_;
};

// How a user can tell us what the API does not.
inline constexpr std::string_view kDeclareUnits = "declare its unitsPerCard in the settings file";

}  // namespace xpuview::scheme
