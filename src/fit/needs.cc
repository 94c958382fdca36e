#include "fit/needs.h"

#include <algorithm>

#include "base/text.h"
#include "scheme/scheme.h"
#include "scheme/tally.h"

namespace xpuview::fit {
namespace {

std::string WordsOfConstraint(std::string_view word) {
  if (word == constraint::kSpread) return "topology spread constraints";
  if (word == constraint::kPodAffinity) return "required pod affinity";
  if (word == constraint::kNewVolume) return "volumes that have yet to be provisioned";
  if (word == constraint::kExclusiveTopology) return "JobSet's exclusive topology";
  if (word == constraint::kNetworkTopology) return "Volcano's network topology";
  return "the constraint " + Excerpt(word);
}

// These clouds' API servers run the ExtendedResourceToleration plugin.
bool ToleratesOwnResources(const state::Cluster& cluster) {
  const auto known = std::ranges::find_if(
      cluster.nodes(), [](const state::SharedNode& index) { return index->node != nullptr; });
  if (known == cluster.nodes().end()) return false;
  const Node& node = *(*known)->node;
  return Contains(node.kubelet_version, "-gke.") || Contains(node.kubelet_version, "-eks-") ||
         node.meta.labels.Find("kubernetes.azure.com/cluster");
}

void AddTolerations(const state::Cluster& cluster, const Pod& pod, Scheduling& scheduling) {
  for (const char* key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    // Admission adds none beside one for the same key and effect, whatever the value of that.
    const auto stands_in = [&](const Toleration& own) {
      return (own.key.empty() || own.key == key) &&
             (own.effect.empty() || own.effect == "NoExecute");
    };
    if (std::ranges::any_of(pod.scheduling->tolerations, stands_in)) continue;
    scheduling.tolerations.push_back({key, "Exists", "", "NoExecute"});
  }
  if (!ToleratesOwnResources(cluster)) return;
  for (const auto& [name, amount] : pod.requests) {
    if (IsExtendedResource(name)) {
      scheduling.tolerations.push_back({name, "Exists", "", "NoSchedule"});
    }
  }
}

void AddRuntimeClass(const state::Cluster& cluster, PodNeeds& needs, Remarks& remarks) {
  Pod& pod = needs.pod;
  const std::string name = pod.scheduling->runtime_class;
  if (name.empty()) return;
  const auto* runtime = cluster.Find<RuntimeClass>("", name);
  if (runtime == nullptr && IsListed(Kind::kRuntimeClass, cluster)) {
    needs.obstacle = {
        code::kRuntimeClass,
        fmt::format("There is no RuntimeClass {}, so the API server refuses the pods.",
                    Excerpt(name))};
  } else if (runtime == nullptr) {
    remarks.Warn("not-listed", fmt::format("RuntimeClass {} was not read. If it has an overhead or "
                                           "a node selector, those are not weighed",
                                           Excerpt(name)));
  } else {
    // A pod that was saved from the cluster has a priority, and its overhead already.
    if (!pod.scheduling->priority) pod.requests.Add(runtime->overhead);
    pod.nodes.Edit([&](NodeChoice& nodes) {
      nodes.required.insert(nodes.required.end(), runtime->nodes.begin(), runtime->nodes.end());
    });
    pod.scheduling.Edit([&](Scheduling& scheduling) {
      std::ranges::copy(runtime->tolerations, std::back_inserter(scheduling.tolerations));
    });
  }
}

void NoteUnevaluated(const state::Cluster& cluster, const PodNeeds& needs, Remarks& remarks) {
  const Pod& pod = needs.pod;
  std::vector<std::string>& unevaluated = remarks.unevaluated;
  for (const std::string& word : pod.scheduling->others) {
    AddUnique(unevaluated, WordsOfConstraint(word));
  }
  for (const auto& [name, amount] : pod.requests) {
    // Only Volcano cuts chips on demand. HAMi's resources are named after the chip's model.
    const bool is_of_chips = name == "huawei.com/Ascend910" || name == "huawei.com/Ascend310P" ||
                             name == "huawei.com/Ascend310" || name == "huawei.com/npu";
    if (!amount.IsZero() && (name == "huawei.com/npu-core" ||
                             (is_of_chips && pod.scheduling->scheduler == "volcano"))) {
      AddUnique(unevaluated, "Volcano's Ascend topology rules");
    }
    if ((name == "nvidia.com/gpumem" || name == "volcano.sh/vgpu-memory") &&
        amount.Whole() >= scheme::kMebibyte) {
      remarks.Warn("misspelt", fmt::format("{0} is a number of MiB, so {1} is no card's size. "
                                           "Did you mean {0}={2}?",
                                           name, amount.ToString(),
                                           amount.Whole().value_or(0) / scheme::kMebibyte));
    }
    if (!amount.known()) {
      AddUnique(unevaluated, fmt::format("its request of {}, which is garbled", name));
    }
  }
  for (const std::string& gate : pod.scheduling->gates) {
    if (needs.exists) break;
    AddUnique(unevaluated, fmt::format("when its scheduling gate {} is removed", Excerpt(gate)));
  }
  if (!pod.meta.flaw.empty()) AddUnique(unevaluated, "what cannot be read of it: " + pod.meta.flaw);
  if (cluster.provenance().lacks_scheduling &&
      (needs.exists || !pod.meta.labels.empty() || !pod.scheduling->ports.empty())) {
    AddUnique(unevaluated,
              "the host ports, anti-affinity and tolerations of the snapshot's pods, which an "
              "earlier xpuview did not keep");
  }
}

}  // namespace

void Remarks::Warn(std::string_view code, std::string message) {
  Warning warning{std::string(code), "scheduling", "", std::move(message)};
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
}

LimitRange DefaultsIn(const std::string& namespace_name, const state::Cluster& cluster) {
  LimitRange defaults;
  for (const LimitRange* range : cluster.AllIn<LimitRange>(namespace_name)) {
    for (const auto side : {&LimitRange::requests, &LimitRange::limits}) {
      for (const auto& [name, amount] : range->*side) {
        if ((defaults.*side).Find(name) == nullptr) (defaults.*side).Set(name, amount);
      }
    }
  }
  return defaults;
}

std::vector<PodNeeds> NeedsOf(const Question& question, const state::Cluster& cluster,
                              Remarks& remarks) {
  remarks.unevaluated = question.unevaluated;
  std::vector<PodNeeds> all;
  for (const Shape& shape : question.shapes) {
    PodNeeds& needs = all.emplace_back(PodNeeds{shape.role, shape.count, shape.pod, shape.exists,
                                                shape.count > 1 && !shape.has_own_claims});
    if (!shape.exists) {
      AddRuntimeClass(cluster, needs, remarks);
      needs.pod.scheduling.Edit(
          [&](Scheduling& scheduling) { AddTolerations(cluster, shape.pod, scheduling); });
    }
    NoteUnevaluated(cluster, needs, remarks);
    AddVolumes(question, cluster, needs, remarks);
    AddDevices(question, cluster, needs, remarks);
    if (needs.obstacle) needs.obstacle->role = shape.role;
  }
  return all;
}

}  // namespace xpuview::fit
