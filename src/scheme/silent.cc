// Nodes that have cards by their labels or records but advertise none, as when the device plugin
// is down or still starting. They must not pass for nodes without cards.
#include "scheme/hardware.h"
#include "scheme/schemes.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

// Empty when nothing points to cards.
std::string_view LabelledVendor(const Tally& tally) {
  if (!tally.Label("node.kubernetes.io/npu.chip.name").empty() ||
      tally.Label("accelerator").starts_with("huawei-")) {
    return "ascend";
  }
  if (tally.Label("nvidia.com/gpu.present") == "true") return "nvidia";
  for (const PlainResource& resource : PlainResources()) {
    // Cambricon's label has no domain, so anyone may have set it.
    if (resource.vendor != "cambricon" && !LabelledModel(tally.node(), resource.vendor).empty()) {
      return resource.vendor;
    }
  }
  return {};
}

}  // namespace

void MarkSilentCards(Tally& tally) {
  if (!tally.pools().empty()) return;
  const std::int64_t shared = tally.Capacity(kGpuShareCount);
  const bool is_topology =
      tally.records().topology != nullptr || tally.Label("ack.node.gpu.schedule") == "topology";
  const std::string_view vendor = shared > 0 || is_topology ? "nvidia" : LabelledVendor(tally);
  if (vendor.empty()) return;

  Pool& pool = tally.AddPool(shared > 0 ? kGpuShare : is_topology ? kTopology : kWhole, vendor);
  if (shared > 0) pool.total = shared;
  pool.total_is_estimate = true;
  pool.advertised = false;
  tally.Warn("estimate", pool, "it has cards but advertises none. Is its device plugin running?");
}

}  // namespace xpuview::scheme
