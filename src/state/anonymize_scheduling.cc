#include "state/anonymize_scheduling.h"

#include <fmt/core.h>

#include "base/text.h"
#include "scheme/shares.h"
#include "state/anonymize_text.h"
#include "state/setbacks.h"

namespace xpuview::state {

void HideSetback(Setback& setback) {
  setback.reason = PlainReason(setback.reason);
  if (!setback.message.empty()) setback.message = kLeftOut;
  setback.image.clear();
}

void HiddenScheduling::Hide(std::vector<Toleration>& tolerations) {
  for (Toleration& toleration : tolerations) {
    Taint taint{toleration.key, toleration.value};
    labels_.Hide(taint);
    if (!toleration.key.empty()) toleration.key = taint.key;
    toleration.value = taint.value;
  }
}

void HiddenScheduling::Hide(Avoidance& avoidance) {
  avoidance.topology_key = labels_.Of(avoidance.topology_key, "", /*of_node=*/true).first;
  for (LabelRule& rule : avoidance.labels) labels_.Hide(rule, /*of_node=*/false);
  for (std::string& name : avoidance.namespaces) name = aliases_.Namespace(name);
  for (LabelRule& rule : avoidance.namespace_labels) {
    if (rule.key != kNamespaceNameLabel) {
      labels_.Hide(rule, /*of_node=*/false);
      continue;
    }
    for (std::string& name : rule.values) name = aliases_.Namespace(name);
  }
}

void HiddenScheduling::Hide(Scheduling& scheduling) {
  for (HostPort& port : scheduling.ports) port.address = aliases_.Address(port.address);
  for (Avoidance& avoidance : scheduling.avoids) Hide(avoidance);
  HideSetback(scheduling.setback);
  Hide(scheduling.tolerations);
  for (std::string& name : scheduling.volume_claims) name = aliases_.Name(name);
  for (std::string& gate : scheduling.gates) {
    if (!gate.starts_with(kKueueGroup)) gate = aliases_.Name(gate);
  }
  if (!IsCommonScheduler(scheduling.scheduler)) {
    scheduling.scheduler = aliases_.Name(scheduling.scheduler);
  }
  scheduling.runtime_class = aliases_.Name(scheduling.runtime_class);
  scheduling.nominated_node = aliases_.Node(scheduling.nominated_node);
}

// Those of storage and of devices are named after a class, and are not weighed.
void HiddenScheduling::Hide(Quota& quota) {
  for (Resources* amounts : {&quota.hard, &quota.used}) {
    Resources kept;
    for (const auto& [name, amount] : *amounts) {
      const bool names_class = Contains(name, ".k8s.io/") || Contains(name, "deviceclass.") ||
                               (name.starts_with("count/") && name != "count/pods");
      if (!names_class) kept.Set(name, amount);
    }
    *amounts = kept;
  }
  for (LabelRule& scope : quota.scopes) {
    for (std::string& name : scope.values) name = aliases_.Name(name);
  }
}

void HiddenScheduling::Hide(RuntimeClass& runtime) {
  for (LabelRule& rule : runtime.nodes) labels_.Hide(rule);
  Hide(runtime.tolerations);
}

void HiddenScheduling::Hide(VolumeClaim& claim) {
  claim.volume = aliases_.Name(claim.volume);
  claim.storage_class = aliases_.Name(claim.storage_class);
}

void HiddenScheduling::Hide(Volume& volume) {
  labels_.Hide(volume.nodes);
  for (LabelRule& rule : volume.zones) labels_.Hide(rule);
}

std::string HiddenScheduling::Annotation(std::string_view key, std::string_view value) {
  std::vector<std::string_view> parts = Split(value, ',');
  if (key == scheme::kHamiLock) {
    parts.resize(3);
    const std::optional<Time> since = ParseTime(parts[0]);
    return fmt::format("{},{},{}", since ? FormatTime(*since) : "", aliases_.Namespace(parts[1]),
                       aliases_.Pod(parts[2]));
  }
  // The others name models, modes and policies.
  std::vector<std::string> words;
  words.reserve(parts.size());
  for (const std::string_view part : parts) {
    const bool is_id = key.ends_with("uuid") || LooksLikeId(part);
    words.push_back(is_id ? aliases_.Id(Trim(part)) : std::string(part));
  }
  return Join(words, ",");
}

}  // namespace xpuview::state
