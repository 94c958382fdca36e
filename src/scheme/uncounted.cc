// Ways of sharing that are recognised but not turned into cards. Their nodes get unknown figures
// and a warning, where they would otherwise pass for nodes without cards or with idle ones.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/function_ref.h"
#include "base/text.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace {

struct Family {
  std::string_view prefix;
  std::string_view scheme;
  std::string_view vendor;
  // Its units are parts of cards that another resource counts, if the node has one.
  bool same_cards = false;
};

constexpr auto kFamilies = std::to_array<Family>({
    {"amd.com/cpx_", "partition", "amd"},
    {"amd.com/dpx_", "partition", "amd"},
    {"amd.com/qpx_", "partition", "amd"},
    {"amd.com/spx_", "partition", "amd"},
    {"amd.com/tpx_", "partition", "amd"},
    {"amd.com/gpu", "hami", "amd", true},
    {"aws.amazon.com/neuron", "neuron", "aws", true},
    {"cambricon.com/", "shared", "cambricon"},
    {"enflame.com/", "shared", "enflame", true},
    {"huawei.com/Ascend", "shared", "ascend"},
    {"huawei.com/npu-core", "vnpu", "ascend"},
    {"hygon.com/dcu", "hami", "hygon"},
    {"iluvatar.ai/", "hami", "iluvatar"},
    {"koordinator.sh/gpu", "koordinator", "nvidia", true},
    {"kunlunxin.com/vxpu", "hami", "kunlunxin"},
    {"metax-tech.com/", "hami", "metax", true},
    {"mthreads.com/", "hami", "mthreads"},
    {"nvidia.com/gpu", "hami", "nvidia", true},
    {"volcano.sh/gpu-", "volcano-vgpu", "nvidia", true},
    {"volcano.sh/vgpu-", "volcano-vgpu", "nvidia", true},
});

const Family* FamilyOf(std::string_view resource) {
  const auto* family = std::find_if(kFamilies.begin(), kFamilies.end(), [&](const Family& known) {
    return resource.starts_with(known.prefix);
  });
  return family != kFamilies.end() ? family : nullptr;
}

Pool* FindPool(Tally& tally, FunctionRef<bool(const Pool&)> matches) {
  const auto found = std::find_if(tally.pools().begin(), tally.pools().end(), matches);
  return found != tally.pools().end() ? &*found : nullptr;
}

// The pool of unknown size for that scheme, which is added and warned of once.
Pool& UncountedPool(Tally& tally, std::string_view scheme, std::string_view vendor,
                    std::string_view evidence) {
  Pool* known = FindPool(tally, [&](const Pool& pool) {
    return pool.scheme == scheme && pool.vendor == vendor && !pool.total;
  });
  if (known != nullptr) return *known;
  Pool& pool = tally.AddPool(scheme, vendor, "");
  tally.Warn("uncounted", pool,
             fmt::format("cards handed out through {} are not counted by this version", evidence));
  return pool;
}

// Gives `pool` a holding of unknown size for each such pod, and unsettles the ones they have there.
void HoldUnknown(Tally& tally, Pool& pool, std::string_view evidence,
                 FunctionRef<bool(const Pod&)> takes_part) {
  bool any = false;
  for (const Pod* pod : tally.pods()) {
    if (!takes_part(*pod)) continue;
    std::erase_if(pool.holdings, [&](const Holding& holding) { return holding.pod == pod; });
    pool.holdings.push_back({.pod = pod});
    any = true;
  }
  if (!any || !pool.total) return;
  pool.unheld.reset();
  tally.Warn("uncounted", pool,
             fmt::format("shares held through {} are not counted by this version", evidence));
}

bool IsKaiPod(const Pod& pod) {
  return pod.meta.annotations.Find("gpu-fraction") || pod.meta.annotations.Find("gpu-memory");
}

constexpr std::string_view kMountedChips = "huawei.com/AscendReal";
constexpr std::string_view kSoftShareQuota = "huawei.com/scheduler.softShareDev.aicoreQuota";

// A replica's ID has a number after the chip's: Ascend310P-0-7.
bool HasAscendReplica(const Pod* pod) {
  const std::string_view mounted = pod->meta.annotations.Get(kMountedChips);
  const std::vector<std::string_view> parts = Split(mounted.substr(0, mounted.find(',')), '-');
  return (parts.size() == 3 && ParseInt(parts[1]) && ParseInt(parts[2])) ||
         pod->meta.annotations.Find(kSoftShareQuota);
}

// Shared chips are advertised under the name of whole ones, as replicas or percentages.
bool SharesAscendChips(const Tally& tally, std::string_view resource) {
  constexpr std::int64_t kPercent = 100;
  return tally.Label("huawei.com/scheduler.chip1softsharedev.enable") == "true" ||
         Units(tally.node().capacity, resource) >= kPercent ||
         std::any_of(tally.pods().begin(), tally.pods().end(), HasAscendReplica);
}

