// Device plugins whose unit is one card.
#include <algorithm>
#include <array>

#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

struct PlainResource {
  std::string_view name;
  std::string_view vendor;
  std::string_view model_label;
};

constexpr auto kPlainResources = std::to_array<PlainResource>({
    {kNvidiaGpu, "nvidia", ""},
    {"amd.com/gpu", "amd", "amd.com/gpu.product-name"},
    {"aws.amazon.com/neuron", "aws", ""},
    {"birentech.com/gpu", "biren", ""},
    {"cambricon.com/mlu", "cambricon", "Model"},
    {"cambricon.com/mlu370", "cambricon", "Model"},
    {"enflame.com/gcu", "enflame", ""},
    {"google.com/tpu", "google", "cloud.google.com/gke-tpu-accelerator"},
    {"gpu.intel.com/i915", "intel", "gpu.intel.com/product"},
    {"gpu.intel.com/xe", "intel", "gpu.intel.com/product"},
    {"habana.ai/gaudi", "habana", ""},
    {"hygon.com/dcu", "hygon", ""},
    {"iluvatar.ai/gpu", "iluvatar", ""},
    {"iluvatar.com/gpu", "iluvatar", ""},
    {"kunlunxin.com/xpu", "kunlunxin", ""},
    {"metax-tech.com/gpu", "metax", ""},
    {"mthreads.com/gpu", "mthreads", ""},
    {"npu.intel.com/accel", "intel", ""},
    {"vastaitech.com/va", "vastai", ""},
});

void CountResource(Tally& tally, const PlainResource& resource) {
  const std::string model = resource.name == kNvidiaGpu
                                ? NvidiaModel(tally.node())
                                : ModelName(tally.Label(resource.model_label));
  Pool& pool = tally.AddPool(kWhole, resource.vendor, model);
  const std::optional<std::int64_t> held = tally.HoldUnits(pool, resource.name, 1);
  tally.CountWholeCards(pool, resource.name, tally.SupplyOf(resource.name), held);
}

}  // namespace

void CountWhole(Tally& tally) {
  const auto& pools = tally.pools();
  const bool only_labelled = tally.CountLabel("nvidia.com/gpu.count") && !MayUseDra(tally) &&
                             std::none_of(pools.begin(), pools.end(),
                                          [](const Pool& pool) { return pool.vendor == "nvidia"; });
  for (const PlainResource& resource : kPlainResources) {
    if (tally.IsUnclaimed(resource.name) || (resource.name == kNvidiaGpu && only_labelled)) {
      CountResource(tally, resource);
    }
  }
}

std::vector<std::string_view> WholeVendors() {
  std::vector<std::string_view> vendors;
  vendors.reserve(kPlainResources.size());
  for (const PlainResource& resource : kPlainResources) vendors.push_back(resource.vendor);
  return vendors;
}

bool IsWholeResource(std::string_view name) {
  return std::any_of(kPlainResources.begin(), kPlainResources.end(),
                     [&](const PlainResource& resource) { return resource.name == name; });
}

}  // namespace xpuview::scheme
