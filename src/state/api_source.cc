// Decides what to ask the API server.
#include <algorithm>
#include <list>

#include "base/text.h"
#include "scheme/scheme.h"
#include "state/assess.h"
#include "state/feed.h"
#include "state/source.h"

namespace xpuview::state {
namespace {

using kube::Query;
using Subject = Needs::Subject;

// Past this many nodes, one list of all is cheaper than a request for each.
constexpr std::size_t kMostNamedNodes = 8;

std::string FieldIs(std::string_view field, std::string_view value) {
  std::string term = fmt::format("{}=", field);
  for (const char c : value) {
    if (c == '\\' || c == ',' || c == '=') term += '\\';
    term += c;
  }
  return term;
}

// An empty name stands for all of them.
std::vector<std::string> NamesOrAll(const std::vector<std::string>& names) {
  std::vector<std::string> unique;
  for (const std::string& name : names) AddUnique(unique, name);
  return unique.empty() || unique.size() > kMostNamedNodes ? std::vector<std::string>{""} : unique;
}

// On one node, or anywhere.
Query UnfinishedPods(const std::optional<std::string>& node) {
  const std::string place = node ? FieldIs("spec.nodeName", *node) + ',' : "";
  return {.kind = Kind::kPod,
          .field_selector = place + "status.phase!=Succeeded,status.phase!=Failed"};
}

bool AnyNode(const std::vector<SharedRecord>& records, bool (*matches)(const Node&)) {
  return std::any_of(records.begin(), records.end(), [&](const SharedRecord& record) {
    const auto* node = std::get_if<Node>(record.get());
    return node != nullptr && matches(*node);
  });
}

bool IsTopologyNode(const Node& node) { return node.capacity.Has(scheme::kTopologyGpu); }

class ApiSource final : public Source {
 public:
  ApiSource(ApiOptions options, Needs needs, Progress& progress)
      : needs_(needs),
        progress_(progress),
        store_(std::move(needs)),
        context_{kube::Credentials(std::move(options.connection)),
                 options.consistent ? kube::Freshness::kConsistent : kube::Freshness::kCached,
                 needs_.follow, [&progress](std::size_t bytes) { progress.bytes += bytes; }} {}
  ~ApiSource() override { context_.stop.Request(); }

  Result<Reading> Read() override {
    if (feeds_.empty()) RETURN_IF_ERROR(ListAll());
    std::unique_lock lock(context_.mutex);
    ASSIGN_OR_RETURN(Provenance provenance, Assess(feeds_, neighbours_, needs_));
    lock.unlock();
    Store::Contents contents = store_.Take();
    // A watch asks for these in case a topology node comes.
    if (!AnyNode(contents.records, IsTopologyNode)) {
      std::erase_if(provenance.warnings,
                    [](const Warning& warning) { return warning.source == "configmaps"; });
    }
    return Reading{Cluster(std::move(contents.records), std::move(provenance)),
                   std::move(contents.pod_changes)};
  }

  bool IsLive() const override { return needs_.follow; }
  void AwaitPodChange(Milliseconds timeout) override { store_.AwaitPodChange(timeout); }

 private:
  Status ListAll() {
    // Once, before the threads start: a failed login would otherwise be tried by each.
    RETURN_IF_ERROR(context_.credentials.Current());
    progress_.started = true;
    if (needs_.subject == Subject::kNodes) {
      StartNodes(needs_.names, needs_.selector.text());
      if (needs_.holders) StartPodsOfNodes();
      RETURN_IF_ERROR(Await(Kind::kNode));
      if (needs_.follow || AnyNode(store_.Take().records, IsTopologyNode)) {
        Start({{.kind = Kind::kConfigMap,
                .namespace_name = std::string(scheme::kTopologyNamespace),
                .label_selector = std::string(scheme::kTopologySelector)}});
      }
    } else {
      StartSubjectPods();
      // A watch, or the whole cluster's pods, will come to need most nodes anyway.
      if (needs_.follow || needs_.namespace_name.empty()) {
        StartNodes({}, "");
      } else {
        RETURN_IF_ERROR(Await(Kind::kPod));
        if (const auto names = NodesOfAcceleratorPods(); !names.empty()) StartNodes(names, "");
      }
      RETURN_IF_ERROR(Await(std::nullopt));
      StartNeighbours();
    }
    return Await(std::nullopt);
  }

