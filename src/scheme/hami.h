// The parts of the HAMi scheme, which Volcano vGPU follows too.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scheme/tally.h"

namespace xpuview::scheme::hami {

// Where the list of a node's cards comes from.
enum class Listing {
  kRegister,  // An annotation in HAMi's CSV or JSON,
  kMetax,     // or in a vendor's own JSON.
  kEnflame,
  kCores,  // None: the capacity of the core resource has `whole_cores` for each card,
  kCount,  // or that of the count resource has one.
};

// How one vendor's cards are recorded and asked for.
struct Layout {
  std::string vendor;
  Listing listing = Listing::kRegister;
  std::string node_key;  // Without a register, the middle of its made-up card IDs.
  std::string pod_key;
  std::string count;  // The resources.
  std::string memory;
  std::string cores;
  double memory_unit = 1;          // MiB in one requested unit.
  std::int64_t whole_cores = 100;  // The request for all of a card's.
  std::string scheme = "hami";
  std::string same_cards;  // A plain resource under which they may be advertised too.

  bool IsVolcano() const { return scheme != "hami"; }
};

// Those that the node's annotations, resources or pods point to. Newer records come first.
std::vector<Layout> LayoutsOn(const Tally& tally);

// The cards of a register annotation; absent if it is garbled.
std::optional<std::vector<Card>> ParseRegister(std::string_view text, const Layout& layout);

// All that a pod has of one card, in the register's units.
struct Part {
  std::string card;
  double memory = 0;
  double cores = 0;
  std::int64_t slots = 0;
  std::string container;  // Empty unless it is known to be just one's.
};
// Absent if the pod's record is garbled or names no card.
std::optional<std::vector<Part>> ParseAllocation(const Pod& pod, std::string_view text,
                                                 const Layout& layout);

// The 3 of `NODE-kunlun-3`; absent for an ID of another form or node.
std::optional<std::int64_t> IndexInId(std::string_view id, std::string_view node);

// Adds the holdings of all pods to a pool that has its cards.
void HoldShares(Tally& tally, Pool& pool, const Layout& layout);

inline constexpr std::string_view kMigRecord = "hami.io/vgpu-mig-allocations";
inline constexpr std::string_view kSoftSliceMode = "huawei.com/vnpu-mode";
inline constexpr std::string_view kNvidiaPercentage = "nvidia.com/gpumem-percentage";
inline constexpr std::string_view kVolcanoPercentage = "volcano.sh/vgpu-memory-percentage";

}  // namespace xpuview::scheme::hami
