// A pod's volume claims: where the bound ones tie it, and whether the others stop it.
#include "base/text.h"
#include "fit/needs.h"

namespace xpuview::fit {
namespace {

// Empty if the scheduler would go on to look for a node.
std::string ObstacleOf(const VolumeClaim& claim, const state::Cluster& cluster) {
  if (claim.is_lost) return "has lost its volume";
  if (claim.meta.deleting) return "is being deleted";
  if (!claim.volume.empty()) return {};
  if (claim.names_volume || claim.storage_class.empty()) return "is not bound to a volume";
  const auto* storage = cluster.Find<StorageClass>("", claim.storage_class);
  if (storage == nullptr && IsListed(Kind::kStorageClass, cluster)) {
    return fmt::format("is not bound, and there is no StorageClass {}",
                       Excerpt(claim.storage_class));
  }
  if (storage == nullptr || storage->waits_for_pod) return {};
  return fmt::format("is not bound: StorageClass {} has not given it a volume",
                     claim.storage_class);
}

}  // namespace

void AddVolumes(const Question& question, const state::Cluster& cluster, PodNeeds& needs,
                Remarks& remarks) {
  for (const std::string& name : needs.pod.scheduling->volume_claims) {
    const std::string subject = "volume claim " + Excerpt(name);
    const auto stop = [&](std::string_view state) {
      if (!needs.obstacle) {
        needs.obstacle = {code::kVolumeClaim, fmt::format("Its {} {}.", subject, state)};
      }
    };
    const auto doubt = [&](std::string_view state) {
      AddUnique(remarks.unevaluated, fmt::format("{}, which {}", subject, state));
    };
    const auto* claim = cluster.Find<VolumeClaim>(question.namespace_name(), name);
    if (claim == nullptr) {
      if (question.Find<VolumeClaim>(cluster, name) != nullptr) {
        doubt("has yet to be made");
      } else if (IsListed(Kind::kVolumeClaim, cluster)) {
        stop("does not exist in namespace " + question.namespace_name());
      } else {
        doubt("was not read");
      }
    } else if (claim->meta.unreadable) {
      doubt("is garbled");
    } else if (const std::string obstacle = ObstacleOf(*claim, cluster); !obstacle.empty()) {
      stop(obstacle);
    } else if (claim->volume.empty()) {
      doubt("has yet to be given a volume");
      remarks.hints.push_back(
          {code::kVolumeClaim,
           fmt::format(
               "Its {} is not bound. StorageClass {} has yet to find or make a volume for it.",
               subject, Excerpt(claim->storage_class))});
    } else if (const auto* volume = cluster.Find<Volume>("", claim->volume);
               volume == nullptr || volume->meta.unreadable) {
      doubt("has a volume that was not read");
    } else {
      needs.volumes.push_back(volume);
      if (claim->of_one_pod) doubt("only one pod may use");
    }
  }
}

}  // namespace xpuview::fit
