#include "state/snapshot.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "kube/kinds.h"
#include "model/fault.h"
#include "scheme/scheme.h"
#include "state/owners.h"
#include "state/plan.h"

namespace xpuview::state {
namespace {

std::set<const Workload*> WorkloadsInUse(const Cluster& cluster) {
  std::set<const Workload*> used;
  const auto add_ancestors = [&](const Meta& child, const Owner& owner) {
    for (const Ancestor& ancestor : AncestorsOf(cluster, child, owner)) {
      used.insert(ancestor.workload);
    }
  };
  for (const Pod* pod : cluster.pods()) {
    add_ancestors(pod->meta, *pod->owner);
    used.insert(FindPodGroup(cluster, *pod));
  }
  for (const Workload* workload : cluster.workloads()) {
    if (workload->queued.empty() && workload->templates.empty() && !workload->paused &&
        !workload->meta.unreadable) {
      continue;
    }
    used.insert(workload);
    add_ancestors(workload->meta, workload->owner);
  }
  return used;
}

std::size_t CountNodesWithHolds(const Cluster& cluster) {
  if (cluster.faults() == nullptr) return 0;
  return std::ranges::count_if(*cluster.faults(), [](const NodeFaults& faults) {
    return std::ranges::any_of(*faults, [](const Fault& fault) { return fault.hold > 0; });
  });
}

}  // namespace

Needs SnapshotNeeds() {
  return {.every_pod = true,
          .finished = true,
          .events = true,
          .jobs = true,
          .demand = true,
          .scheduling = true,
          .setbacks = true,
          .usage = true,
          .history = kUsualWindow,
          .source_health = true,
          .faults = true,
          .group_use = Needs::GroupUse::kNeeded};
}

Snapshot SnapshotOf(const Cluster& cluster) {
  const Provenance& provenance = cluster.provenance();
  Snapshot snapshot{{.written_by = "xpuview " XPUVIEW_VERSION, .as_of = provenance.as_of},
                    cluster.facts().catalog};
  SnapshotHeader& header = snapshot.header;
  const std::span<const ResourceGroup> groups = cluster.groups().defined();
  snapshot.catalog.groups.defined.assign(groups.begin(), groups.end());
  header.groups_from = !cluster.groups().known() ? kGroupsUnknown
                       : groups.empty()          ? ""
                                                 : NameOf(groups.front().origin);
  for (std::size_t kind = 0; kind < kKindCount; ++kind) {
    if (provenance.coverage[kind] == Coverage::kNone) continue;
    (provenance.coverage[kind] == Coverage::kAll ? header.listed : header.partly_listed)
        .emplace_back(kSnapshotKinds[kind]);
  }
  // The others follow from the records, and will again.
  std::copy_if(provenance.warnings.begin(), provenance.warnings.end(),
               std::back_inserter(header.warnings), [](const Warning& warning) {
                 return warning.code != "not-listed" && warning.source != kMetricsSource &&
                        (warning.code != "bad-object" || warning.source == "file");
               });
  if (const std::size_t nodes = CountNodesWithHolds(cluster); nodes > 0) {
    header.warnings.push_back(
        {"withheld-card", "faults", "",
         fmt::format("the server had open faults on {}. Its snapshot lacks them, so cards that it "
                     "kept out of `free` count as free",
                     Plural(nodes, "node"))});
  }
  const std::set<const Workload*> used = WorkloadsInUse(cluster);
  for (const SharedRecord& record : cluster.records()) {
    const auto* workload = std::get_if<Workload>(record.get());
    const auto* slice = std::get_if<ResourceSlice>(record.get());
    const bool is_other_device = slice != nullptr && !slice->driver.empty() &&
                                 scheme::VendorOfDriver(slice->driver, snapshot.catalog).empty();
    // A server has events that this caller may not see.
    const bool is_withheld =
        std::holds_alternative<Event>(*record) && provenance.Of(Kind::kEvent) == Coverage::kNone;
    // The header has what is in force, which it may not be.
    const bool defines_groups = std::holds_alternative<ConfigMap>(*record) &&
                                snapshot.catalog.groups.IsItsMap(MetaOf(*record));
    if (!is_other_device && !is_withheld && !defines_groups &&
        (workload == nullptr || used.contains(workload))) {
      snapshot.records.push_back(record);
    }
  }
  if (cluster.usage() != nullptr) snapshot.usage = *cluster.usage();
  snapshot.hosts.assign(cluster.hosts().begin(), cluster.hosts().end());
  const std::int64_t of_scheduling = std::ranges::count_if(
      snapshot.records, [](const SharedRecord& record) { return IsOfScheduling(KindOf(*record)); });
  header.records = std::ssize(snapshot.records) - of_scheduling;
  if (of_scheduling > 0 || !provenance.lacks_scheduling) header.scheduling_records = of_scheduling;
  return snapshot;
}

void AddProvenance(const SnapshotHeader& header, const Needs& needs, Provenance& provenance) {
  std::set<std::string_view> supplied;  // By other inputs, so that its own troubles do not matter.
  for (std::size_t kind = 0; kind < kKindCount; ++kind) {
    const auto has = [&](const std::vector<std::string>& kinds) {
      return std::count(kinds.begin(), kinds.end(), kSnapshotKinds[kind]) > 0;
    };
    Coverage& coverage = provenance.coverage[kind];
    if (coverage == Coverage::kAll) supplied.insert(kube::kKinds[kind].resource);
    if (has(header.partly_listed)) coverage = std::max(coverage, Coverage::kPartial);
    if (has(header.listed)) coverage = Coverage::kAll;
  }
  for (const Warning& warning : header.warnings) {
    if (Concerns(warning, needs) && !supplied.contains(warning.source)) {
      provenance.warnings.push_back(warning);
    }
  }
  provenance.lacks_scheduling |= !header.scheduling_records;
  if (header.anonymized) {
    provenance.warnings.push_back(
        {"anonymized", "file", "", "the snapshot's names, addresses and UUIDs are made up"});
  }
  provenance.as_of = std::min(provenance.as_of, header.as_of.value_or(provenance.as_of));
}

}  // namespace xpuview::state
