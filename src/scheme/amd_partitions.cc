// AMD's compute partitions: advertised as amd.com/gpu under `single` naming, and under `mixed` as a
// resource for each mode, such as amd.com/cpx_nps4.
#include <fmt/core.h>

#include "base/text.h"
#include "scheme/hardware.h"
#include "scheme/schemes.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

constexpr std::string_view kGpu = "amd.com/gpu";

// CPX makes a partition of each compute die. Absent for a model that we do not know.
std::optional<std::int64_t> ComputeDies(const Tally& tally, std::string_view model) {
  const std::string_view id = AmdLabel(tally.node(), "amd.com/gpu.device-id").value;
  if (Contains(model, "MI300A") || id == "74a0") return 6;
  if (Contains(model, "MI308") || Contains(model, "MI350P") || id == "74a2" || id == "75a8") {
    return 4;
  }
  for (const std::string_view name : {"MI300X", "MI325X", "MI350X", "MI355X"}) {
    if (Contains(model, name)) return 8;
  }
  if (id == "74a1" || id == "74a5" || id == "75a0" || id == "75a3") return 8;
  return std::nullopt;
}

// `mode` starts like `cpx`.
void CountMode(Tally& tally, std::string_view resource, std::string_view mode) {
  constexpr std::int64_t kUsualDies = 8;
  Pool& pool = tally.AddPool(mode.starts_with("spx") ? kWhole : "partition", "amd");
  const std::optional<std::int64_t> dies = ComputeDies(tally, pool.model);
  std::optional<std::int64_t> parts;
  if (mode.starts_with("spx")) parts = 1;
  if (mode.starts_with("dpx")) parts = 2;
  if (mode.starts_with("tpx")) parts = 3;
  if (mode.starts_with("qpx")) parts = 4;
  if (mode.starts_with("cpx")) parts = dies.value_or(kUsualDies);
  tally.CountEqualParts(pool, resource, parts, kDeclareUnits);
  // The label has the memory of a partition, rounded.
  if (parts != 1) pool.memory_bytes.reset();
  if (!pool.total || dies || !mode.starts_with("cpx")) return;
  pool.total_is_estimate = true;
  tally.Warn("estimate", pool,
             fmt::format("no label names its model, so a card is taken to have {} CPX partitions",
                         kUsualDies));
}

// The mode's label is off by default, but the count of PCI devices gives partitions away.
void CountUnlabelled(Tally& tally) {
  const std::int64_t cards = AmdLabel(tally.node(), "amd.com/gpu.device-id").count.value_or(0);
  const std::int64_t units = tally.Capacity(kGpu);
  if (cards <= 0 || units <= cards || units % cards != 0) return;
  Pool& pool = tally.AddPool("partition", "amd");
  tally.CountEqualParts(pool, kGpu, units / cards, kDeclareUnits);
  pool.memory_bytes.reset();
  pool.total_is_estimate = true;
}

}  // namespace

void CountAmdPartitions(Tally& tally) {
  for (const std::string& resource : tally.Unclaimed()) {
    const Family* family = FamilyOf(resource);
    if (family != nullptr && family->vendor == "amd" && family->scheme == "partition") {
      CountMode(tally, resource, WithoutDomain(resource));
    }
  }
  if (!tally.IsUnclaimed(kGpu)) return;
  std::string_view mode = tally.Label("amd.com/gpu.compute-memory-partition");
  if (mode.empty()) mode = tally.Label("amd.com/compute-memory-partition");
  if (mode.empty()) return CountUnlabelled(tally);
  if (!mode.starts_with("spx")) CountMode(tally, kGpu, mode);
}

}  // namespace xpuview::scheme
