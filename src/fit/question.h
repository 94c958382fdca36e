// Pods for which room is looked for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "state/cluster.h"
#include "view/card_state.h"

namespace xpuview::fit {

inline constexpr std::int64_t kMostPods = 100'000;
inline constexpr std::size_t kMostShapes = 32;
inline constexpr std::size_t kMostResources = 32;

// Pods that are alike.
struct Shape {
  std::string role;  // Empty if they are all of the job's.
  std::int64_t count = 1;
  Pod pod;
  // The API server has taken them, so they have their defaults and are within their quota.
  bool exists = false;
  bool has_own_claims = false;  // Each has DRA claims like those of `pod`, and does not share them.
};

// Those that a template will make in that namespace.
Shape ShapeOf(const PodSet& set, const std::string& namespace_name);

struct Question {
  std::vector<Shape> shapes;  // From 1 to kMostShapes, all of one namespace.
  view::HardwareFilter hardware;
  std::vector<std::string> groups;
  std::vector<Record> companions;  // Claims that will be made with them.
  std::vector<std::string> unevaluated;
  bool weighs_quota = false;
  bool is_whole_spec = false;   // Else only some requests were given, and no limits.
  std::set<const Pod*> absent;  // The shapes' own pods, which may have reserved cards already.
  std::set<const Pod*> spared;  // The rest of their job, which is not in its own way.

  const std::string& namespace_name() const { return shapes.front().pod.meta.namespace_name; }
  std::int64_t Wanted() const;
  // Of the cluster's objects, or else of its own.
  template <typename Object>
  const Object* Find(const state::Cluster& cluster, const std::string& name) const {
    if (const auto* found = cluster.Find<Object>(namespace_name(), name)) return found;
    for (const Record& record : companions) {
      const auto* own = std::get_if<Object>(&record);
      if (own != nullptr && own->meta.name == name) return own;
    }
    return nullptr;
  }
};

// Fails past the limits above.
Status CheckSize(const Question& question);

}  // namespace xpuview::fit
