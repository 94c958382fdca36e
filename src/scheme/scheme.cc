#include "scheme/scheme.h"

#include <algorithm>

#include "scheme/schemes.h"

namespace xpuview::scheme {

Account AccountFor(const NodeRecords& records) {
  Tally tally(records);
  // `nvidia.com/gpu` can mean slots, instances, replicas or cards: the more specific scheme first.
  for (const auto count :
       {CountGpuShare, CountTopology, CountHami, ClaimUncountedUnits, CountMig, CountReplicas,
        CountAscend, CountWhole, MarkUncountedShares, MarkSilentCards}) {
    count(tally);
  }
  Account account = std::move(tally).Finish();
  // A virtual node advertises a quota, not hardware.
  const bool is_virtual = records.node.meta.labels.Get("type") == "virtual-kubelet";
  if (is_virtual || records.node.meta.unreadable) {
    for (Pool& pool : account.pools) pool.total = pool.unhealthy = pool.unheld = std::nullopt;
  }
  if (is_virtual) {
    std::erase_if(account.warnings,
                  [](const Warning& warning) { return warning.code == "estimate"; });
  }
  return account;
}

std::string_view NodeOf(const Pod& pod) {
  return pod.node_name.empty() ? HamiReservedNode(pod) : pod.node_name;
}

std::vector<std::string_view> SchemeAndVendorNames() {
  std::vector<std::string_view> names = {
      "time-slicing", "mps",         "mig",    "hami",      "volcano-vgpu", "vnpu",  "dra",
      "kai",          "koordinator", "neuron", "partition", "shared",       "ascend"};
  for (const std::string_view vendor : WholeVendors()) {
    if (vendor != "nvidia") names.push_back(vendor);
  }
  return names;
}

bool ScalesShares(const Node& node) {
  const std::vector<StringMap::Entry> notes = node.meta.annotations.Entries();
  return node.capacity.Has(kGpuShareMemory) ||
         std::any_of(notes.begin(), notes.end(),
                     [](const StringMap::Entry& note) { return IsHamiAnnotation(note.first); });
}

bool IsAcceleratorResource(std::string_view name) {
  return IsExtendedResource(name) &&
         (IsWholeResource(name) || IsMigResource(name) || IsAscendResource(name) ||
          IsUncountedResource(name) || name.starts_with(kTopologyGpu));
}

bool IsAcceleratorPod(const Pod& pod) {
  return IsUncountedPod(pod) ||
         std::any_of(pod.requests.begin(), pod.requests.end(), [](const Resources::Entry& entry) {
           return !entry.amount.IsZero() && IsAcceleratorResource(entry.name);
         });
}

bool ReadsAnnotation(std::string_view key) {
  return IsGpuShareAnnotation(key) || IsTopologyAnnotation(key) || IsHamiAnnotation(key) ||
         IsUncountedAnnotation(key);
}

}  // namespace xpuview::scheme
