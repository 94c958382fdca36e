// Quotas, volumes and the classes that a new pod may name.
#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

// Their labels and annotations are not kept.
template <typename Object, typename Visit>
Object DecodeWith(const Field& object, const Sink& sink, const Visit& visit) {
  Object decoded;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) decoded.meta = DecodeMeta(field, sink);
    visit(field, decoded);
  });
  decoded.meta.labels = decoded.meta.annotations = {};
  decoded.meta.unreadable = !object.notes().flaw.empty();
  return decoded;
}

void DecodeScopes(const Field& field, Quota& quota) {
  if (field.Is(2, "scopes")) {
    field.ForEachElement([&](const Field& scope) {
      quota.scopes.push_back({std::string(scope.Text()), "Exists"});
    });
  }
  if (!field.Is(3, "scopeSelector")) return;
  field.ForEachField([&](const Field& list) {
    if (!list.Is(1, "matchExpressions")) return;
    list.ForEachElement([&](const Field& entry) {
      quota.scopes.push_back(DecodeRule(entry));
      quota.scopes.back().key = entry.TextOf(1, "scopeName");
    });
  });
}

// The API server fills in a default limit from the most, and a default request from that or else
// from the least.
void DecodeContainerDefaults(const Field& item, LimitRange& range) {
  if (item.TextOf(1, "type") != "Container") return;
  Resources least;
  Resources limits;
  Resources requests;
  item.ForEachField([&](const Field& field) {
    if (field.Is(2, "max")) field.ReadResources(range.limits);
    if (field.Is(3, "min")) field.ReadResources(least);
    if (field.Is(4, "default")) field.ReadResources(limits);
    if (field.Is(5, "defaultRequest")) field.ReadResources(requests);
  });
  for (const auto& [name, amount] : limits) range.limits.Set(name, amount);
  for (const Resources* source : {&least, &range.limits, &requests}) {
    for (const auto& [name, amount] : *source) range.requests.Set(name, amount);
  }
}

bool HasAnnotation(const Field& metadata, std::string_view wanted) {
  bool has = false;
  metadata.ForEachField([&](const Field& field) {
    if (!field.Is(12, "annotations")) return;
    field.ForEachEntry([&](std::string_view key, const Field& /*value*/) { has |= key == wanted; });
  });
  return has;
}

// A volume that is in several zones has their names with `__` between them.
std::vector<LabelRule> ZonesIn(const StringMap& labels) {
  std::vector<LabelRule> zones;
  for (const auto& [key, value] : labels.Entries()) {
    if (std::ranges::count(kZoneLabels, key) == 0) continue;
    LabelRule& rule = zones.emplace_back(LabelRule{std::string(key), "In"});
    for (std::string_view rest = value; !rest.empty();) {
      const std::size_t end = std::min(rest.find("__"), rest.size());
      rule.values.emplace_back(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 2, rest.size()));
    }
  }
  return zones;
}

// The scheduler matches a volume with a node's labels alone, and passes over rules on its name.
// The rule that stands for an empty term stays.
NodeChoice DecodeVolumeAffinity(const Field& selector) {
  NodeChoice choice = DecodeNodeSelector(selector);
  for (std::vector<LabelRule>& term : choice.terms) {
    for (LabelRule& rule : term) {
      if (rule.key == kNameField && !rule.values.empty()) rule = {rule.key, "Exists"};
    }
  }
  return choice;
}

}  // namespace

Quota DecodeQuota(const Field& object, const Sink& sink) {
  Resources enforced;
  Quota decoded = DecodeWith<Quota>(object, sink, [&](const Field& part, Quota& quota) {
    if (part.Is(2, "spec")) {
      part.ForEachField([&](const Field& field) {
        field.Is(1, "hard") ? field.ReadResources(quota.hard) : DecodeScopes(field, quota);
      });
    } else if (part.Is(3, "status")) {
      part.ForEachField([&](const Field& field) {
        if (field.Is(1, "hard")) field.ReadResources(enforced);
        if (field.Is(2, "used")) field.ReadResources(quota.used);
      });
    }
  });
  if (!enforced.empty()) decoded.hard = enforced;
  return decoded;
}

