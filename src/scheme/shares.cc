#include "scheme/shares.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/dra_cards.h"

namespace xpuview::scheme {
namespace {

// The extender puts all of a pod's containers on one card.
std::optional<ShareDemand> GpuShareDemand(const Pod& pod) {
  const double memory = static_cast<double>(Units(pod.requests, kGpuShareMemory).value_or(0));
  const double cores = static_cast<double>(Units(pod.requests, kGpuShareCore).value_or(0));
  if (memory == 0 && cores == 0) return std::nullopt;
  ShareDemand demand{{{.memory = memory, .compute = cores}}};
  if (const auto cards = ParseInt(pod.meta.labels.Get(kGpuShareCount)); cards > 1) {
    const auto each = static_cast<double>(*cards);
    demand.asks = {{.cards = *cards, .memory = memory / each, .compute = cores / each}};
    demand.unevaluated =
        fmt::format("the label {}, which spreads a share over cards", kGpuShareCount);
  }
  return demand;
}

// The scheduler places such a pod, and the device plugin then refuses it.
std::optional<ShareDemand> ReplicaDemand(const Pool& pool, const Node& node, const Pod& pod) {
  const bool is_gkes =
      node.meta.labels.Get("cloud.google.com/gke-gpu-sharing-strategy") == "time-sharing";
  const bool is_gkes_mps =
      node.meta.labels.Get("cloud.google.com/gke-gpu-sharing-strategy") == "mps";
  // GKE's MPS gives several only where they cannot be of different cards.
  if (!is_gkes && (pool.scheme != "mps" || (is_gkes_mps && pool.total == 1))) return std::nullopt;
  for (const Container& container : pod.containers) {
    for (const std::string& resource : pool.resources) {
      if (!(Units(container.extended, resource) > 1)) continue;
      return ShareDemand{.refusal = fmt::format("under {} a container may have only one {}",
                                                is_gkes ? "GKE's time-sharing" : "MPS", resource)};
    }
  }
  return std::nullopt;
}

std::optional<ShareDemand> DemandUnder(const Pool& pool, const NodeRecords& records, const Pod& pod,
                                       const ClusterFacts& facts, bool with_fractions) {
  if (pool.scheme == "hami" || pool.scheme == "volcano-vgpu") {
    return HamiDemand(pool, records, pod, facts);
  }
  if (pool.scheme == kGpuShare) return GpuShareDemand(pod);
  if (pool.scheme == "koordinator") return KoordinatorDemand(pool, pod);
  if (pool.scheme == "kai" ||
      (with_fractions && pool.scheme == kWhole && pool.vendor == "nvidia")) {
    return KaiDemand(pool, pod);
  }
  if (pool.scheme == "mps" || pool.scheme == "time-slicing") {
    return ReplicaDemand(pool, *records.node, pod);
  }
  return std::nullopt;
}

}  // namespace

std::optional<ShareDemand> ShareDemandOf(const Pool& pool, const NodeRecords& records,
                                         const Pod& pod, const ClusterFacts& facts,
                                         bool with_fractions) {
  std::optional<ShareDemand> demand = DemandUnder(
      pool, records, UnderBuiltInNames(pod, *records.node, facts.catalog), facts, with_fractions);
  if (!demand) return demand;
  for (const DeclaredResource& declared : facts.catalog.resources) {
    if (std::ranges::count(demand->resources, declared.same_as) > 0) {
      AddUnique(demand->resources, declared.name);
    }
  }
  return demand;
}

WholeDevices WholeDevicesOf(const Pool& pool, const NodeRecords& records,
                            const ClusterFacts& facts) {
  std::vector<PooledDevice> devices = records.devices;
  std::erase_if(devices, [&](const PooledDevice& one) { return one.pool->driver != pool.driver; });
  Pool again{.vendor = pool.vendor, .model = pool.model};
  WholeDevices whole;
  for (const auto& [name, placement] : dra::AddCards(devices, facts, again)) {
    const std::string_view type = placement.device->attributes.Get("type");
    if (!placement.portion || type == "mig" || type == "vfio" ||
        std::min(placement.portion->memory, placement.portion->compute) < 1) {
      continue;
    }
    AddUnique(whole.cards, placement.card);
    whole.any_shareable |= placement.device->shareable;
  }
  return whole;
}

}  // namespace xpuview::scheme
