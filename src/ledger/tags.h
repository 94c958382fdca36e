// What a charge is billed under. Many pods have the same, so it is stored once, and a report by
// queue or label need not read their rows.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

struct Tags {
  std::string queue;
  StringMap labels;  // The pod's, over its job's.
  bool operator==(const Tags&) const = default;
};

// In stored tags, in place of a label's value that only repeats a name or an ID: ask the pod.
inline constexpr std::string_view kOwnValue = "?";

// Makes the row if there is none.
Id TagsId(Writing& writing, const PodRow& pod, const JobRow& job);
// Absent if no pod has been stored with them within the retention.
std::optional<Tags> TagsById(const Scope& scope, Id id);

}  // namespace xpuview::ledger
