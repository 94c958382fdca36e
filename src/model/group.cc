#include "model/group.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview {
namespace {

// Of several, the first counts: Karpenter's pools also run inside a cloud's own.
constexpr std::array<std::string_view, 15> kPoolLabels = {
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "kubernetes.azure.com/agentpool",
    "alibabacloud.com/nodepool-id",
    "cce.cloud.com/cce-nodepool",
    "tke.cloud.tencent.com/nodepool-id",
    "cluster.vke.volcengine.com/machinepool-name",
    "ibm-cloud.kubernetes.io/worker-pool-name",
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "kops.k8s.io/instancegroup"};

}  // namespace

std::optional<GroupPurpose> ParsePurpose(std::string_view word) {
  const auto* const found = std::find(kPurposeNames.begin(), kPurposeNames.end(), Lowercase(word));
  if (found == kPurposeNames.end()) return std::nullopt;
  return static_cast<GroupPurpose>(found - kPurposeNames.begin());
}

bool IsPoolLabel(std::string_view key) {
  return std::find(kPoolLabels.begin(), kPoolLabels.end(), key) != kPoolLabels.end();
}

std::string_view CloudPoolOf(const Meta& node) {
  std::string_view pool = node.annotations.Get(kPoolAnnotation);
  const auto* best = kPoolLabels.end();
  for (const auto& [key, value] : node.labels.Entries()) {
    const auto* const found = std::find(kPoolLabels.begin(), best, key);
    if (found == best || value.empty()) continue;
    best = found;
    pool = value;
  }
  return pool;
}

}  // namespace xpuview
