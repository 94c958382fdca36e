#pragma once

#include <variant>

#include "base/json.h"
#include "model/snapshot.h"

namespace xpuview::kube {

inline bool IsFromSnapshot(Json item) {
  return GroupOf(item["apiVersion"].StringOrEmpty()) == kSnapshotGroup;
}

using SnapshotPart = std::variant<SnapshotHeader, Record>;

// Fails for a later format, and for an item that is not as it was written.
Result<SnapshotPart> ReadSnapshotItem(Json item);

}  // namespace xpuview::kube
