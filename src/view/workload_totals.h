// What each workload holds, uses and waits for, in few enough rows for a monitoring system.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "view/demand.h"

namespace xpuview::view {

// Of each list below, so many are named at most.
inline constexpr std::size_t kMostNamed = 1000;
// In place of the names of the rest. No workload can be called so.
inline constexpr std::string_view kOthers = "<other>";

struct WorkloadName {
  std::string namespace_name;
  std::string name;  // `Kind/name` of the job.
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of the comparison for a pointer.
  auto operator<=>(const WorkloadName&) const = default;
};

struct WorkloadTotal {
  std::optional<double> held = 0;
  double measured = 0;  // The part of that whose utilisation is known,
  double busy = 0;      // that part times its utilisation,
  double idle = 0;      // and the part that idle holders have.
  // Unknown unless each holder has a figure of its own.
  std::optional<double> memory_used_bytes = 0;
};

// Each of its cards is under the usual threshold of `idle` just now, and it is not on standby.
struct IdleHolder {
  WorkloadName workload;
  std::string pod;  // `resourceclaim/NAME` for a claim without one.
  std::string node;
  Model model;  // Empty if it has several.
  std::optional<double> share;
};

struct WorkloadUse {
  // The largest by name, and the rest of each namespace together. Other tenants' are one, hidden.
  std::map<WorkloadName, std::map<Model, WorkloadTotal>> totals;
  std::vector<IdleHolder> idle;  // The largest, and none of other tenants.
};

// `nodes` have had usage joined, and holders concealed.
WorkloadUse UseByWorkload(const std::vector<NodeRow>& nodes, const state::Cluster& cluster);

struct WorkloadWait {
  std::int64_t pods = 0;
  std::optional<double> cards = 0;
  std::optional<Time> since;
};

// By workload, and by whether a queue holds it back. The oldest go by name, and the rest of each
// namespace together. Other tenants' are left out.
std::map<std::pair<WorkloadName, bool>, WorkloadWait> WaitsByWorkload(const state::Cluster& cluster,
                                                                      const state::Needs& needs);

}  // namespace xpuview::view
