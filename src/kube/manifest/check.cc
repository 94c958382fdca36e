#include "kube/manifest/check.h"

#include <algorithm>
#include <limits>
#include <map>

#include "base/nearest.h"
#include "base/text.h"
#include "kube/manifest/manifest.h"

namespace xpuview::kube {
namespace {

// Each list has its words between spaces.
using Words = std::string_view;

constexpr Words kPodFields =
    "activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy "
    "enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers "
    "hostname hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead "
    "preemptionPolicy priority priorityClassName readinessGates resourceClaims resources "
    "restartPolicy runtimeClassName schedulerName schedulingGates securityContext serviceAccount "
    "serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain "
    "terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes";
constexpr Words kContainerFields =
    "args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports "
    "readinessProbe resizePolicy resources restartPolicy restartPolicyRules securityContext "
    "startupProbe stdin stdinOnce terminationMessagePath terminationMessagePolicy tty "
    "volumeDevices volumeMounts workingDir";
// That no workload has above its pods' own spec.
constexpr Words kOnlyOfPods =
    "affinity containers initContainers nodeSelector tolerations topologySpreadConstraints";
constexpr Words kCounts =
    "replicas parallelism completions minAvailable minReplicas maxReplicas numOfHosts";
// Above the pods, these have names of the user's own in them.
constexpr Words kFreeForm =
    "metadata selector labels annotations plugins volumes volumeClaimTemplates rayStartParams "
    "submitterPodTemplate autoscalerOptions headService resources";
constexpr std::size_t kMostFields = 1000;
constexpr std::size_t kMostUnknown = 10;  // That are named.
constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";

bool IsAmong(std::string_view word, Words words) {
  return std::ranges::count(Split(words, ' '), word) > 0;
}

std::string NearestAmong(std::string_view word, Words words) {
  const std::vector<std::string_view> known = Split(words, ' ');
  return Nearest(word, std::vector<std::string>(known.begin(), known.end()));
}

std::string ScalarOf(Json value) {
  return value.AsString() ? std::string(value.StringOrEmpty())
         : value.IsNull() ? ""
                          : value.Serialize();
}

// A value with its path.
struct Place {
  Json value;
  std::string path;

  Place operator[](std::string_view key) const {
    return {value[key], fmt::format("{}{}{}", path, path.empty() ? "" : ".", Excerpt(key))};
  }
};

// It keeps the first mistake, and goes on.
class Checker {
 public:
  Checker(const std::vector<Level>& levels, std::vector<std::string>& unknown)
      : levels_(levels), unknown_(unknown) {}

  Status status() const { return status_; }

  void Above(const Place& place) {
    if (place.value.IsArray()) return Elements(place, [&](const Place& one) { Above(one); });
    if (!place.value.IsObject()) return;
    const auto level =
        std::ranges::find_if(levels_, [&](const Level& one) { return one.IsAt(place.path); });
    const bool is_level = level != levels_.end();
    Members(place, [&](std::string_view key) {
      const Place field = place[key];
      const Json value = field.value;
      if (IsAmong(key, kFreeForm) || value.IsNull()) return;
      const bool is_read = is_level && IsAmong(key, level->fields);
      if (IsAmong(key, kOnlyOfPods)) {
        Refuse(field, "it belongs in the spec of the pods' template. Is it indented rightly?");
      } else if (!is_read && (IsAmong(key, kCounts) ? is_level : HasPod(key, value))) {
        Refuse(field, "there is no such field here. " + PlacesOf(key));
      } else if (IsAmong(key, kCounts)) {
        Count(field);
      } else if (key == "template" && is_read && !HasLevel(field)) {
        Template(field);
      } else if (const std::string meant = NearestAmong(key, fmt::format("{} template", kCounts));
                 IsSlipFor(key, meant)) {
        Refuse(field, fmt::format("there is no such field. The nearest is {}", meant));
      } else {
        Above(field);
      }
    });
    if (!is_level || !level->is_role) return;
    if (place.value["template"].IsNull()) Refuse(place, "it needs a template");
    if (place.value["minAvailable"].AsInt() > place.value["replicas"].AsInt().value_or(0)) {
      Refuse(place["minAvailable"], "it must be at most its replicas, which are 0 unless given");
    }
  }

