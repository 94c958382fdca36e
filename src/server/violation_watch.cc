#include "server/violation_watch.h"

#include <algorithm>

#include "base/log.h"
#include "render/document.h"
#include "render/group_columns.h"
#include "server/services.h"
#include "state/host_usage.h"

namespace xpuview::server {
namespace {

constexpr Milliseconds kWhileNotWatching = 200;

// A job that is made again under its name is another.
std::string SubjectOf(const view::Violation& violation) {
  return violation.job ? violation.key + '@' + violation.job->owner.uid : violation.key;
}

// A tenant sees those of their own namespaces, and those of whole groups.
std::string BodyFor(const view::Violation& violation, const std::vector<std::string>& namespaces,
                    const std::string& cluster) {
  const bool is_seen = namespaces.empty() || violation.namespace_name.empty() ||
                       std::ranges::count(namespaces, violation.namespace_name) > 0;
  if (!is_seen) return "";
  render::Datum body = render::ViolationDatum(violation);
  body.Set("cluster", cluster);
  return render::ToJson(body, 0);
}

}  // namespace

ViolationWatch::ViolationWatch(Services& services)
    : services_(services), thread_([this] { Run(); }) {}

ViolationWatch::~ViolationWatch() {
  stop_.Request();
  thread_.join();
}

void ViolationWatch::Run() {
  std::int64_t done = 0;
  do {
    const std::int64_t term = services_.leadership->term();
    if (term == 0 || term == done) continue;
    if (const Result<std::vector<std::string>> recorded = services_.ledger->OpenViolations()) {
      WatchDuring(done = term, *recorded);
    }
  } while (stop_.Sleep(kWhileNotWatching));
}

void ViolationWatch::WatchDuring(std::int64_t term, const std::vector<std::string>& recorded) {
  constexpr Time kLongestInterval = 15;
  const settings::Settings& settings = services_.settings;
  const Milliseconds interval = std::min(settings.server.usage_interval, kLongestInterval) * 1000;
  if (std::ranges::none_of(settings.webhooks.receivers, &settings::Receiver::of_violations)) {
    // Nobody would see them end, and a later receiver has yet to hear of them.
    if (recorded.empty()) return;
    static_cast<void>(services_.ledger->RecordViolations({.ended = recorded}));
    return;
  }
  open_.clear();
  for (const std::string& subject : recorded) open_[subject] = false;
  const auto subscription = services_.live->Subscribe(/*most_changes=*/0);
  for (bool was_sound = true; !stop_.requested() && services_.leadership->term() == term;) {
    const std::optional<view::ViolationsAnswer> answer = Find(*subscription);
    const Status status = answer && !services_.stop.requested() ? Tell(*answer) : Status();
    if (std::exchange(was_sound, status.has_value()) && !status) {
      Log(Level::kError, "cannot record violations, and will keep trying",
          {{"detail", status.error().message}});
    }
    stop_.Sleep(answer ? interval : kWhileNotWatching);
  }
}

std::optional<view::ViolationsAnswer> ViolationWatch::Find(
    state::Live::Subscription& subscription) const {
  std::optional<state::Live::Subscription::News> news = subscription.Await(0);
  if (!news || !news->is_current || !news->cluster.groups().known()) return std::nullopt;
  state::Cluster& cluster = news->cluster;
  if (std::ranges::none_of(cluster.groups().all(), &ResourceGroup::HasRules)) {
    return view::ViolationsAnswer{.is_whole = true};
  }
  state::Needs needs = view::ViolationNeeds().SettledFor(cluster.groups());
  needs.waits_for_history = true;
  state::NarrowTo(needs, cluster);
  if (needs.usage) {
    if (services_.usage) services_.usage->AddTo(cluster, needs);
    state::AddHostUsage(cluster, needs, /*takes_stale=*/true);
    state::AddHostHistory(cluster, needs.history, *services_.fleet);
  }
  return view::Violations(cluster, needs);
}

Status ViolationWatch::Tell(const view::ViolationsAnswer& answer) {
  std::vector<const view::Violation*> fresh;
  ledger::ViolationNews news{
      .webhook_body = [&](std::size_t i, const std::vector<std::string>& namespaces) {
        return BodyFor(*fresh[i], namespaces, services_.ledger->cluster());
      }};
  std::set<std::string> possible;
  for (const view::Violation& violation : answer.undecided) possible.insert(SubjectOf(violation));
  const std::set<std::string> seen_before = std::exchange(seen_once_, {});
  for (const view::Violation& violation : answer.rows) {
    const std::string subject = SubjectOf(violation);
    possible.insert(subject);
    if (open_.contains(subject)) continue;
    if (violation.job && !violation.job->confirmed) {
      seen_once_.insert(subject);
      if (!seen_before.contains(subject)) continue;
    }
    fresh.push_back(&violation);
    news.opened.push_back({subject, violation.message});
  }
  // It takes two looks in a row to end one, since a job may be between two pods.
  for (auto& [subject, was_missed] : open_) {
    const bool is_missed = answer.is_whole && !possible.contains(subject);
    if (std::exchange(was_missed, is_missed) && is_missed) news.ended.push_back(subject);
  }
  if (news.opened.empty() && news.ended.empty()) return {};

  RETURN_IF_ERROR(services_.ledger->RecordViolations(news));
  services_.sender->Wake();
  for (const std::string& subject : news.ended) {
    open_.erase(subject);
    Log(Level::kInfo, "a violation has ended", {{"violation", subject}});
  }
  for (const ledger::ViolationFact& fact : news.opened) {
    open_[fact.subject] = false;
    Log(Level::kWarning, "a group's setting is violated",
        {{"violation", fact.subject}, {"detail", fact.message}});
  }
  return {};
}

}  // namespace xpuview::server
