// GET /v1/events: the changes to nodes and pods, as server-sent events.
#include <unordered_map>

#include "base/text.h"
#include "command/inquiry.h"
#include "render/cells.h"
#include "render/document.h"
#include "render/node_columns.h"
#include "render/pod_columns.h"
#include "scheme/scheme.h"
#include "server/served_source.h"
#include "view/conceal.h"
#include "view/pods.h"

namespace xpuview::server {
namespace {

using render::Datum;

std::size_t DigestOf(const std::string& json) { return std::hash<std::string>()(json); }

class EventStream {
 public:
  EventStream(Call& call, Services& services, state::Needs needs)
      : call_(call),
        services_(services),
        needs_(std::move(needs)),
        subscription_(services.live->Subscribe(kMostChangesOfStream)) {}

  Status Run(bool of_nodes, bool of_pods) {
    constexpr Milliseconds kTick = 500;
    constexpr Milliseconds kLongestQuiet = 15'000;
    RETURN_IF_ERROR(services_.live->Current({}));
    call_.BeginStream("text/event-stream");
    Milliseconds spoke_at = 0;
    while (call_.exchange().IsOpen()) {
      auto news = subscription_->Await(last_ ? kTick : 0);
      if (!call_.ReviewAgain()) break;
      needs_.sight = call_.Sight();
      if (!command::RequireSight(needs_.namespace_name, needs_.sight)) break;
      Complete(news->cluster, needs_, call_, services_);
      const bool is_stale = command::IsStale(news->cluster.provenance().warnings);
      if (!last_ || news->overflowed) {
        shown_.clear();
        AddState("sync", news->cluster);
      } else {
        if (is_stale != was_stale_) AddState("state", news->cluster);
        if (of_nodes) AddNodes(news->cluster);
        if (of_pods) AddPods(*news);
      }
      was_stale_ = is_stale;
      last_ = std::move(news->cluster);
      if (!call_.RequireNoDoubt()) break;
      if (text_.empty() && Uptime() - spoke_at > kLongestQuiet) text_ = ": still here\n\n";
      if (text_.empty()) continue;
      spoke_at = Uptime();
      if (!call_.exchange().Write(std::exchange(text_, {}))) break;
    }
    call_.exchange().End();
    return {};
  }

 private:
  void Add(std::string_view event, std::string_view json) {
    text_ += fmt::format("event: {}\ndata: {}\n\n", event, json);
  }

  // Most updates of an object change nothing that we show.
  void AddIfNew(std::string_view event, const std::string& key, const Datum& item, bool is_last) {
    const std::string json = render::ToJson(item, 0);
    const std::size_t digest = DigestOf(json);
    const auto last = shown_.try_emplace(key, ~digest).first;
    if (std::exchange(last->second, digest) != digest) Add(event, json);
    if (is_last) shown_.erase(last);
  }

  void AddState(std::string_view event, const state::Cluster& cluster) {
    std::vector<Warning> warnings = cluster.provenance().warnings;
    view::ConcealWarnings(warnings, needs_);
    Add(event, render::ToJson(Datum::Object{{"stale", command::IsStale(warnings)},
                                            {"asOf", render::TimeDatum(cluster.provenance().as_of)},
                                            {"warnings", render::WarningsDatum(warnings)}},
                              0));
  }

  void AddNodes(const state::Cluster& cluster) {
    std::vector<std::string> names = cluster.NodesChangedSince(*last_);
    for (const std::string& name : cluster.NodesMissingOtherwiseThan(*last_)) {
      AddUnique(names, name);
    }
    for (const std::string& name : cluster.NodesHostedOtherwiseThan(*last_)) {
      AddUnique(names, name);
    }
    for (const std::string& name : cluster.NodesFaultyOtherwiseThan(*last_)) AddUnique(names, name);
    for (const std::string& name : cluster.groups().NodesMovedSince(last_->groups())) {
      AddUnique(names, name);
    }
    for (const std::string& name : names) {
      const state::NodeIndex* index = cluster.FindNode(name);
      const state::NodeIndex* before = last_->FindNode(name);
      if (index != nullptr && index->node != nullptr) {
        std::vector<Warning> told_by_lists;
        std::vector<view::NodeRow> rows = {view::RowOfNode(*index, cluster, told_by_lists)};
        view::ConcealHolders(rows[0], needs_);
        AddIfNew("node", name, ItemOf(render::SheetOf(render::NodeColumns(), rows, 0), 0), false);
      } else if (before != nullptr && before->node != nullptr) {
        AddIfNew("node-deleted", name, Datum::Object{{"name", name}}, true);
      }
    }
  }

