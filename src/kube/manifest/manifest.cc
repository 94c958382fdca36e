#include "kube/manifest/manifest.h"

#include <algorithm>
#include <set>

#include "base/nearest.h"
#include "base/text.h"
#include "kube/file/file_reader.h"
#include "kube/kinds.h"
#include "kube/manifest/check.h"
#include "kube/manifest/line_finder.h"

namespace xpuview::kube {
namespace {

struct KnownKind {
  std::string_view kind;
  std::string_view api_version;
};

constexpr auto kKnownKinds = std::to_array<KnownKind>({
    {"Pod", "v1"},
    {"Job", "batch/v1"},
    {"CronJob", "batch/v1"},
    {"Deployment", "apps/v1"},
    {"ReplicaSet", "apps/v1"},
    {"StatefulSet", "apps/v1"},
    {"PyTorchJob", "kubeflow.org/v1"},
    {"TFJob", "kubeflow.org/v1"},
    {"MPIJob", "kubeflow.org/v2beta1"},
    {"JobSet", "jobset.x-k8s.io/v1alpha2"},
    {"RayCluster", "ray.io/v1"},
    {"RayJob", "ray.io/v1"},
});

// A built-in kind is often written with no group, or with one that has gone.
std::string_view ApiVersionOf(Json object) {
  const std::string_view given = object["apiVersion"].StringOrEmpty();
  const std::string_view kind = object["kind"].StringOrEmpty();
  if (Contains(GroupOf(given), ".")) return given;
  if (kind == "Job" && !object["spec"]["tasks"].IsNull()) return "batch.volcano.sh/v1alpha1";
  const auto* known = std::ranges::find(kKnownKinds, kind, &KnownKind::kind);
  return known != kKnownKinds.end() ? known->api_version : given;
}

std::string QueueNamedIn(Json object) {
  const Json labels = object["metadata"]["labels"];
  for (const Json name : {labels["kueue.x-k8s.io/queue-name"], labels["kai.scheduler/queue"],
                          object["spec"]["queue"]}) {
    if (!name.StringOrEmpty().empty()) return std::string(name.StringOrEmpty());
  }
  return {};
}

// By containers, or by what a container would ask for, as an InferenceService has it.
bool MayMakePods(Json value) {
  bool may = value["containers"].IsArray();
  value.ForEachMember([&](std::string_view key, Json member) {
    for (const Json side : {member["limits"], member["requests"]}) {
      may |= key.starts_with("resources") && side.IsObject() && side["storage"].IsNull();
    }
    may |= MayMakePods(member);
  });
  value.ForEachElement([&](Json element) { may |= MayMakePods(element); });
  return may;
}

// Of a JobSet: those that have ended before another starts.
std::set<std::string_view> EarlierStagesOf(Json object) {
  std::set<std::string_view> stages;
  object["spec"]["replicatedJobs"].ForEachElement([&](Json job) {
    job["dependsOn"].ForEachElement([&](Json other) {
      if (other["status"].StringOrEmpty() == "Complete") {
        stages.insert(other["name"].StringOrEmpty());
      }
    });
  });
  return stages;
}

// Volcano's tasks and Ray's worker groups have no pods by default, where other kinds' roles have
// one.
std::vector<std::string> CountlessRolesOf(Json object) {
  const Json spec = object["spec"];
  std::vector<std::string> roles;
  for (const Json list :
       {spec["tasks"], spec["workerGroupSpecs"], spec["rayClusterSpec"]["workerGroupSpecs"]}) {
    list.ForEachElement([&](Json role) {
      if (!role["replicas"].IsNull() || role["minReplicas"].AsInt() > 0) return;
      const std::string_view name =
          role["name"].AsString().value_or(role["groupName"].StringOrEmpty());
      roles.push_back(name.empty() ? "a role without a name" : Excerpt(name));
    });
  }
  return roles;
}

// A sink only for the decoders to consult.
class ManifestReader final : public DocumentHandler, private Sink {
 public:
  ManifestReader(std::string_view text, const LimitRange* defaults)
      : text_(text), defaults_(defaults) {}

  Status Document(Json object) override {
    if (object.IsNull()) return {};
    if (const Json items = object.IsArray() ? object : object["items"]; items.IsArray()) {
      Status status;
      items.ForEachElement([&](Json item) { status = status ? Document(item) : status; });
      return status;
    }
    ++objects_;
    const std::string_view kind = object["kind"].StringOrEmpty();
    Status status =
        kind.empty() ? Fail("it has no `kind`, so it is no Kubernetes object") : Take(object, kind);
    if (status) return status;
    const std::string& cause = status.error().message;
    const std::optional<std::size_t> line = LineOfField(text_, objects_, cause);
    const std::string name = NameOf(object);
    mistake = fmt::format("{}{}: {}", line ? fmt::format("line {}: ", *line) : "",
                          name.empty() || kind.empty()
                              ? fmt::format("object {}", objects_)
                              : fmt::format("{} {}", Excerpt(kind), Excerpt(name)),
                          cause);
    return status;
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json item) override { return Document(item); }
  Status EndList(bool /*closed*/) override { return {}; }

  Result<Manifest> Finish() && {
    if (!manifest_.sets.empty()) return std::move(manifest_);
    if (objects_ == 0) return Fail("it is empty");
    if (workloads_ > 0) {
      return Fail("{} {} asks for no pods: it has no template, or no replicas", manifest_.kind,
                  Excerpt(manifest_.name));
    }
    std::vector<std::string> kinds;
    kinds.reserve(kKnownKinds.size());
    for (const KnownKind& known : kKnownKinds) kinds.emplace_back(known.kind);
    for (const std::string& other : other_kinds_) {
      if (const std::string meant = Nearest(other, kinds); IsSlipFor(other, meant)) {
        return Fail("kind: there is no '{}'. The nearest is {}", other, meant);
      }
    }
    return Fail("it has only {}. The kinds that can be weighed are {}, and Volcano's Job",
                Excerpt(Join(other_kinds_, ", ")), Join(kinds, ", "));
  }

