// Device plugins whose unit is one card.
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
  if (resource == kNvidiaGpu && is_first && labelled && labelled < pool.total) {
    pool.described = labelled;
  }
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

}  // namespace xpuview::scheme
