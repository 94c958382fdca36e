#include "kube/manifest/levels.h"

#include <algorithm>

#include "base/text.h"
#include "model/meta.h"

namespace xpuview::kube {
namespace {

constexpr std::string_view kOfJobs = "template parallelism completions";

bool Matches(std::string_view pattern, std::string_view step) {
  if (pattern.ends_with("[]")) return step.starts_with(pattern.substr(0, pattern.size() - 1));
  return pattern.starts_with('*') ? Lowercase(step).ends_with(Lowercase(pattern.substr(1)))
                                  : pattern == step;
}

}  // namespace

bool Level::IsAt(std::string_view place) const {
  return std::ranges::equal(Split(path, '.'), Split(place, '.'), Matches);
}

std::vector<Level> LevelsOf(std::string_view api_version, std::string_view kind) {
  const std::string_view group = GroupOf(api_version);
  if (group == "batch") {
    if (kind == "Job") return {{"spec", kOfJobs}};
    return {{"spec"}, {"spec.jobTemplate"}, {"spec.jobTemplate.spec", kOfJobs}};
  }
  if (group == "apps") return {{"spec", "template replicas"}};
  if (group == "batch.volcano.sh") {
    return {{"spec", "minAvailable"}, {"spec.tasks[]", "template replicas minAvailable", true}};
  }
  if (group == "kubeflow.org") {
    return {{"spec"}, {"spec.*ReplicaSpecs"}, {"spec.*ReplicaSpecs.*", "template replicas", true}};
  }
  if (group == "jobset.x-k8s.io") {
    return {{"spec"},
            {"spec.replicatedJobs[]", "template replicas", true},
            {"spec.replicatedJobs[].template"},
            {"spec.replicatedJobs[].template.spec", kOfJobs, true}};
  }
  if (group != "ray.io") return {};
  const std::string cluster = kind == "RayJob" ? "spec.rayClusterSpec" : "spec";
  // Older releases gave the head a count, which had to be 1.
  return {{cluster},
          {cluster + ".headGroupSpec", "template replicas", true},
          {cluster + ".workerGroupSpecs[]", "template replicas minReplicas maxReplicas numOfHosts",
           true}};
}

}  // namespace xpuview::kube