  void Template(const Place& place, Words others = "") {
    Only(place, fmt::format("metadata spec {}", others));
    Texts(place["metadata"]["labels"]);
    Texts(place["metadata"]["annotations"]);
    const Place spec = place["spec"];
    Fields(spec, kPodFields, kContainerFields, "a container");
    bool has_container = false;
    Elements(spec["containers"], [&](const Place& container) {
      has_container = true;
      Container(container);
    });
    if (!has_container) Refuse(spec["containers"], "a pod needs at least one container");
    Elements(spec["initContainers"], [&](const Place& container) { Container(container); });
    Requirements(spec["resources"], /*of_pod=*/true);
    Amounts(spec["overhead"]);
    Texts(spec["nodeSelector"]);
    Elements(spec["tolerations"], [&](const Place& entry) { Tolerates(entry); });
    Affinity(spec["affinity"]);
  }

 private:
  void Refuse(const Place& place, std::string_view cause) {
    if (status_) status_ = Fail("{}: {}", place.path, cause);
  }
  template <typename Value>
  void Take(const Place& place, const Result<Value>& outcome) {
    if (!outcome) Refuse(place, outcome.error().message);
  }

  static bool HasPod(std::string_view key, Json value) {
    return key == "template" && !value["spec"]["containers"].IsNull();
  }

  bool HasLevel(const Place& place) const {
    return std::ranges::any_of(levels_, [&](const Level& one) { return one.IsAt(place.path); });
  }

  std::string PlacesOf(std::string_view key) const {
    const auto tell = [&](Words wanted) {
      std::vector<std::string> paths;
      for (const Level& level : levels_) {
        for (const std::string_view field : Split(level.fields, ' ')) {
          if (IsAmong(field, wanted)) paths.push_back(fmt::format("{}.{}", level.path, field));
        }
      }
      return Join(paths, ", ");
    };
    const std::string same = tell(key);
    return "This kind has " + (same.empty() ? tell(kCounts) : same);
  }

  // Charts repeat labels, which does no harm.
  void Members(const Place& place, FunctionRef<void(std::string_view)> visit) {
    std::map<std::string_view, Json> seen;
    if (!place.value.IsNull() && !place.value.IsObject()) {
      Refuse(place, "it must have fields, each as `name: value`");
    }
    place.value.ForEachMember([&](std::string_view key, Json value) {
      if (!status_) return;
      const auto [first, is_new] = seen.emplace(key, value);
      if (seen.size() > kMostFields) {
        Refuse(place, fmt::format("it has more than the limit of {} fields", kMostFields));
      } else if (is_new) {
        visit(key);
      } else if (!Contains(place.path, "metadata") &&
                 first->second.Serialize() != value.Serialize()) {
        Refuse(place[key], "it is given twice, so one would be lost");
      }
    });
  }

  void Elements(const Place& place, FunctionRef<void(const Place&)> visit) {
    if (!place.value.IsNull() && !place.value.IsArray()) {
      Refuse(place, "it must be a list, whose entries each start with `-`");
    }
    std::size_t index = 0;
    place.value.ForEachElement([&](Json element) {
      if (status_) visit({element, fmt::format("{}[{}]", place.path, index++)});
    });
  }

  void Only(const Place& place, Words known) {
    Members(place, [&](std::string_view key) {
      if (IsAmong(key, known)) return;
      Refuse(place[key],
             IsAmong(key, kOnlyOfPods)
                 ? "it belongs in the pod's spec. Is it indented rightly?"
                 : "there is no such field. The nearest is " + NearestAmong(key, Trim(known)));
    });
  }

  // For the objects that gain fields from one release to the next.
  void Fields(const Place& place, Words known, Words of_another, std::string_view another) {
    Members(place, [&](std::string_view key) {
      if (IsAmong(key, known)) return;
      const std::string meant = NearestAmong(key, known);
      if (key == "limits" || key == "requests" || Contains(key, "/")) {
        Refuse(place[key], "it belongs under a container's resources. Is it indented rightly?");
      } else if (IsAmong(key, of_another)) {
        Refuse(place[key], fmt::format("it belongs in {}. Is it indented rightly?", another));
      } else if (IsSlipFor(key, meant) || IsAmong(key, kCounts)) {
        Refuse(place[key], "there is no such field here. The nearest is " + meant);
      } else if (unknown_.size() < kMostUnknown) {
        AddUnique(unknown_, place[key].path);
      }
    });
  }

  void Count(const Place& place) {
    const std::optional<std::int64_t> count = place.value.AsInt();
    if (count >= 0 && count <= std::numeric_limits<std::int32_t>::max()) return;
    Refuse(place, fmt::format("'{}' is not a whole number of zero or more",
                              Excerpt(ScalarOf(place.value))));
  }

  void Texts(const Place& place) {
    Members(place, [&](std::string_view key) {
      const Json value = place.value[key];
      if (value.IsObject() || value.IsArray()) Refuse(place[key], "it must be text");
    });
  }

