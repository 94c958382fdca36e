#include "server/served_source.h"

#include "access/callers.h"
#include "base/text.h"
#include "state/host_usage.h"
#include "view/conceal.h"
#include "view/host_lists.h"

namespace xpuview::server {
namespace {

class FollowedSource final : public state::Source {
 public:
  FollowedSource(state::Needs needs, Call& call, Services& services)
      : needs_(std::move(needs)),
        call_(call),
        services_(services),
        subscription_(services.live->Subscribe(kMostChangesOfStream)) {}

  Result<state::Reading> Read() override {
    if (!call_.exchange().IsOpen()) return FailAs(ErrorKind::kStopped, "stopped");
    RETURN_IF_ERROR(call_.ReviewAgain());
    if (!news_) AwaitChange(0);
    std::optional<state::Live::Subscription::News> news = std::exchange(news_, std::nullopt);
    if (!news) return Failure(services_.live->Current(needs_).error());
    // The command line lists all again after a cut.
    if (news->overflowed && needs_.subject == state::Needs::Subject::kPods) {
      return FailAs(ErrorKind::kStopped, "the watch has fallen behind");
    }
    Complete(news->cluster, needs_, call_, services_);
    return state::Reading{std::move(news->cluster), std::move(news->changes)};
  }

  bool IsLive() const override { return true; }
  void AwaitChange(Milliseconds timeout) override { news_ = subscription_->Await(timeout); }

 private:
  const state::Needs needs_;
  Call& call_;
  Services& services_;
  const std::unique_ptr<state::Live::Subscription> subscription_;
  std::optional<state::Live::Subscription::News> news_;
};

}  // namespace

std::optional<Warning> RestrictionOf(Call& call) {
  if (!call.Sight()) return std::nullopt;
  return Warning{"restricted", "access", "",
                 fmt::format("this is of only those namespaces whose pods {} may list",
                             Excerpt(call.caller->name()))};
}

void Complete(state::Cluster& cluster, const state::Needs& asked, Call& call, Services& services) {
  const state::Needs needs = asked.SettledFor(cluster.groups());
  NarrowTo(needs, cluster);
  if (needs.usage && services.usage) {
    needs.usage_at_hand ? services.usage->AddLatestTo(cluster)
                        : services.usage->AddTo(cluster, needs);
  }
  if (needs.usage) state::AddHostUsage(cluster, needs, /*takes_stale=*/true);
  if (needs.usage && needs.history > 0) {
    state::AddHostHistory(cluster, needs.history, *services.fleet);
  }
  Provenance& provenance = cluster.mutable_provenance();
  if (const std::optional<Warning> trouble = services.recorder->Trouble()) {
    provenance.warnings.push_back(*trouble);
  }
  if (services.mirror && !services.fleet->Current()->empty()) {
    if (const auto trouble = services.mirror->Trouble()) provenance.warnings.push_back(*trouble);
  }
  if (needs.subject == state::Needs::Subject::kPods && needs.namespace_name.empty()) {
    if (const auto restriction = RestrictionOf(call)) provenance.warnings.push_back(*restriction);
  }
  if (needs.events && !call.caller->SeesEvents("").value_or(false)) {
    provenance.Of(Kind::kEvent) = Coverage::kNone;
    provenance.warnings.push_back(
        {"forbidden", "events", "", "events are unknown: you may not list them"});
  }
}

Result<state::Cluster> ClusterFor(const state::Needs& needs, Call& call, Services& services) {
  services.faults->CatchUpWith(FaultKeeper::Source::kObjects);
  ASSIGN_OR_RETURN(state::Cluster cluster, services.live->Current(needs));
  if (needs.faults) {
    // Just after the start, this waits for the first readings.
    if (needs.usage && services.usage) services.usage->AddTo(cluster, {});
    services.faults->CatchUpWith(FaultKeeper::Source::kReadings);
    ASSIGN_OR_RETURN(cluster, services.live->Current(needs));
  }
  if (needs.images && services.api && view::LacksImages(cluster, needs)) {
    state::Progress progress;
    ASSIGN_OR_RETURN(state::Reading listed,
                     state::OpenApi({services.api}, needs, progress)->Read());
    listed.cluster.TakeGroupsOf(cluster);
    cluster = std::move(listed.cluster);
    cluster.SetHosts(services.fleet->Current());
  }
  Complete(cluster, needs, call, services);
  return cluster;
}

command::History HistoryFor(Call& call, Services& services) {
  command::History history = services.recorder->HistoryNow();
  if (!history.warnings.empty()) view::ConcealWarnings(history.warnings, {.sight = call.Sight()});
  history.restriction = RestrictionOf(call);
  // Rights here say nothing of a namespace of the same name elsewhere. And that this cluster is
  // open to all does not mean that the others are.
  history.sees_other_clusters = services.settings.server.access.other_clusters &&
                                !history.restriction && call.caller->name() != access::kAnonymous;
  history.most_report_rows = services.settings.server.limits.report_rows;
  return history;
}

std::unique_ptr<state::Source> FollowFor(state::Needs needs, Call& call, Services& services) {
  return std::make_unique<FollowedSource>(std::move(needs), call, services);
}

}  // namespace xpuview::server
