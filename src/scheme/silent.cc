// Nodes that have cards by their labels or records but advertise none, as when the device plugin
// is down or still starting. They must not pass for nodes without cards.
#include "scheme/model_name.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {

void MarkSilentCards(Tally& tally) {
  if (!tally.pools().empty()) return;
  const std::string model = NvidiaModel(tally.node());
  const std::int64_t shared = Units(tally.node().capacity, kGpuShareCount).value_or(0);
  const bool is_ascend = !tally.Label("node.kubernetes.io/npu.chip.name").empty() ||
                         tally.Label("accelerator").starts_with("huawei-");
  const bool is_topology =
      tally.records().topology != nullptr || tally.Label("ack.node.gpu.schedule") == "topology";
  const bool is_nvidia = !model.empty() || tally.Label("nvidia.com/gpu.present") == "true";
  if (!is_nvidia && shared == 0 && !is_ascend && !is_topology) return;

  Pool& pool = tally.AddPool(shared > 0    ? kGpuShare
                             : is_topology ? kTopology
                                           : kWhole,
                             is_ascend ? "ascend" : "nvidia", model);
  if (shared > 0) pool.total = shared;
  pool.total_is_estimate = true;
  pool.unheld = 0;
  tally.Warn("estimate", pool, "it has cards but advertises none. Is its device plugin running?");
}

}  // namespace xpuview::scheme
