#include "fit/quota.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"

namespace xpuview::fit {
namespace {

// Absent for a scope that is not known.
std::optional<bool> IsInScope(const LabelRule& scope, const Pod& pod) {
  const bool is_best_effort = !pod.requests.Has("cpu") && !pod.requests.Has("memory") &&
                              !pod.limits.Has("cpu") && !pod.limits.Has("memory");
  if (scope.key == "BestEffort") return is_best_effort;
  if (scope.key == "NotBestEffort") return !is_best_effort;
  if (scope.key == "Terminating") return pod.scheduling->has_deadline;
  if (scope.key == "NotTerminating") return !pod.scheduling->has_deadline;
  if (scope.key == "PriorityClass") {
    return scope.Admits(pod.priority_class.empty()
                            ? std::nullopt
                            : std::optional<std::string_view>(pod.priority_class));
  }
  if (scope.key == "VolumeAttributesClass") return false;
  return std::nullopt;
}

struct Charge {
  Quantity amount;
  bool is_required = false;  // A pod that names none is refused.
};

// Absent if pods do not count towards it.
std::optional<Charge> ChargeOf(std::string_view key, const Pod& pod) {
  if (key == "pods" || key == "count/pods") return Charge{Quantity(1)};
  const bool of_limits = ConsumePrefix(key, "limits.");
  const bool of_requests = ConsumePrefix(key, "requests.");
  if (IsExtendedResource(key) && !(of_requests && Contains(key, "/"))) return std::nullopt;
  const Resources& side = of_limits ? pod.limits : pod.requests;
  return Charge{side.Get(key), (key == "cpu" || key == "memory") && side.Find(key) == nullptr};
}

class Spending {
 public:
  Spending(bool is_whole_spec, Remarks& remarks)
      : is_whole_spec_(is_whole_spec), remarks_(remarks) {}

  // Lowers `count` to what the quota has left, and says why if it does.
  std::optional<std::string> Limit(const Quota& quota, const Pod& pod, std::int64_t& count) {
    std::optional<std::string> finding;
    if (!Applies(quota, pod)) return finding;
    const std::string name =
        fmt::format("ResourceQuota {} of namespace {}", quota.meta.name, quota.meta.namespace_name);
    for (const auto& [key, hard] : quota.hard) {
      if (key.starts_with("limits.") && Contains(key, "/") && pod.requests.Has(key.substr(7))) {
        NoteHamis(quota, key);
      }
      const std::optional<Charge> charge = ChargeOf(key, pod);
      if (charge && charge->is_required && is_whole_spec_) {
        count = 0;
        return fmt::format("{} takes only pods that give {}, and these do not.", name, key);
      }
      if (!charge || charge->amount.IsZero()) continue;
      const Quantity* used = quota.used.Find(key);
      if (used == nullptr) {
        AddUnique(remarks_.unevaluated, fmt::format("{}, whose use has not been counted", name));
      }
      const double left = hard.Millis().value_or(0) - quota.used.Get(key).Millis().value_or(0) -
                          spent_[{&quota, key}];
      const double allowed = std::floor(std::max(0.0, left) / charge->amount.Millis().value_or(1));
      if (allowed >= static_cast<double>(count)) continue;
      count = static_cast<std::int64_t>(allowed);
      finding = fmt::format(
          "{} has room for {}: it allows {} of {}, {} in use, and each takes {}.", name,
          count == 0 ? "no more pods" : Plural(count, "more pod"), hard.ToString(), key,
          used != nullptr ? used->ToString() + " is" : "some may be", charge->amount.ToString());
    }
    return finding;
  }

  void Spend(const Quota& quota, const Pod& pod, std::int64_t count) {
    if (!Applies(quota, pod)) return;
    for (const auto& entry : quota.hard) {
      const Charge charge = ChargeOf(entry.name, pod).value_or(Charge());
      spent_[{&quota, entry.name}] +=
          charge.amount.Millis().value_or(0) * static_cast<double>(count);
    }
  }

 private:
  bool Applies(const Quota& quota, const Pod& pod) {
    bool is_sure = !quota.meta.unreadable;
    for (const LabelRule& scope : quota.scopes) {
      const std::optional<bool> is_in = IsInScope(scope, pod);
      if (is_in == false) return false;
      is_sure &= is_in.has_value();
    }
    if (!is_sure) AddUnique(remarks_.unevaluated, "ResourceQuota " + quota.meta.name);
    return is_sure;
  }

  // Kubernetes passes over limits of extended resources, and HAMi counts these two by itself.
  void NoteHamis(const Quota& quota, std::string_view key) {
    if (!key.ends_with("gpumem") && !key.ends_with("gpucores")) return;
    AddUnique(remarks_.unevaluated,
              fmt::format("HAMi's count of {} in ResourceQuota {}", key, quota.meta.name));
  }

  const bool is_whole_spec_;
  Remarks& remarks_;
  std::map<std::pair<const Quota*, std::string>, double> spent_;  // In thousandths.
};

}  // namespace

Allowance AllowanceOf(const std::vector<PodNeeds>& all, bool is_whole_spec,
                      const state::Cluster& cluster, Remarks& remarks) {
  const std::vector<const Quota*> quotas =
      cluster.AllIn<Quota>(all.front().pod.meta.namespace_name);
  Spending spending(is_whole_spec, remarks);
  Allowance allowance;
  for (const PodNeeds& needs : all) {
    std::int64_t& count = allowance.counts.emplace_back(needs.count);
    if (needs.exists) continue;
    std::string message;
    for (const Quota* quota : quotas) {
      message = spending.Limit(*quota, needs.pod, count).value_or(message);
    }
    for (const Quota* quota : quotas) spending.Spend(*quota, needs.pod, count);
    if (!message.empty()) allowance.findings.push_back({code::kQuota, message, needs.role});
  }
  return allowance;
}

}  // namespace xpuview::fit