  // In an object. The syntax's reader would only give the line at which that begins.
  std::string mistake;

 private:
  void BeginSync() override {}
  void Upsert(Record /*record*/) override {}
  void Erase(Record /*last_seen*/) override {}
  void CommitSync() override {}
  bool WantsAnnotation(std::string_view /*key*/) const override { return true; }
  bool WantsAttribute(std::string_view /*name*/) const override { return false; }
  bool Wants(const Record& /*record*/) const override { return true; }
  bool WantsPlainPods() const override { return true; }
  bool WantsScheduling() const override { return true; }
  const LimitRange* ContainerDefaults() const override { return defaults_; }

  static std::string NameOf(Json object) {
    const Json meta = object["metadata"];
    return std::string(meta["name"].AsString().value_or(meta["generateName"].StringOrEmpty()));
  }

  Status Take(Json object, std::string_view kind) {
    DecodeNotes notes{ApiVersionOf(object), kind};
    const Field field(object, notes);
    const std::optional<Kind> of_record = FindKind(notes.api_version, kind);
    if (of_record == Kind::kNode) {
      return Fail("a node is part of a cluster. Give saved objects with -f, and the job without");
    }
    if (of_record == Kind::kVolumeClaim || of_record == Kind::kResourceClaim ||
        of_record == Kind::kClaimTemplate) {
      manifest_.companions.push_back(DecodeRecord(*of_record, field, *this));
      const std::string& flaw = MetaOf(manifest_.companions.back()).flaw;
      return flaw.empty() ? Status() : Fail("{}", flaw);
    }
    const bool is_pod = of_record == Kind::kPod;
    std::optional<Templates> read = is_pod ? Templates{{DecodePodTemplate(field, *this)}}
                                           : DecodeTemplates(field, *this, /*as_new=*/true);
    if (!read) {
      AddUnique(other_kinds_, Excerpt(kind));
      if (!MayMakePods(object)) return {};
      AddUnique(manifest_.unevaluated,
                fmt::format("the pods of {} {}", Excerpt(kind), Excerpt(NameOf(object))));
      return {};
    }
    std::vector<std::string> unknown;
    RETURN_IF_ERROR(CheckWorkload(object, LevelsOf(notes.api_version, kind), unknown));
    if (!notes.flaw.empty()) return Fail("{}", notes.flaw);
    for (const std::string& path : unknown) {
      AddUnique(manifest_.unevaluated, "the unknown field " + path);
    }
    for (const std::string& role : CountlessRolesOf(object)) AddUnique(manifest_.countless, role);
    const std::set<std::string_view> earlier = EarlierStagesOf(object);
    if (std::erase_if(read->sets, [&](const PodSet& set) { return earlier.contains(set.role); })) {
      const std::vector<std::string> names(earlier.begin(), earlier.end());
      AddUnique(manifest_.unevaluated,
                "the stages that end before the others start: " + Excerpt(Join(names, ", ")));
    }
    return Add(object, kind, std::move(*read));
  }

  Status Add(Json object, std::string_view kind, Templates read) {
    const std::string_view home = object["metadata"]["namespace"].StringOrEmpty();
    if (!home.empty() && !manifest_.namespace_name.empty() && home != manifest_.namespace_name) {
      return Fail("metadata.namespace: it is not {}, like the others'. Ask about each by itself",
                  Excerpt(manifest_.namespace_name));
    }
    if (!home.empty()) manifest_.namespace_name = home;
    if (manifest_.queue.empty()) manifest_.queue = QueueNamedIn(object);
    if (++workloads_ == 1) {
      manifest_.kind = kind;
      manifest_.name = NameOf(object);
    } else if (workloads_ == 2) {
      for (PodSet& set : manifest_.sets) Qualify(manifest_.name, set);
    }
    manifest_.minimum = workloads_ == 1 ? read.minimum : 0;
    for (PodSet& set : read.sets) {
      if (workloads_ > 1) Qualify(NameOf(object), set);
      manifest_.sets.push_back(std::move(set));
    }
    return {};
  }

  static void Qualify(const std::string& workload, PodSet& set) {
    set.role = set.role.empty() ? workload : workload + '/' + set.role;
  }

  const std::string_view text_;
  const LimitRange* const defaults_;
  Manifest manifest_;
  std::size_t objects_ = 0;
  std::size_t workloads_ = 0;
  std::vector<std::string> other_kinds_;
};

}  // namespace

Result<Manifest> ReadManifest(std::string_view bytes, const LimitRange* defaults) {
  // Unpacked first, so that the limit is on what is read.
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteSource> source, AsText(OpenMemory(bytes)));
  std::string text;
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view chunk, source->Next());
    if (chunk.empty()) break;
    text += chunk;
    if (text.size() > kMostManifestBytes) {
      return Fail("it is larger than the limit of {} MiB", kMostManifestBytes >> 20);
    }
  }
  ManifestReader reader(text, defaults);
  const Status status = ReadDocuments(OpenMemory(text), reader);
  if (status) return std::move(reader).Finish();
  const bool is_template = Contains(text, "{{ ") || Contains(text, "{{-") || Contains(text, "{{.");
  return Fail("{}{}", reader.mistake.empty() ? status.error().message : reader.mistake,
              is_template ? ". If it is a Helm template, give what `helm template` prints" : "");
}

}  // namespace xpuview::kube
