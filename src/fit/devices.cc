// A pod's DRA claims, as far as they come to whole cards.
#include <algorithm>

#include "base/text.h"
#include "fit/needs.h"
#include "scheme/demand.h"

namespace xpuview::fit {
namespace {

class DeviceReader {
 public:
  DeviceReader(const state::Cluster& cluster, PodNeeds& needs, Remarks& remarks)
      : cluster_(cluster), needs_(needs), remarks_(remarks) {}

  void Stop(std::string message) {
    if (!needs_.obstacle) needs_.obstacle = {code::kDeviceClaim, std::move(message)};
  }
  void Doubt(const std::string& what) { AddUnique(remarks_.unevaluated, what); }

  // Where that is in doubt, what is added is no more than it needs.
  void Add(const DeviceRequest& request, std::string_view limit = "") {
    const scheme::ClusterFacts& facts = cluster_.facts();
    const std::string name = Excerpt(request.class_name);
    const auto known = facts.classes.find(request.class_name);
    const DeviceClass* record = known != facts.classes.end() ? known->second : nullptr;
    const std::string_view driver = scheme::DriverOfClass(request.class_name, facts);
    if (request.has_alternatives) return Doubt("a DRA claim's alternatives (firstAvailable)");
    if (record == nullptr && IsListed(Kind::kDeviceClass, cluster_)) {
      return Stop(
          fmt::format("Its DRA claim cannot be allocated: there is no DeviceClass {}.", name));
    }
    if (scheme::VendorOfDriver(driver, facts.catalog).empty() || !facts.slices_listed ||
        std::ranges::any_of(cluster_.unattached().devices,
                            [&](const auto& device) { return device.pool->driver == driver; })) {
      if (!limit.empty()) needs_.devices.push_back({std::string(limit), "", 0, /*is_limit=*/true});
      return Doubt(fmt::format("DRA devices of class {}", name));
    }
    const bool in_part =
        request.in_part || (record != nullptr ? record->in_part : name.starts_with("mig."));
    if (in_part) Doubt(fmt::format("parts of cards under DRA, of class {}", name));
    if (request.narrowed) Doubt("the CEL selectors, constraints or tolerations of a DRA claim");
    if (record != nullptr && record->narrowed && !in_part) {
      Doubt(fmt::format("the CEL selectors of DeviceClass {}", name));
    }
    const bool takes_none = in_part || request.admin_access || (request.narrowed && !request.count);
    needs_.devices.push_back({std::string(limit.empty() ? request.class_name : limit),
                              std::string(driver), takes_none ? 0 : request.count, !limit.empty()});
  }

  // All its pods share it, and so its node.
  void Add(const ResourceClaim& claim) {
    if (!claim.allocations.empty()) {
      if (!claim.node_name.empty()) return needs_.claim_nodes.push_back(claim.node_name);
      return Doubt(fmt::format("where the devices of DRA claim {} can be used", claim.meta.name));
    }
    if (needs_.shares_claims) {
      Doubt(fmt::format("DRA claim {}, which the pods share", claim.meta.name));
    }
    for (DeviceRequest request : claim.requests) {
      if (needs_.shares_claims) request.count = 0;
      Add(request);
    }
    if (!needs_.exists) return;
    remarks_.hints.push_back(
        {code::kDeviceClaim, fmt::format("Its DRA claim {} is not allocated.", claim.meta.name)});
  }

  void Lack(Kind kind, std::string_view what, const std::string& name) {
    if (!IsListed(kind, cluster_)) {
      return Doubt(fmt::format("{} {}, which was not read", what, Excerpt(name)));
    }
    Stop(fmt::format("Its {} {} does not exist in namespace {}.", what, Excerpt(name),
                     needs_.pod.meta.namespace_name));
  }

 private:
  const state::Cluster& cluster_;
  PodNeeds& needs_;
  Remarks& remarks_;
};

}  // namespace

void AddDevices(const Question& question, const state::Cluster& cluster, PodNeeds& needs,
                Remarks& remarks) {
  DeviceReader reader(cluster, needs, remarks);
  for (const PodClaim& reference : needs.pod.claims) {
    if (!reference.resources.empty()) continue;
    if (!reference.name.empty()) {
      const auto* claim = question.Find<ResourceClaim>(cluster, reference.name);
      if (claim == nullptr) {
        reader.Lack(Kind::kResourceClaim, "DRA claim", reference.name);
      } else if (claim->meta.unreadable) {
        reader.Doubt(fmt::format("DRA claim {}, which is garbled", claim->meta.name));
      } else {
        reader.Add(*claim);
      }
    } else if (const auto* model = question.Find<ClaimTemplate>(cluster, reference.template_name)) {
      for (const DeviceRequest& request : model->requests) reader.Add(request);
      if (!needs.exists) continue;
      remarks.hints.push_back(
          {code::kDeviceClaim, fmt::format("Its DRA claim has yet to be made from the template {}.",
                                           model->meta.name)});
    } else {
      reader.Lack(Kind::kClaimTemplate, "ResourceClaimTemplate", reference.template_name);
    }
  }
  for (const auto& [name, amount] : needs.pod.requests) {
    const std::string_view class_name = scheme::ClassOfResource(name, cluster.facts());
    if (class_name.empty() || amount.IsZero()) continue;
    reader.Add({.class_name = std::string(class_name), .count = amount.Whole().value_or(0)}, name);
  }
}

}  // namespace xpuview::fit