  void Amounts(const Place& place) {
    Members(place, [&](std::string_view name) {
      Take(place, CheckResourceName(name));
      Take(place[name], AmountOf(name, ScalarOf(place.value[name])));
    });
  }

  void Requirements(const Place& place, bool of_pod) {
    Members(place, [&](std::string_view key) {
      if (!CheckResourceName(key)) return;
      Refuse(place[key], "it belongs under `limits` or `requests`. Is it indented rightly?");
    });
    Only(place, "limits requests claims");
    for (const Place& side : {place["limits"], place["requests"]}) {
      Amounts(side);
      Members(side, [&](std::string_view name) {
        if (!of_pod || !IsExtendedResource(name)) return;
        Refuse(side[name], "it belongs in a container's resources. Is it indented rightly?");
      });
    }
    Members(place["requests"], [&](std::string_view name) {
      const auto request = Quantity::Parse(ScalarOf(place.value["requests"][name]));
      const auto limit = Quantity::Parse(ScalarOf(place.value["limits"][name]));
      if (!request || !limit || *request == *limit) return;
      if (IsExtendedResource(name) || request->Millis() > limit->Millis()) {
        Refuse(
            place["requests"][name],
            fmt::format("{} must be {} its limit of {}", request->ToString(),
                        IsExtendedResource(name) ? "the same as" : "at most", limit->ToString()));
      }
    });
  }

  void Container(const Place& place) {
    Fields(place, kContainerFields, kPodFields, "the pod's spec");
    Requirements(place["resources"], /*of_pod=*/false);
    Elements(place["ports"], [&](const Place& port) {
      Only(port, "name containerPort hostPort protocol hostIP");
      for (const Place& number : {port["containerPort"], port["hostPort"]}) {
        if (!number.value.IsNull()) Count(number);
      }
    });
  }

  void Tolerates(const Place& place) {
    Only(place, "key operator value effect tolerationSeconds");
    Take(place, CheckToleration({ScalarOf(place.value["key"]), ScalarOf(place.value["operator"]),
                                 ScalarOf(place.value["value"]), ScalarOf(place.value["effect"])}));
  }

  void Rules(const Place& list, Words operators) {
    Elements(list, [&](const Place& rule) {
      Only(rule, "key operator values");
      const std::string op = ScalarOf(rule.value["operator"]);
      if (!IsAmong(op, operators)) {
        Refuse(rule["operator"], fmt::format("'{}' is no operator. The nearest is {}", Excerpt(op),
                                             NearestAmong(op, operators)));
      }
      bool has_values = false;
      Elements(rule["values"], [&](const Place& /*value*/) { has_values = true; });
      if (has_values == Contains(op, "Exist")) {
        Refuse(rule["values"],
               fmt::format("{} takes {}", op, has_values ? "none" : "at least one"));
      }
    });
  }

  void Affinity(const Place& place) {
    const std::string both =
        fmt::format("{} preferredDuringSchedulingIgnoredDuringExecution", kRequiredTerms);
    Only(place, "nodeAffinity podAffinity podAntiAffinity");
    Members(place, [&](std::string_view sort) { Only(place[sort], both); });
    const Place of_nodes = place["nodeAffinity"][kRequiredTerms];
    Only(of_nodes, "nodeSelectorTerms");
    Elements(of_nodes["nodeSelectorTerms"], [&](const Place& term) {
      Only(term, "matchExpressions matchFields");
      Rules(term["matchExpressions"], "In NotIn Exists DoesNotExist Gt Lt");
      Rules(term["matchFields"], "In NotIn");
    });
    Elements(place["podAntiAffinity"][kRequiredTerms], [&](const Place& term) {
      Only(term,
           "labelSelector topologyKey namespaces namespaceSelector matchLabelKeys "
           "mismatchLabelKeys");
      if (ScalarOf(term.value["topologyKey"]).empty()) Refuse(term, "it needs a topologyKey");
      for (const Place& selector : {term["labelSelector"], term["namespaceSelector"]}) {
        Only(selector, "matchLabels matchExpressions");
        Texts(selector["matchLabels"]);
        Rules(selector["matchExpressions"], "In NotIn Exists DoesNotExist");
      }
    });
  }

  const std::vector<Level>& levels_;
  std::vector<std::string>& unknown_;
  Status status_;
};

}  // namespace

Status CheckWorkload(Json object, const std::vector<Level>& levels,
                     std::vector<std::string>& unknown) {
  Checker checker(levels, unknown);
  const Place top{object};
  levels.empty() ? checker.Template(top, "apiVersion kind status") : checker.Above(top["spec"]);
  return checker.status();
}

}  // namespace xpuview::kube