  void Start(std::vector<Query> choices) {
    feeds_.emplace_back(context_, std::move(choices), store_.AddSink());
  }

  void StartNodes(const std::vector<std::string>& names, const std::string& labels) {
    for (const std::string& name : NamesOrAll(names)) {
      Start({{.kind = Kind::kNode,
              .field_selector = name.empty() ? "" : FieldIs("metadata.name", name),
              .label_selector = labels}});
      std::vector<Query> versions;
      for (const char* version : {"v1", "v1beta2", "v1beta1"}) {
        versions.push_back({.kind = Kind::kResourceSlice,
                            .version = version,
                            .field_selector = name.empty() ? "" : FieldIs("spec.nodeName", name)});
      }
      Start(std::move(versions));
      if (!needs_.events) continue;
      const std::string subject = name.empty() ? "" : ',' + FieldIs("involvedObject.name", name);
      Start({{.kind = Kind::kEvent, .field_selector = "involvedObject.kind=Node" + subject}});
    }
  }

  void StartPodsOfNodes() {
    const std::vector<std::string> names = NamesOrAll(needs_.names);
    if (names.front().empty()) return StartPods(UnfinishedPods(std::nullopt));
    for (const std::string& name : names) StartPods(UnfinishedPods(name));
    StartPods(UnfinishedPods(""));  // Unbound pods can already have a reservation there.
  }

  void StartSubjectPods() {
    StartPods({.kind = Kind::kPod,
               .namespace_name = needs_.namespace_name,
               .field_selector =
                   needs_.names.size() == 1 ? FieldIs("metadata.name", needs_.names[0]) : "",
               .label_selector = needs_.selector.text()});
  }

  // The other pods on the shared cards of those that were selected.
  void StartNeighbours() {
    const bool narrowed =
        !needs_.namespace_name.empty() || !needs_.selector.empty() || needs_.names.size() == 1;
    if (!narrowed || !needs_.holders || !AnyNode(store_.Take().records, scheme::ScalesShares)) {
      return;
    }
    for (const std::string& node :
         NamesOrAll(needs_.follow ? std::vector<std::string>() : NodesOfAcceleratorPods())) {
      neighbours_.emplace_back(
          context_, std::vector{UnfinishedPods(node.empty() ? std::nullopt : std::optional(node))},
          store_.AddSink(SetKind::kBackground));
    }
  }

  // A user who may not list all namespaces gets their own.
  void StartPods(Query query) {
    std::vector<Query> choices = {query};
    if (query.namespace_name.empty()) {
      query.namespace_name = context_.credentials.connection().default_namespace;
      choices.push_back(std::move(query));
    }
    Start(std::move(choices));
  }

  // Stops counting once there are too many to ask for by name.
  std::vector<std::string> NodesOfAcceleratorPods() {
    std::vector<std::string> names;
    for (const SharedRecord& record : store_.Take().records) {
      const auto* pod = std::get_if<Pod>(record.get());
      if (pod != nullptr && scheme::IsAcceleratorPod(*pod)) AddUnique(names, scheme::NodeOf(*pod));
      if (names.size() > kMostNamedNodes) break;
    }
    return names;
  }

  // Waits for the first list of that kind, or of all, unless something fails that spoils the
  // answer.
  Status Await(std::optional<Kind> kind) {
    std::unique_lock lock(context_.mutex);
    while (true) {
      bool waiting = false;
      for (const Feed& feed : feeds_) {
        if (const auto error = FatalError(feed, needs_)) return Failure(*error);
        waiting |= !feed.state().settled && (!kind || feed.kind() == kind);
      }
      for (const Feed& feed : neighbours_) waiting |= !feed.state().settled;
      if (!waiting) return {};
      context_.settled.wait(lock);
    }
  }

  const Needs needs_;
  Progress& progress_;
  Store store_;
  FeedContext context_;
  // Last, so that the threads end before what they use.
  std::list<Feed> feeds_;
  std::list<Feed> neighbours_;
};

}  // namespace

std::unique_ptr<Source> OpenApi(ApiOptions options, Needs needs, Progress& progress) {
  return std::make_unique<ApiSource>(std::move(options), std::move(needs), progress);
}

}  // namespace xpuview::state
