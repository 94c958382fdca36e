// All that the views need of a cluster, for `-f` to read back.
#pragma once

#include <vector>

#include "model/snapshot.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

struct Snapshot {
  SnapshotHeader header;  // Less its settings, groups and survey, which are written from the rest.
  Catalog catalog;
  std::vector<SharedRecord> records;
  Usage usage;
  Hosts hosts;
};

// What to read for one.
Needs SnapshotNeeds();

// Leaves out the records that no view would use.
Snapshot SnapshotOf(const Cluster& cluster);

// The same cluster under made-up names, addresses and UUIDs, without free text.
Snapshot Anonymized(const Snapshot& snapshot);

// Adds what a snapshot says of its own making to what is known of the other inputs.
void AddProvenance(const SnapshotHeader& header, const Needs& needs, Provenance& provenance);

}  // namespace xpuview::state
