#pragma once

#include <variant>

#include "base/json.h"
#include "model/host.h"
#include "model/snapshot.h"

namespace xpuview::kube {

inline bool IsFromSnapshot(Json item) {
  const std::string_view group = GroupOf(item["apiVersion"].StringOrEmpty());
  return group == kSnapshotGroup || group == kReadingGroup || group == kHostApiGroup ||
         group == kSchedulingGroup;
}

using SnapshotPart = std::variant<SnapshotHeader, Record, CardReading, Host>;

// Fails for a later format, and for an item that is not as it was written.
Result<SnapshotPart> ReadSnapshotItem(Json item);

}  // namespace xpuview::kube
