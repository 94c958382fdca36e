// What HAMi's scheduler, or Volcano's, would look for on a node's cards.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/hami.h"
#include "scheme/shares.h"

namespace xpuview::scheme {
namespace hami {
namespace {

constexpr std::string_view kUseType = "nvidia.com/use-gputype";
constexpr std::string_view kAvoidType = "nvidia.com/nouse-gputype";
constexpr std::string_view kUseId = "nvidia.com/use-gpuuuid";
constexpr std::string_view kAvoidId = "nvidia.com/nouse-gpuuuid";
constexpr std::string_view kMode = "nvidia.com/vgpu-mode";
constexpr std::string_view kNuma = "nvidia.com/numa-bind";
constexpr std::string_view kPolicy = "hami.io/gpu-scheduler-policy";

// The sizes of a chip's hard slices in MiB, as HAMi's chart sets them.
std::vector<double> SlicesOf(std::string_view chip) {
  if (chip == "Ascend310P") return {3072, 6144, 12288};
  if (chip == "Ascend910A") return {2184, 4369, 8738, 17476};
  if (chip == "Ascend910B2") return {8192, 16384, 32768};
  if (chip == "Ascend910B4") return {8192, 16384};
  if (chip == "Ascend910B3" || chip == "Ascend910B4-1" || chip == "Ascend910C") {
    return {16384, 32768};
  }
  return {};
}

// Its webhook rounds a request up to a slice, or else to the whole chip.
void RoundToSlice(const Layout& layout, const Pool& pool, ShareAsk& ask, ShareDemand& demand) {
  const std::string_view chip = WithoutDomain(layout.count);
  const std::vector<double> slices = SlicesOf(chip);
  if (ask.compute > 0) {
    demand.refusal =
        fmt::format("HAMi takes {} only with {}: hami-core", layout.cores, kSoftSliceMode);
  }
  if (chip == "Ascend910C") demand.unevaluated = "HAMi's pairing of Ascend 910C chips";
  if (ask.memory == 0) return;
  const auto slice = std::ranges::lower_bound(slices, ask.memory);
  // A 310P has more than it offers.
  const double size = chip == "Ascend310P" ? 24576 : pool.cards.front().memory;
  if (slices.empty()) {
    demand.unevaluated = fmt::format("the sizes of HAMi's slices of {}", chip);
  } else if (slice != slices.end()) {
    ask.memory = *slice;
    if (ask.cards > 1) demand.refusal = "HAMi gives a container slices of only one Ascend chip";
  } else if (ask.memory <= size) {
    ask = {.cards = ask.cards, .memory_percent = kPercent, .at_start = ask.at_start};
  }
}

// The count resource comes first among the pool's, and may have been renamed.
std::optional<Layout> LayoutOf(const Pool& pool, const Tally& tally) {
  std::optional<Layout> found;
  for (Layout& layout : LayoutsOn(tally)) {
    if (layout.vendor != pool.vendor || layout.scheme != pool.scheme) continue;
    if (!found || std::ranges::count(pool.resources, layout.count) > 0) found = std::move(layout);
  }
  if (found && !pool.resources.empty() && std::ranges::count(pool.resources, found->count) == 0) {
    found->count = pool.resources.front();
  }
  return found;
}

std::optional<ShareAsk> AskOf(const Container& container, const Layout& layout) {
  const auto amount = [&](std::string_view name) {
    return static_cast<double>(container.extended.Get(name).Whole().value_or(0));
  };
  const double count = amount(layout.count);
  const double memory = amount(layout.memory);
  const double cores = amount(layout.cores);
  const double percent = layout.vendor != "nvidia"
                             ? 0
                             : amount(layout.IsVolcano() ? kVolcanoPercentage : kNvidiaPercentage);
  if (count + memory + cores + percent == 0) return std::nullopt;
  // A sidecar keeps its part, though HAMi 2.10 would give that out again.
  ShareAsk ask{.cards = static_cast<std::int64_t>(std::clamp<double>(count, 1, 2 * kMostCards)),
               .at_start = container.role == ContainerRole::kInit};
  if (layout.memory.empty()) return ask;
  // MetaX's may have a suffix, which makes it bytes.
  const bool is_bytes = layout.listing == Listing::kMetax && memory >= kMebibyte;
  ask.memory = is_bytes ? memory / kMebibyte : memory * layout.memory_unit;
  if (memory == 0) {
    ask.memory_percent = percent > 0 ? std::min<double>(percent, kPercent) : kPercent;
  }
  (layout.vendor == "amd" ? ask.compute_percent : ask.compute) =
      std::min(cores, static_cast<double>(layout.whole_cores));
  return ask;
}

std::string UnevaluatedOf(const Pod& pod, const Layout& layout) {
  const StringMap& notes = pod.meta.annotations;
  if (layout.vendor == "kunlunxin" || layout.listing == Listing::kEnflame) {
    return fmt::format("HAMi's own sizes and groups of {} cards", layout.vendor);
  }
  if (layout.vendor != "nvidia" || layout.IsVolcano()) return {};
  if (notes.Find(kMode)) return fmt::format("HAMi's annotation {}", kMode);
  return Lowercase(notes.Get(kNuma)) == "true" ? fmt::format("HAMi's annotation {}", kNuma) : "";
}

// Absent for an empty list, which constrains nothing.
template <typename Matches>
std::optional<bool> Lists(std::string_view list, const Matches& matches) {
  if (Trim(list).empty()) return std::nullopt;
  return std::ranges::any_of(Split(list, ','), [&](std::string_view word) {
    return !Trim(word).empty() && matches(Trim(word));
  });
}

}  // namespace
}  // namespace hami

std::optional<ShareDemand> HamiDemand(const Pool& pool, const NodeRecords& records, const Pod& pod,
                                      const ClusterFacts& facts) {
  using namespace hami;
  const std::optional<Layout> layout = LayoutOf(pool, Tally(records, facts));
  if (!layout) return std::nullopt;
  const StringMap& notes = pod.meta.annotations;
  const bool is_hard = layout->vendor == "ascend" && notes.Get(kSoftSliceMode) != "hami-core";
  ShareDemand demand{.guards_cores = !is_hard && !layout->memory.empty(),
                     .unevaluated = UnevaluatedOf(pod, *layout)};
  for (const Container& container : pod.containers) {
    std::optional<ShareAsk> ask = AskOf(container, *layout);
    if (!ask) continue;
    if (is_hard && !pool.cards.empty()) RoundToSlice(*layout, pool, *ask, demand);
    // A soft slice's cores are percent, whatever the register counts.
    if (layout->vendor == "ascend") ask->compute_percent = std::exchange(ask->compute, 0);
    ask->alone = Contains(notes.Get(kPolicy), "mutex");
    demand.asks.push_back(*ask);
  }
  if (demand.asks.empty()) return std::nullopt;
  demand.resources = {layout->count, layout->memory, layout->cores, "nvidia.com/priority",
                      std::string(layout->IsVolcano() ? kVolcanoPercentage : kNvidiaPercentage)};
  std::erase(demand.resources, "");
  return demand;
}

bool MayHaveCard(const Pod& pod, const Pool& pool, const Card& card) {
  using namespace hami;
  const StringMap& notes = pod.meta.annotations;
  if (notes.empty() || pool.vendor != "nvidia" ||
      (pool.scheme != "hami" && pool.scheme != "volcano-vgpu")) {
    return true;
  }
  const auto is_type = [&](std::string_view type) {
    return Contains(Lowercase(card.raw_model), Lowercase(type));
  };
  const auto is_id = [&](std::string_view id) { return id == card.id; };
  return Lists(notes.Get(kUseType), is_type) != false &&
         Lists(notes.Get(kAvoidType), is_type) != true &&
         Lists(notes.Get(kUseId), is_id) != false && Lists(notes.Get(kAvoidId), is_id) != true;
}

std::optional<NodeLock> LockOf(const Node& node) {
  const std::string_view text = Trim(node.meta.annotations.Get(kHamiLock));
  if (text.empty()) return std::nullopt;
  std::vector<std::string_view> parts = Split(text, ',');
  parts.resize(3);
  return NodeLock{ParseTime(parts[0]), std::string(parts[1]), std::string(parts[2])};
}

bool BearsOnPlacing(std::string_view key) {
  using namespace hami;
  return key == kUseType || key == kAvoidType || key == kUseId || key == kAvoidId || key == kMode ||
         key == kNuma || key == kPolicy || key == kHamiLock;
}

}  // namespace xpuview::scheme