  // Pods that are as they were, on nodes whose cards may now be described otherwise.
  std::vector<state::Change> BystandersIn(const state::Cluster& cluster) const {
    std::vector<state::Change> bystanders;
    std::vector<std::string> names = cluster.NodesChangedSince(*last_);
    for (const std::string& name : cluster.NodesHostedOtherwiseThan(*last_)) {
      AddUnique(names, name);
    }
    for (const std::string& name : names) {
      const state::NodeIndex* index = cluster.FindNode(name);
      const state::NodeIndex* before = last_->FindNode(name);
      if (index == nullptr || before == nullptr ||
          (index->node == before->node && index->pods != before->pods && index->claimed.empty())) {
        continue;
      }
      for (const Pod* pod : index->pods) {
        if (scheme::MayBeAcceleratorPod(*pod) &&
            std::count(before->pods.begin(), before->pods.end(), pod) > 0) {
          bystanders.push_back({std::make_shared<const Record>(*pod)});
        }
      }
    }
    return bystanders;
  }

  void ForEachItem(const state::Cluster& cluster, const std::vector<state::Change>& changes,
                   FunctionRef<void(const view::PodRow&, const Datum&)> visit) const {
    if (changes.empty()) return;
    const std::vector<view::PodRow> rows = view::ChangedPods(cluster, needs_, changes).rows;
    const render::Sheet sheet = render::SheetOf(render::PodColumns(), rows, 0);
    for (std::size_t i = 0; i < rows.size(); ++i) visit(rows[i], ItemOf(sheet, i));
  }

  void AddPods(const state::Reading& news) {
    const auto add = [&](const view::PodRow& row, const Datum& item) {
      AddIfNew(row.deleted ? "pod-deleted" : "pod", row.pod->meta.Key(), item, row.deleted);
    };
    ForEachItem(news.cluster, news.changes, add);
    const std::vector<state::Change> bystanders = BystandersIn(news.cluster);
    ForEachItem(*last_, bystanders, [&](const view::PodRow& row, const Datum& item) {
      shown_.try_emplace(row.pod->meta.Key(), DigestOf(render::ToJson(item, 0)));
    });
    ForEachItem(news.cluster, bystanders, add);
  }

  Call& call_;
  Services& services_;
  state::Needs needs_;
  const std::unique_ptr<state::Live::Subscription> subscription_;
  std::optional<state::Cluster> last_;
  bool was_stale_ = false;
  std::unordered_map<std::string, std::size_t> shown_;
  std::string text_;
};

}  // namespace

Status ServeEvents(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({"kind", "namespace"}));
  const std::string_view kind = call.Parameter("kind").value_or("");
  if (!kind.empty() && kind != "node" && kind != "pod") {
    return FailAs(ErrorKind::kUsage, "kind is node or pod, not '{}'", Excerpt(kind));
  }
  const state::Needs needs{.subject = state::Needs::Subject::kPods,
                           .namespace_name = std::string(call.Parameter("namespace").value_or("")),
                           .jobs = true,
                           .sight = call.Sight()};
  RETURN_IF_ERROR(command::RequireSight(needs.namespace_name, needs.sight));
  RETURN_IF_ERROR(call.RequireNoDoubt());
  return EventStream(call, services, needs).Run(kind != "pod", kind != "node");
}

}  // namespace xpuview::server
