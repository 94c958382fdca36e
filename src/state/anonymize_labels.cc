#include "state/anonymize_labels.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/scheme.h"
#include "scheme/vendors.h"
#include "state/anonymize_text.h"
#include "state/owners.h"

namespace xpuview::state {

HiddenLabels::HiddenLabels(const Snapshot& snapshot, Aliases& aliases)
    : catalog_(snapshot.catalog), aliases_(aliases) {
  const auto note = [&](const NodeChoice& choice) {
    NoteComparisons(choice.required);
    for (const std::vector<LabelRule>& term : choice.terms) NoteComparisons(term);
  };
  for (const DeclaredResource& declared : catalog_.resources) {
    NoteComparisons(declared.nodes.rules());
  }
  for (const ResourceGroup& group : catalog_.groups.defined) NoteComparisons(group.nodes.rules());
  for (const SharedRecord& record : snapshot.records) {
    if (const auto* pod = std::get_if<Pod>(record.get())) note(*pod->nodes);
    if (const auto* workload = std::get_if<Workload>(record.get())) {
      for (const PodSet& set : workload->queued) note(set.nodes);
      for (const PodSet& set : workload->templates) note(set.nodes);
    }
    if (const auto* volume = std::get_if<Volume>(record.get())) note(volume->nodes);
  }
}

void HiddenLabels::NoteComparisons(const std::vector<LabelRule>& rules) {
  for (const LabelRule& rule : rules) {
    if (rule.op == "Gt" || rule.op == "Lt") compared_.insert(rule.key);
  }
}

bool HiddenLabels::DescribesHardware(std::string_view key, std::string_view value) const {
  // Users have labels of their own by these names.
  if (key == "type") return value == "virtual-kubelet";
  if (key == "accelerator") return value.starts_with("huawei-");
  return (scheme::ReadsLabel(key) && (!LooksLikeId(value) || key.ends_with("memory"))) ||
         std::any_of(catalog_.resources.begin(), catalog_.resources.end(),
                     [&](const DeclaredResource& declared) { return declared.model_label == key; });
}

std::pair<std::string, std::string> HiddenLabels::Of(std::string_view key, std::string_view value,
                                                     bool of_node) {
  using Label = std::pair<std::string, std::string>;
  constexpr std::string_view kKaiGroup = "runai-gpu-group";
  constexpr std::string_view kRole = "node-role.kubernetes.io/";
  if ((of_node && DescribesHardware(key, value)) || (key == kPurposeLabel && ParsePurpose(value)) ||
      (IsPoolLabel(key) && value == kDefaultGroup) ||
      (IsOwnerKindLabel(key) && value.starts_with("Ray")) ||
      (key == scheme::kGpuShareCount && ParseInt(value)) ||
      (!of_node && key == "app" && value == "scaling-pod")) {
    return Label(key, value);
  }
  if (key == kStandbyMark) return Label(key, IsStandbyValue(value) ? "true" : "false");
  if (key == "kubernetes.io/hostname" || key == "nodename" || key == kNameField) {
    return Label(key, aliases_.Node(value));
  }
  if (std::string_view group = key;
      ConsumePrefix(group, kKaiGroup) && (group.empty() || ConsumePrefix(group, "/"))) {
    return {fmt::format("{}{}{}", kKaiGroup, group.empty() ? "" : "/", aliases_.Id(group)),
            aliases_.Id(value)};
  }
  if (IsOwnerLabel(key)) {
    return Label(key, key.ends_with("-uid") ? aliases_.Id(value) : aliases_.Name(value));
  }

  const bool is_plain = value == "true" || value == "false" ||
                        (of_node && compared_.contains(key) && ParseInt(value));
  std::string hidden = is_plain ? std::string(value) : aliases_.Name(value);
  if (std::string_view role = key; ConsumePrefix(role, kRole)) {
    const bool is_usual = role == "control-plane" || role == "master" || role == "worker";
    return {std::string(kRole) + (is_usual ? std::string(role) : aliases_.Name(role)),
            std::move(hidden)};
  }
  const bool is_known = key == "kubernetes.io/role" || key == kPurposeLabel || IsPoolLabel(key) ||
                        std::ranges::count(kZoneLabels, key) > 0 ||
                        (of_node && scheme::ReadsLabel(key));
  return {is_known ? std::string(key) : aliases_.Key(key), std::move(hidden)};
}

void HiddenLabels::Hide(LabelRule& rule, bool of_node) {
  const std::string key = std::exchange(rule.key, Of(rule.key, "", of_node).first);
  for (std::string& value : rule.values) value = Of(key, value, of_node).second;
}

void HiddenLabels::Hide(Taint& taint) {
  const auto conditions = {"not-ready",           "unreachable",   "unschedulable",
                           "memory-pressure",     "disk-pressure", "pid-pressure",
                           "network-unavailable", "out-of-service"};
  std::string_view rest = taint.key;
  const bool is_common = (ConsumePrefix(rest, "node.kubernetes.io/") &&
                          std::count(conditions.begin(), conditions.end(), rest) > 0) ||
                         scheme::FindPlainResource(taint.key) != nullptr ||
                         taint.key == "gpu.nvidia.com/xid" ||
                         taint.key == "gpu.nvidia.com/gpu-lost";
  if (!is_common) taint.key = Of(taint.key, "", /*of_node=*/false).first;
  if (!ParseInt(taint.value) || taint.value.size() > 3) taint.value = aliases_.Name(taint.value);
}

void HiddenLabels::Hide(NodeChoice& choice) {
  for (LabelRule& rule : choice.required) Hide(rule);
  for (std::vector<LabelRule>& term : choice.terms) {
    for (LabelRule& rule : term) Hide(rule);
  }
}

}  // namespace xpuview::state