Pool& PoolFor(Tally& tally, const Family& family, std::string_view evidence) {
  Pool* counted = FindPool(tally, [&](const Pool& pool) { return pool.vendor == family.vendor; });
  if (counted != nullptr && family.same_cards) return *counted;
  return UncountedPool(tally, family.scheme, family.vendor, evidence);
}

void ClaimAs(Tally& tally, std::string_view resource, std::string_view scheme,
             std::string_view vendor, std::string_view evidence) {
  if (!tally.IsUnclaimed(resource)) return;
  tally.HoldUnits(UncountedPool(tally, scheme, vendor, evidence), resource, std::nullopt);
}

}  // namespace

bool MayUseDra(const Tally& tally) {
  if (tally.records().slices_listed || !tally.records().slices.empty()) {
    return !tally.records().slices.empty();
  }
  // Without the slices, a claim on a node that advertises no cards may well be for one.
  const Resources& capacity = tally.node().capacity;
  return std::any_of(tally.pods().begin(), tally.pods().end(),
                     [](const Pod* pod) { return pod->has_claims; }) &&
         std::none_of(capacity.begin(), capacity.end(), [](const Resources::Entry& entry) {
           return !entry.amount.IsZero() && IsAcceleratorResource(entry.name);
         });
}

void ClaimUncountedUnits(Tally& tally) {
  const std::string_view partition = tally.Label("amd.com/compute-memory-partition");
  if (!partition.empty() && !partition.starts_with("spx")) {
    ClaimAs(tally, "amd.com/gpu", "partition", "amd", "AMD's partitions");
  }
  for (const std::string_view resource : {"huawei.com/Ascend310P", "huawei.com/Ascend910"}) {
    if (tally.IsUnclaimed(resource) && SharesAscendChips(tally, resource)) {
      ClaimAs(tally, resource, "shared", "ascend", "Ascend's shared chips");
    }
  }
  const auto intel_cards = tally.CountLabel("gpu.intel.com/device.count");
  for (const std::string_view resource : {"gpu.intel.com/i915", "gpu.intel.com/xe"}) {
    if (intel_cards && Units(tally.node().capacity, resource) > intel_cards) {
      ClaimAs(tally, resource, "shared", "intel", "Intel's shared devices");
    }
  }
  struct Register {
    std::string_view key;
    std::string_view resource;
    std::string_view vendor;
  };
  for (const auto& [key, resource, vendor] :
       {Register{"hami.io/node-amd-register", "amd.com/gpu", "amd"},
        Register{"hami.io/node-biren-register", "birentech.com/gpu", "biren"},
        Register{"hami.io/node-va-register", "vastaitech.com/va", "vastai"}}) {
    if (tally.node().meta.annotations.Find(key)) ClaimAs(tally, resource, "hami", vendor, key);
  }
  // A limit that the node does not advertise is served by a claim.
  if (!tally.records().slices.empty() && !tally.Advertises(kNvidiaGpu)) {
    ClaimAs(tally, kNvidiaGpu, "dra", "", "DRA");
  }
}

void MarkUncountedShares(Tally& tally) {
  for (const std::string& resource : tally.Unclaimed()) {
    const Family* family = FamilyOf(resource);
    if (family == nullptr) continue;
    Pool& pool = PoolFor(tally, *family, resource);
    tally.Claim(pool, resource);
    HoldUnknown(tally, pool, resource, [&](const Pod& pod) { return pod.requests.Has(resource); });
  }
  const std::vector<const Pod*>& pods = tally.pods();
  if (std::any_of(pods.begin(), pods.end(), [](const Pod* pod) { return IsKaiPod(*pod); })) {
    const std::string_view evidence = "KAI's fractions";
    HoldUnknown(tally, PoolFor(tally, {"", "kai", "nvidia", true}, evidence), evidence,
                [](const Pod& pod) { return IsKaiPod(pod); });
  }
  if (MayUseDra(tally)) {
    HoldUnknown(tally, UncountedPool(tally, "dra", "", "DRA"), "DRA",
                [](const Pod& pod) { return pod.has_claims; });
  }
}

bool IsUncountedResource(std::string_view name) { return FamilyOf(name) != nullptr; }

bool IsUncountedPod(const Pod& pod) { return pod.has_claims || IsKaiPod(pod); }

bool IsUncountedAnnotation(std::string_view key) {
  return key == "gpu-fraction" || key == "gpu-memory" || key == kMountedChips ||
         key == kSoftShareQuota;
}

bool IsAcceleratorSlice(const ResourceSlice& slice) {
  const std::string_view kind = std::string_view(slice.driver).substr(0, slice.driver.find('.'));
  return kind == "gpu" || kind == "npu" || kind == "tpu" || kind == "gaudi" || kind == "neuron";
}

}  // namespace xpuview::scheme
