// Each scheme's own rule for giving a pod its parts of cards. Where there is none, a resource's
// units add up as Kubernetes adds them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scheme/scheme.h"

namespace xpuview::scheme {

// So much of each of so many cards, in the units of Card.
struct ShareAsk {
  std::int64_t cards = 1;
  double memory = 0;
  double memory_percent = 0;  // In place of that, and rounded down on each card.
  double compute = 0;
  double compute_percent = 0;  // Likewise.
  bool alone = false;          // On a card that nothing holds.
  bool at_start = false;       // An init container's, which has ended before the others start.

  bool IsWhole() const { return alone || memory_percent >= 100; }
};

struct ShareDemand {
  std::vector<ShareAsk> asks;
  std::vector<std::string> resources;  // That they stand for, which a node need not advertise.
  // HAMi's: a card with no cores left takes nothing more, and all of its cores are for one alone.
  bool guards_cores = false;
  bool by_share = false;  // A card is 1 of memory, of which a holding takes its share.
  std::string refusal;    // Why the scheme gives no card to such a request.
  std::string unevaluated;
};

// Absent unless the pod asks for cards that the pool's scheme hands out one by one.
// `with_fractions` is for a job of which some pods ask for KAI's.
std::optional<ShareDemand> ShareDemandOf(const Pool& pool, const NodeRecords& records,
                                         const Pod& pod, const ClusterFacts& facts,
                                         bool with_fractions);

// Whether the pod's own annotations let HAMi give it that card.
bool MayHaveCard(const Pod& pod, const Pool& pool, const Card& card);

// Under DRA, the IDs of the cards that a claim can have whole.
struct WholeDevices {
  std::vector<std::string> cards;
  bool any_shareable = false;
};
WholeDevices WholeDevicesOf(const Pool& pool, const NodeRecords& records,
                            const ClusterFacts& facts);

// While HAMi binds one pod to a node, it binds no other there.
inline constexpr std::string_view kHamiLock = "hami.io/mutex.lock";
inline constexpr Time kHamiLockTimeout = 300;  // After which it takes a lock over, by default.
struct NodeLock {
  std::optional<Time> since;
  std::string namespace_name;  // Empty, like the pod, in older releases.
  std::string pod;
};
std::optional<NodeLock> LockOf(const Node& node);

// The parts of ShareDemandOf, for a pod whose requests have their built-in names.
std::optional<ShareDemand> HamiDemand(const Pool& pool, const NodeRecords& records, const Pod& pod,
                                      const ClusterFacts& facts);
std::optional<ShareDemand> KaiDemand(const Pool& pool, const Pod& pod);
std::optional<ShareDemand> KoordinatorDemand(const Pool& pool, const Pod& pod);
Pod UnderBuiltInNames(Pod pod, const Node& node, const Catalog& catalog);

}  // namespace xpuview::scheme
