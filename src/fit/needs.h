// What one sort of pod needs of a node, once the objects that it names have been looked up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fit/answer.h"
#include "fit/question.h"

namespace xpuview::fit {

// Whole cards under DRA.
struct DeviceNeed {
  std::string name;                   // Of its class, or of the limit that the class serves.
  std::string driver;                 // Empty if nothing can be told of its devices.
  std::optional<std::int64_t> count;  // Absent for all of a node's.
  bool is_limit = false;              // So a node's device plugin serves it first.
};

struct PodNeeds {
  std::string role;
  std::int64_t count = 0;
  Pod pod;  // As the API server would admit it.
  bool exists = false;
  bool shares_claims = false;  // Among several of its pods.
  std::vector<const Volume*> volumes;
  std::vector<DeviceNeed> devices;
  std::vector<std::string> claim_nodes;  // Where its DRA claims are allocated already.
  std::optional<Finding> obstacle;       // That keeps it from every node.
};

// What is learnt on the way.
struct Remarks {
  std::vector<std::string> unevaluated;
  std::vector<Finding> hints;  // Of what is not evaluated, but may well be why a pod waits.
  std::vector<Warning> warnings;

  void Warn(std::string_view code, std::string message);
};

std::vector<PodNeeds> NeedsOf(const Question& question, const state::Cluster& cluster,
                              Remarks& remarks);

// The parts of NeedsOf.
void AddVolumes(const Question& question, const state::Cluster& cluster, PodNeeds& needs,
                Remarks& remarks);
void AddDevices(const Question& question, const state::Cluster& cluster, PodNeeds& needs,
                Remarks& remarks);

// What the LimitRanges of a namespace give a container that names no amount.
LimitRange DefaultsIn(const std::string& namespace_name, const state::Cluster& cluster);

// Whether all of that kind were read, so that one which was not does not exist.
inline bool IsListed(Kind kind, const state::Cluster& cluster) {
  return cluster.provenance().Of(kind) == Coverage::kAll;
}

}  // namespace xpuview::fit
