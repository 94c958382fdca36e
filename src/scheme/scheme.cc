#include "scheme/scheme.h"

#include <algorithm>

#include "base/text.h"
#include "scheme/schemes.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

Account Count(const NodeRecords& records, const ClusterFacts& facts) {
  Tally tally(records, facts);
  // `nvidia.com/gpu` can mean slots, instances, replicas or cards: the more specific scheme first.
  for (const auto count :
       {CountDra, CountGpuShare, CountTopology, CountHami, CountAscend, CountDeclaredParts,
        CountMig, CountReplicas, CountKoordinator, CountAmdPartitions, CountIntelShares,
        CountCambricon, CountNeuron, CountWhole, DoubtOverlaps, CountKai, MarkUncountedShares,
        MarkSilentCards}) {
    count(tally);
  }
  return std::move(tally).Finish();
}

Account CountWithoutNode(const NodeRecords& records, const ClusterFacts& facts) {
  const Node blank{.meta = {.name = std::string(records.name)}};
  NodeRecords with_blank = records;
  with_blank.node = &blank;
  Tally tally(with_blank, facts);
  if (!records.device_pools.empty() || !records.claimed.empty()) CountDra(tally);
  return std::move(tally).Finish();
}

}  // namespace

Account AccountFor(const NodeRecords& records, const ClusterFacts& facts) {
  if (records.node == nullptr) return CountWithoutNode(records, facts);
  const Node& node = *records.node;
  Account account = CountUnderBuiltInNames(records, facts, Count);
  DescribeAsDeclared(account, node, facts.catalog);
  // A virtual node advertises a quota, not hardware.
  const bool is_virtual = node.meta.labels.Get("type") == "virtual-kubelet";
  if (is_virtual || node.meta.unreadable) {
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

ConfigMap WithoutUnreadData(ConfigMap map) {
  std::vector<StringMap::Entry> data = map.data.Entries();
  std::erase_if(data, [](const StringMap::Entry& entry) {
    return !IsTopologyData(entry.first) && !IsDeviceInfoData(entry.first);
  });
  map.data = StringMap(std::move(data));
  return map;
}

std::vector<std::string> SchemeNames() {
  return {"time-slicing", "mps", "mig",         "hami",   "volcano-vgpu", "vnpu",
          "dra",          "kai", "koordinator", "neuron", "partition",    "shared"};
}

std::vector<std::string> VendorNames() {
  std::vector<std::string> names = {"ascend"};
  for (const PlainResource& resource : PlainResources()) AddUnique(names, resource.vendor);
  return names;
}

bool DependsOnNeighbours(const NodeRecords& records) {
  if (!records.claimed.empty()) return true;
  if (records.node == nullptr) return false;
  const auto has_record = [](const Meta& meta) {
    const std::vector<StringMap::Entry> notes = meta.annotations.Entries();
    return std::any_of(notes.begin(), notes.end(), [](const StringMap::Entry& note) {
      return IsHamiAnnotation(note.first) || IsKaiAnnotation(note.first) ||
             IsKoordinatorAnnotation(note.first);
    });
  };
  return records.node->capacity.Has(kGpuShareMemory) || has_record(records.node->meta) ||
         std::any_of(records.pods.begin(), records.pods.end(), [&](const Pod* pod) {
           return has_record(pod->meta) || IsPlaceholderPod(*pod);
         });
}

bool IsAcceleratorResource(std::string_view name, const ClusterFacts& facts) {
  if (!IsExtendedResource(name)) return false;
  const Catalog& catalog = facts.catalog;
  return !VendorOfResource(name, catalog).empty() ||
         !VendorOfDriver(DriverOfClass(ClassOfResource(name, facts), facts), catalog).empty();
}

bool IsAcceleratorPod(const Pod& pod, const ClusterFacts& facts) {
  return std::any_of(pod.requests.begin(), pod.requests.end(),
                     [&](const Resources::Entry& entry) {
                       return !entry.amount.IsZero() && IsAcceleratorResource(entry.name, facts);
                     }) ||
         AsksForFraction(pod) || HasHamiRecord(pod) || MayClaimAccelerator(pod, facts);
}

bool MayBeAcceleratorPod(const Pod& pod) {
  return !pod.claims.empty() || AsksForFraction(pod) || HasHamiRecord(pod) ||
         std::any_of(pod.requests.begin(), pod.requests.end(), [](const Resources::Entry& entry) {
           return !entry.amount.IsZero() && IsExtendedResource(entry.name);
         });
}

bool ReadsAnnotation(std::string_view key) {
  return IsGpuShareAnnotation(key) || IsTopologyAnnotation(key) || IsHamiAnnotation(key) ||
         IsAscendAnnotation(key) || IsKaiAnnotation(key) || IsKoordinatorAnnotation(key);
}

}  // namespace xpuview::scheme
