// Sources that never change: files, and the demo, which is read as one.
#include "base/text.h"
#include "kube/file/file_reader.h"
#include "state/demo.h"
#include "state/source.h"

namespace xpuview::state {
namespace {

Provenance ProvenanceOf(const kube::SavedObjects& saved, const Needs& needs) {
  Provenance provenance{.as_of = saved.oldest_file.value_or(Now())};
  for (std::size_t i = 0; i < kKindCount; ++i) {
    provenance.coverage[i] = saved.listed[i] ? Coverage::kAll : Coverage::kNone;
  }
  const auto warn = [&](const char* code, const char* source, std::string message) {
    provenance.warnings.push_back({code, source, "", std::move(message)});
  };
  if (provenance.Of(Kind::kNode) == Coverage::kNone) {
    warn("not-listed", "nodes",
         "the input has no nodes, so totals, models and shares are unknown. To add them: "
         "kubectl get nodes -o json");
  }
  if (provenance.Of(Kind::kPod) == Coverage::kNone) {
    warn("not-listed", "pods",
         "the input has no pods, so what is held and free is unknown. To add them: "
         "kubectl get pods -A -o json");
  } else if (saved.some_namespaces_only) {
    provenance.Of(Kind::kPod) = Coverage::kPartial;
    warn("partial", "pods",
         "partial answer: the dump has the pods of some namespaces only. For all of them: "
         "kubectl cluster-info dump --all-namespaces");
  }
  if (needs.events && provenance.Of(Kind::kEvent) == Coverage::kNone) {
    warn("not-listed", "events",
         "the input has no events. To add them: kubectl get events -A -o json");
  }
  for (const auto& [file, count] : saved.unidentified) {
    provenance.warnings.push_back(
        {"bad-object", "file", file,
         fmt::format("{}: left out {} without a kind or a name", file, Plural(count, "item"))});
  }
  return provenance;
}

class FileSource final : public Source {
 public:
  FileSource(std::vector<std::string> paths, Needs needs, Progress& progress)
      : paths_(std::move(paths)), needs_(std::move(needs)), progress_(progress) {}

  Result<Reading> Read() override {
    progress_.started = true;
    Store store(needs_);
    ASSIGN_OR_RETURN(const kube::SavedObjects saved,
                     kube::ReadFiles(paths_, store.AddSink(SetKind::kSaved),
                                     [&](std::size_t bytes) { progress_.bytes += bytes; }));
    return Reading{Cluster(store.Take().records, ProvenanceOf(saved, needs_))};
  }

 private:
  std::vector<std::string> paths_;
  Needs needs_;
  Progress& progress_;
};

class DemoSource final : public Source {
 public:
  explicit DemoSource(Needs needs) : needs_(std::move(needs)) {}

  Result<Reading> Read() override {
    Provenance provenance{.as_of = Now()};
    provenance.coverage.fill(Coverage::kAll);
    provenance.warnings.push_back(
        {"demo", "demo", "", "this is the built-in demo cluster: all of it is made up"});
    Store store(needs_);
    kube::Sink& sink = store.AddSink();
    kube::Contents contents;
    kube::ObjectReader reader(sink, contents);
    const std::string objects = DemoObjects(provenance.as_of);
    sink.BeginSync();
    RETURN_IF_ERROR(kube::ReadDocuments(kube::OpenMemory(objects), reader));
    sink.CommitSync();
    return Reading{Cluster(store.Take().records, std::move(provenance))};
  }

 private:
  Needs needs_;
};

}  // namespace

std::unique_ptr<Source> OpenFiles(std::vector<std::string> paths, Needs needs, Progress& progress) {
  return std::make_unique<FileSource>(std::move(paths), std::move(needs), progress);
}

std::unique_ptr<Source> OpenDemo(Needs needs) {
  return std::make_unique<DemoSource>(std::move(needs));
}

}  // namespace xpuview::state
