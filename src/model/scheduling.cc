#include "model/scheduling.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview {

bool Toleration::Tolerates(const Taint& taint) const {
  if ((!effect.empty() && effect != taint.effect) || (!key.empty() && key != taint.key)) {
    return false;
  }
  if (op == "Gt" || op == "Lt") return LabelRule{key, op, {value}}.Admits(taint.value);
  return op == "Exists" || ((op.empty() || op == "Equal") && value == taint.value);
}

bool HostPort::ClashesWith(const HostPort& other) const {
  return port == other.port && protocol == other.protocol &&
         (address.empty() || other.address.empty() || address == other.address);
}

std::optional<bool> Avoidance::Covers(const Meta& pod, std::string_view own_namespace) const {
  const bool is_listed = namespaces.empty() && !selects_namespaces
                             ? pod.namespace_name == own_namespace
                             : std::ranges::count(namespaces, pod.namespace_name) > 0;
  if (!is_listed && !selects_namespaces) return false;
  const auto admits = [&](const LabelRule& rule) { return rule.Admits(pod.labels.Find(rule.key)); };
  if (!std::ranges::all_of(labels, admits)) return false;
  if (is_listed) return true;
  std::optional<bool> covers = true;
  for (const LabelRule& rule : namespace_labels) {
    if (rule.key != kNamespaceNameLabel) {
      covers.reset();
    } else if (!rule.Admits(pod.namespace_name)) {
      return false;
    }
  }
  return covers;
}

bool Scheduling::Tolerates(const Taint& taint) const {
  return std::ranges::any_of(tolerations,
                             [&](const Toleration& one) { return one.Tolerates(taint); });
}

}  // namespace xpuview
