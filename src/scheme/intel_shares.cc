// Intel's GPU plugin with -shared-dev-num, which advertises each GPU that many times.
#include <algorithm>

#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

// The plugin leaves no label of its own, but those of feature discovery count the GPUs.
std::optional<std::int64_t> LabelledCards(const Tally& tally) {
  constexpr std::int64_t kMillicoresPerCard = 1000;
  if (const auto count = tally.CountLabel("gpu.intel.com/device.count")) return count;
  const std::int64_t millicores = tally.CountLabel("gpu.intel.com/millicores").value_or(0);
  if (millicores >= kMillicoresPerCard) return millicores / kMillicoresPerCard;
  for (const std::string_view key : {"gpu.intel.com/gpu-numbers", "gpu.intel.com/cards"}) {
    const std::string_view list = tally.Label(key);
    if (!list.empty()) return std::count(list.begin(), list.end(), '.') + 1;
  }
  std::int64_t devices = 0;
  for (const auto& [key, value] : tally.node().meta.labels.Entries()) {
    if (key.starts_with("gpu.intel.com/device-id.") && key.ends_with(".count")) {
      devices += tally.CountLabel(key).value_or(0);
    }
  }
  return devices > 0 ? std::optional(devices) : std::nullopt;
}

}  // namespace

void CountIntelShares(Tally& tally) {
  const auto resources = {"gpu.intel.com/i915", "gpu.intel.com/xe"};
  std::int64_t units = 0;
  for (const std::string_view resource : resources) {
    if (tally.IsUnclaimed(resource)) units += tally.Capacity(resource);
  }
  const std::optional<std::int64_t> cards = units > 0 ? LabelledCards(tally) : std::nullopt;
  if (!cards || units <= *cards) return;
  for (const std::string_view resource : resources) {
    if (!tally.IsUnclaimed(resource)) continue;
    tally.CountEqualParts(tally.AddPool("shared", "intel"), resource,
                          units % *cards == 0 ? std::optional(units / *cards) : std::nullopt,
                          kDeclareUnits);
  }
}

}  // namespace xpuview::scheme
