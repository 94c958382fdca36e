// Device plugins whose unit is one card.
#include <fmt/core.h>

#include "scheme/schemes.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

void CountResource(Tally& tally, std::string_view resource, std::string_view vendor) {
  const bool is_first = tally.PoolOf(vendor) == nullptr;
  Pool& pool = tally.AddPool(kWhole, vendor);
  // The vendor's labels are about its GPUs.
  if (resource == "npu.intel.com/accel") pool.model.clear();
  tally.HoldUnits(pool, resource, 1);
  tally.CountWholeCards(pool, resource, tally.SupplyOf(resource));
  // On a node with two models, the feature labels describe and count only one.
  const std::optional<std::int64_t> labelled = tally.CountLabel("nvidia.com/gpu.count");
  if (resource != kNvidiaGpu || !is_first || !labelled || !(labelled < pool.total)) return;
  pool.described = labelled;
  if (pool.total_is_estimate || *pool.total % *labelled != 0) return;
  pool.total_is_estimate = true;
  tally.Warn("estimate", pool,
             fmt::format("its {} units of {} are counted as cards of two models, but may be shares "
                         "of the {} that its labels count. To settle it, {}",
                         *pool.total, resource, *labelled, kDeclareUnits));
}

}  // namespace

void CountWhole(Tally& tally) {
  for (const std::string& resource : tally.Unclaimed()) {
    if (FindPlainResource(resource) != nullptr || tally.Declared(resource) != nullptr) {
      const DeclaredResource* declared = tally.Declared(resource);
      const bool says_whose = declared != nullptr && !declared->vendor.empty();
      CountResource(tally, resource,
                    says_whose ? declared->vendor : VendorOfResource(resource, Catalog()));
    }
  }
  // An unknown vendor's DRA pool may be these very cards.
  if (tally.PoolOf("nvidia") == nullptr && tally.PoolOf("") == nullptr &&
      tally.CountLabel("nvidia.com/gpu.count")) {
    CountResource(tally, kNvidiaGpu, "nvidia");
  }
}

void DoubtOverlaps(Tally& tally) {
  for (const Pool& shared : tally.pools()) {
    // For those, a label counts all cards.
    if (shared.scheme != "hami" || !shared.total || shared.vendor == "nvidia") continue;
    for (Pool& whole : tally.pools()) {
      if (whole.scheme != kWhole || whole.vendor != shared.vendor || !whole.total ||
          whole.total_is_estimate) {
        continue;
      }
      whole.total_is_estimate = true;
      tally.Warn("estimate", whole,
                 fmt::format("{} and {} are counted as different cards, but may be the same",
                             whole.resources.front(), shared.resources.front()));
    }
  }
}

}  // namespace xpuview::scheme
