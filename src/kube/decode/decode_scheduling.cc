// The parts of a pod's spec that say where it may go.
#include <algorithm>

#include "base/text.h"
#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

std::vector<LabelRule> DecodeLabelSelector(const Field& selector) {
  std::vector<LabelRule> rules;
  std::vector<StringMap::Entry> labels;
  selector.ForEachField([&](const Field& field) {
    if (field.Is(1, "matchLabels")) field.ReadTexts(labels);
    if (!field.Is(2, "matchExpressions")) return;
    field.ForEachElement([&](const Field& rule) { rules.push_back(DecodeRule(rule)); });
  });
  for (LabelRule& rule : RulesOfLabels(std::move(labels))) rules.push_back(std::move(rule));
  return rules;
}

// Without a selector it is of no pod.
void AddAvoidance(const Field& term, const StringMap& own_labels, Scheduling& scheduling) {
  Avoidance avoidance;
  std::optional<std::vector<LabelRule>> rules;
  std::vector<LabelRule> of_own_labels;
  term.ForEachField([&](const Field& field) {
    if (field.Is(1, "labelSelector")) {
      rules = DecodeLabelSelector(field);
    } else if (field.Is(2, "namespaces")) {
      field.ReadTexts(avoidance.namespaces);
    } else if (field.Is(3, "topologyKey")) {
      avoidance.topology_key = field.Text();
    } else if (field.Is(4, "namespaceSelector")) {
      avoidance.selects_namespaces = true;
      avoidance.namespace_labels = DecodeLabelSelector(field);
    } else if (field.Is(5, "matchLabelKeys") || field.Is(6, "mismatchLabelKeys")) {
      const char* op = field.Is(5, "matchLabelKeys") ? "In" : "NotIn";
      field.ForEachElement([&](const Field& key) {
        if (const auto value = own_labels.Find(key.Text())) {
          of_own_labels.push_back({std::string(key.Text()), op, {std::string(*value)}});
        }
      });
    }
  });
  if (!rules) return;
  // The API server has added these to a pod's own selector, but not to a template's.
  for (LabelRule& rule : of_own_labels) {
    if (std::ranges::count(*rules, rule) == 0) rules->push_back(std::move(rule));
  }
  avoidance.labels = std::move(*rules);
  scheduling.avoids.push_back(std::move(avoidance));
}

void DecodeAffinities(const Field& affinity, const StringMap& labels, Scheduling& scheduling) {
  affinity.ForEachField([&](const Field& sort) {
    const bool avoids = sort.Is(3, "podAntiAffinity");
    if (!avoids && !sort.Is(2, "podAffinity")) return;
    sort.ForEachField([&](const Field& terms) {
      if (!terms.Is(1, kRequired)) return;
      terms.ForEachElement([&](const Field& term) {
        avoids ? AddAvoidance(term, labels, scheduling)
               : AddUnique(scheduling.others, constraint::kPodAffinity);
      });
    });
  });
}

// On the host's network, the API server makes each of a pod's ports a host port.
void AddPorts(const Field& container, bool on_host_network, std::vector<HostPort>& ports) {
  container.ForEachField([&](const Field& list) {
    if (!list.Is(6, "ports")) return;
    list.ForEachElement([&](const Field& entry) {
      HostPort port;
      std::int64_t inner = 0;
      entry.ForEachField([&](const Field& field) {
        if (field.Is(2, "hostPort")) port.port = field.Int();
        if (field.Is(3, "containerPort")) inner = field.Int();
        if (field.Is(4, "protocol")) port.protocol = field.Text();
        if (field.Is(5, "hostIP") && field.Text() != "0.0.0.0") port.address = field.Text();
      });
      if (port.port == 0 && on_host_network) port.port = inner;
      if (port.protocol.empty()) port.protocol = "TCP";
      if (port.port > 0) ports.push_back(std::move(port));
    });
  });
}

std::vector<HostPort> DecodePorts(const Field& spec, bool on_host_network) {
  std::vector<HostPort> ports;
  spec.ForEachField([&](const Field& field) {
    const bool is_init = field.Is(20, "initContainers");
    if (!is_init && !field.Is(2, "containers")) return;
    field.ForEachElement([&](const Field& container) {
      if (!is_init || container.TextOf(24, "restartPolicy") == "Always") {
        AddPorts(container, on_host_network, ports);
      }
    });
  });
  return ports;
}

// Protobuf has the source as a message of its own, and JSON has its fields in the volume.
void AddVolume(const Field& volume, const Meta& pod, Scheduling& scheduling) {
  const auto take = [&](const Field& source) {
    if (source.Is(10, "persistentVolumeClaim")) {
      AddUnique(scheduling.volume_claims, source.TextOf(1, "claimName"));
    } else if (source.Is(29, "ephemeral") && pod.name.empty()) {
      AddUnique(scheduling.others, constraint::kNewVolume);
    } else if (source.Is(29, "ephemeral")) {
      AddUnique(scheduling.volume_claims, fmt::format("{}-{}", pod.name, volume.TextOf(1, "name")));
    }
  };
  volume.ForEachField([&](const Field& field) {
    if (field.IsJson()) return take(field);
    if (field.Is(2, "source")) field.ForEachField(take);
  });
}

void DecodeUnbound(const Field& field, const Meta& pod, Scheduling& scheduling) {
  if (field.Is(1, "volumes")) {
    field.ForEachElement([&](const Field& volume) { AddVolume(volume, pod, scheduling); });
  } else if (field.Is(5, "activeDeadlineSeconds")) {
    scheduling.has_deadline = true;
  } else if (field.Is(19, "schedulerName")) {
    if (field.Text() != kDefaultScheduler) scheduling.scheduler = field.Text();
  } else if (field.Is(22, "tolerations")) {
    field.ForEachElement(
        [&](const Field& entry) { scheduling.tolerations.push_back(DecodeToleration(entry)); });
  } else if (field.Is(25, "priority")) {
    scheduling.priority = field.Int();
  } else if (field.Is(29, "runtimeClassName")) {
    scheduling.runtime_class = field.Text();
  } else if (field.Is(33, "topologySpreadConstraints")) {
    field.ForEachElement([&](const Field& entry) {
      if (entry.TextOf(3, "whenUnsatisfiable") == "ScheduleAnyway") return;
      AddUnique(scheduling.others, constraint::kSpread);
    });
  } else if (field.Is(38, "schedulingGates")) {
    field.ForEachElement(
        [&](const Field& gate) { AddUnique(scheduling.gates, gate.TextOf(1, "name")); });
  }
}

}  // namespace

Toleration DecodeToleration(const Field& entry) {
  return {std::string(entry.TextOf(1, "key")), std::string(entry.TextOf(2, "operator")),
          std::string(entry.TextOf(3, "value")), std::string(entry.TextOf(4, "effect"))};
}

Scheduling DecodeScheduling(const Field& spec, const Meta& pod, bool is_bound) {
  Scheduling scheduling;
  bool on_host_network = false;
  spec.ForEachField([&](const Field& field) {
    if (field.Is(11, "hostNetwork")) {
      on_host_network = field.Bool();
    } else if (field.Is(18, "affinity")) {
      DecodeAffinities(field, pod.labels, scheduling);
    } else if (!is_bound) {
      DecodeUnbound(field, pod, scheduling);
    }
  });
  scheduling.ports = DecodePorts(spec, on_host_network);
  if (is_bound) scheduling.others = {};
  return scheduling;
}

}  // namespace xpuview::kube
