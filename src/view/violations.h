// Who breaks the settings of a resource group.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "view/job.h"
#include "view/nodes.h"

namespace xpuview::view {

// The words are part of the JSON interface.
enum class ViolationType : std::uint8_t { kRunTimeout, kIdleTimeout, kForeignNamespace, kCpuLimit };
inline constexpr std::array<std::string_view, 4> kViolationNames = {
    "run-timeout", "idle-timeout", "foreign-namespace", "cpu-limit"};
inline std::string_view NameOf(ViolationType type) {
  return kViolationNames[static_cast<std::size_t>(type)];
}

// Of one job; for an idle timeout, of one holder; for a CPU-Limit, of the group. It owns its text.
struct Violation {
  std::string key;  // The same for as long as it lasts, and no other's meanwhile.
  std::string group;
  ViolationType type = ViolationType::kRunTimeout;
  std::string namespace_name;  // Empty for a CPU-Limit, like the next three.
  std::optional<Job> job;
  std::string pod;            // Of an idle holder alone.
  std::string node;           // Empty too for a job on several.
  std::optional<Time> since;  // When it began to break the rule.
  // In seconds, or as ratios.
  std::optional<double> limit;
  std::optional<double> actual;
  std::string message;
};

// The rows are by group, type, namespace and job.
struct ViolationsAnswer : Answer<Violation> {
  // Those that may be violations, each with the reason for its message.
  std::vector<Violation> undecided;
  // The definitions, the nodes and all pods were read and may be seen, so there is no other.
  bool is_whole = false;
};

// What to read for them. Needs::SettledFor gives the histories that the groups' timeouts take.
state::Needs ViolationNeeds();

// On the nodes that `needs` selects, less those of namespaces that the asker may not see.
ViolationsAnswer Violations(const state::Cluster& cluster, const state::Needs& needs);

// As Nodes, but without readings, and with no holder or warning concealed.
Answer<NodeRow> NodesToInspect(const state::Cluster& cluster, state::Needs needs);
// On those, of all namespaces. Its only warnings are of histories that could not be read.
ViolationsAnswer ViolationsOn(const std::vector<NodeRow>& nodes, const state::Cluster& cluster);
// Adds the warnings that say why there may be more.
void WarnOfUndecided(const ViolationsAnswer& answer, std::vector<Warning>& warnings);

// Of all nodes of a group.
struct CpuLoad {
  std::optional<double> cores = 0;
  std::optional<double> limits = 0;

  std::optional<double> Ratio() const {
    return limits && cores > 0 ? std::optional(*limits / *cores) : std::nullopt;
  }
};
// In the order of the cluster's groups. It takes every pod, not only those with accelerators.
std::vector<CpuLoad> CpuLoadsOf(const state::Cluster& cluster);

}  // namespace xpuview::view