LimitRange DecodeLimitRange(const Field& object, const Sink& sink) {
  return DecodeWith<LimitRange>(object, sink, [](const Field& part, LimitRange& range) {
    if (!part.Is(2, "spec")) return;
    part.ForEachField([&](const Field& field) {
      if (!field.Is(1, "limits")) return;
      field.ForEachElement([&](const Field& item) { DecodeContainerDefaults(item, range); });
    });
  });
}

RuntimeClass DecodeRuntimeClass(const Field& object, const Sink& sink) {
  return DecodeWith<RuntimeClass>(object, sink, [](const Field& part, RuntimeClass& runtime) {
    if (part.Is(3, "overhead")) {
      part.ForEachField([&](const Field& field) {
        if (field.Is(1, "podFixed")) field.ReadResources(runtime.overhead);
      });
    }
    if (!part.Is(4, "scheduling")) return;
    std::vector<StringMap::Entry> labels;
    part.ForEachField([&](const Field& field) {
      if (field.Is(1, "nodeSelector")) field.ReadTexts(labels);
      if (!field.Is(2, "tolerations")) return;
      field.ForEachElement(
          [&](const Field& entry) { runtime.tolerations.push_back(DecodeToleration(entry)); });
    });
    runtime.nodes = RulesOfLabels(std::move(labels));
  });
}

VolumeClaim DecodeVolumeClaim(const Field& object, const Sink& sink) {
  bool is_marked = false;
  std::string_view phase;
  auto decoded = DecodeWith<VolumeClaim>(object, sink, [&](const Field& part, VolumeClaim& claim) {
    if (part.Is(1, "metadata")) is_marked = HasAnnotation(part, "pv.kubernetes.io/bind-completed");
    if (part.Is(3, "status")) phase = part.TextOf(1, "phase");
    if (!part.Is(2, "spec")) return;
    std::vector<std::string> modes;
    part.ForEachField([&](const Field& field) {
      if (field.Is(1, "accessModes")) field.ReadTexts(modes);
      if (field.Is(3, "volumeName")) claim.volume = field.Text();
      if (field.Is(5, "storageClassName")) claim.storage_class = field.Text();
    });
    claim.of_one_pod = std::ranges::count(modes, "ReadWriteOncePod") > 0;
  });
  decoded.is_lost = phase == "Lost";
  decoded.names_volume = !decoded.volume.empty();
  // The scheduler goes by the annotation, which a trimmed file may lack.
  if (!is_marked && phase == "Pending") decoded.volume.clear();
  return decoded;
}

Volume DecodeVolume(const Field& object, const Sink& sink) {
  return DecodeWith<Volume>(object, sink, [](const Field& part, Volume& volume) {
    if (part.Is(1, "metadata")) volume.zones = ZonesIn(volume.meta.labels);
    if (!part.Is(2, "spec")) return;
    part.ForEachField([&](const Field& affinity) {
      if (!affinity.Is(9, "nodeAffinity")) return;
      affinity.ForEachField([&](const Field& field) {
        if (field.Is(1, "required")) volume.nodes = DecodeVolumeAffinity(field);
      });
    });
  });
}

StorageClass DecodeStorageClass(const Field& object, const Sink& sink) {
  return DecodeWith<StorageClass>(object, sink, [](const Field& field, StorageClass& storage) {
    if (field.Is(7, "volumeBindingMode")) {
      storage.waits_for_pod = field.Text() == "WaitForFirstConsumer";
    }
  });
}

ClaimTemplate DecodeClaimTemplate(const Field& object, const Sink& sink) {
  return DecodeWith<ClaimTemplate>(object, sink, [](const Field& part, ClaimTemplate& claim) {
    if (!part.Is(2, "spec")) return;
    part.ForEachField([&](const Field& field) {
      if (field.Is(2, "spec")) claim.requests = DecodeDeviceRequests(field);
    });
  });
}

}  // namespace xpuview::kube
