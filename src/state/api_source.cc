// Decides what to ask the API server, and what each answer or refusal means for the whole.
#include <algorithm>
#include <list>

#include "base/text.h"
#include "kube/kinds.h"
#include "scheme/scheme.h"
#include "state/feed.h"
#include "state/source.h"

namespace xpuview::state {
namespace {

using kube::Query;
using Subject = Needs::Subject;

// Past this many nodes, one list of all is cheaper than a request for each.
constexpr std::size_t kMostNamedNodes = 8;
constexpr std::string_view kUnfinished = "status.phase!=Succeeded,status.phase!=Failed";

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
    ASSIGN_OR_RETURN(Provenance provenance, Assess());
    Store::Contents contents = store_.Take();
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
      if (needs_.follow || AnyTopologyNode()) {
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
    if (names.front().empty())
      return StartPods({.kind = Kind::kPod, .field_selector = std::string(kUnfinished)});
    const auto start_on = [&](std::string_view node) {
      StartPods(
          {.kind = Kind::kPod,
           .field_selector = fmt::format("{},{}", FieldIs("spec.nodeName", node), kUnfinished)});
    };
    for (const std::string& name : names) start_on(name);
    start_on("");  // Unbound pods can already have a reservation there.
  }

  void StartSubjectPods() {
    StartPods({.kind = Kind::kPod,
               .namespace_name = needs_.namespace_name,
               .field_selector =
                   needs_.names.size() == 1 ? FieldIs("metadata.name", needs_.names[0]) : "",
               .label_selector = needs_.selector.text()});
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

  bool AnyTopologyNode() {
    const std::vector<SharedRecord> records = store_.Take().records;
    return std::any_of(records.begin(), records.end(), [](const SharedRecord& record) {
      const auto* node = std::get_if<Node>(record.get());
      return node != nullptr && node->capacity.Has(scheme::kTopologyGpu);
    });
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
        if (const auto error = FatalError(feed)) return Failure(*error);
        waiting |= !feed.state().settled && (!kind || feed.kind() == kind);
      }
      if (!waiting) return {};
      context_.settled.wait(lock);
    }
  }

  // Nodes and pods can each do without the other if it is forbidden, but not if it broke: that
  // would turn a passing fault into an answer full of unknowns.
  std::optional<Error> FatalError(const Feed& feed) const {
    const Feed::State& state = feed.state();
    if (!state.failure || (feed.kind() != Kind::kNode && feed.kind() != Kind::kPod))
      return std::nullopt;
    if (state.failure->kind != ErrorKind::kForbidden || state.listed) return state.failure;
    if (needs_.subject != Subject::kPods || feed.kind() != Kind::kPod) return std::nullopt;
    return Error{ErrorKind::kForbidden,
                 state.refusal.value_or(*state.failure).message + std::string(kNamespaceHint)};
  }

  Result<Provenance> Assess() {
    const std::lock_guard lock(context_.mutex);
    Provenance provenance{.as_of = Now()};
    std::array<bool, kKindCount> seen{};
    for (const Feed& feed : feeds_) {
      if (const auto error = FatalError(feed)) return Failure(*error);
      const Coverage coverage = Describe(feed, provenance);
      const bool is_first = !std::exchange(seen[static_cast<std::size_t>(feed.kind())], true);
      Coverage& overall = provenance.Of(feed.kind());
      overall = is_first ? coverage : std::min(overall, coverage);
    }
    if (provenance.Of(Kind::kNode) == Coverage::kNone &&
        provenance.Of(Kind::kPod) == Coverage::kNone) {
      const std::optional<Error>& nodes = feeds_.front().state().failure;
      return FailAs(ErrorKind::kForbidden, "{}, and for `list pods`{}",
                    nodes.value_or(Error()).message, kNamespaceHint);
    }
    return provenance;
  }

  // Adds the feed's warnings, once for all feeds of its kind.
  Coverage Describe(const Feed& feed, Provenance& provenance) const {
    const Feed::State& state = feed.state();
    const std::string resource(kube::InfoOf(feed.kind()).resource);
    const auto warn = [&](const std::string& code, std::string message) {
      std::vector<Warning>& warnings = provenance.warnings;
      if (std::none_of(warnings.begin(), warnings.end(), [&](const Warning& known) {
            return known.code == code && known.source == resource;
          })) {
        warnings.push_back({code, resource, "", std::move(message)});
      }
    };
    if (state.failure) {
      // A cluster that does not serve DRA has no slices.
      if (state.failure->kind == ErrorKind::kNotFound && feed.kind() == Kind::kResourceSlice) {
        return Coverage::kAll;
      }
      const bool forbidden = state.failure->kind == ErrorKind::kForbidden;
      warn(forbidden ? "forbidden" : "unavailable",
           fmt::format(
               "{}: {}", WhatIsLost(feed.kind()),
               (forbidden ? state.refusal.value_or(*state.failure) : *state.failure).message));
      return state.listed ? Coverage::kPartial : Coverage::kNone;
    }
    if (state.trouble) {
      provenance.as_of = std::min(provenance.as_of, state.current_at);
      warn("stale", fmt::format("{} are as of {}, and we keep trying: {}", resource,
                                FormatTime(state.current_at), state.trouble->message));
    }
    if (!state.refusal || !state.listed) return Coverage::kAll;
    warn("partial", fmt::format("partial answer, from the pods of namespace {} alone: {}",
                                state.listed->namespace_name, state.refusal->message));
    return Coverage::kPartial;
  }

  static std::string_view WhatIsLost(Kind kind) {
    switch (kind) {
      case Kind::kNode:
        return "totals, models and shares are unknown";
      case Kind::kPod:
        return "what is held and free is unknown";
      case Kind::kConfigMap:
        return "the links of topology nodes are unknown";
      case Kind::kEvent:
        return "events are unknown";
      case Kind::kResourceSlice:
        break;
    }
    return "cards under DRA, if any, are not seen";
  }

  static constexpr std::string_view kNamespaceHint = ", or name a namespace of yours with -n";

  const Needs needs_;
  Progress& progress_;
  Store store_;
  FeedContext context_;
  std::list<Feed> feeds_;  // Last, so that the threads end before what they use.
};

}  // namespace

std::unique_ptr<Source> OpenApi(ApiOptions options, Needs needs, Progress& progress) {
  return std::make_unique<ApiSource>(std::move(options), std::move(needs), progress);
}

}  // namespace xpuview::state
