#include "state/live.h"

#include <algorithm>

#include "base/log.h"
#include "state/plan.h"
#include "state/snapshot.h"

namespace xpuview::state {
namespace {

// Of the sources, and not of their objects: those could be thousands.
void LogNewWarnings(const Cluster* before, const Cluster& after) {
  const auto lacks = [](const Cluster* cluster, const Warning& warning) {
    if (cluster == nullptr) return true;
    const std::vector<Warning>& known = cluster->provenance().warnings;
    return std::none_of(known.begin(), known.end(), [&](const Warning& other) {
      return other.code == warning.code && other.source == warning.source &&
             other.object == warning.object;
    });
  };
  for (const Warning& warning : after.provenance().warnings) {
    if (!lacks(before, warning)) continue;
    Log(Level::kWarning, "a source is not whole",
        {{"code", warning.code}, {"source", warning.source}, {"detail", warning.message}});
  }
  if (before == nullptr) return;
  for (const Warning& warning : before->provenance().warnings) {
    if (!lacks(&after, warning)) continue;
    Log(Level::kInfo, "a source has recovered",
        {{"code", warning.code}, {"source", warning.source}});
  }
}

}  // namespace

Needs ServingNeeds(Catalog catalog) {
  Needs needs = SnapshotNeeds();
  needs.serving = true;
  needs.catalog = std::move(catalog);
  return needs;
}

void NarrowTo(const Needs& needs, Cluster& cluster) {
  if (!needs.usage) cluster.TakeUsageOf(Cluster({}, {}));
  std::erase_if(cluster.mutable_provenance().warnings,
                [&](const Warning& warning) { return !Concerns(warning, needs); });
}

Live::Live(std::unique_ptr<Source> source, bool is_demo,
           std::function<std::shared_ptr<const Hosts>()> hosts)
    : source_(std::move(source)),
      is_demo_(is_demo),
      hosts_(std::move(hosts)),
      thread_([this] { Follow(); }) {}

Live::~Live() {
  stop_.Request();
  source_->Interrupt();
  thread_.join();
}

void Live::Follow() {
  // A busy cluster's changes are taken in batches, and a quiet one's clock still ticks.
  constexpr Milliseconds kShortestGap = 50;
  constexpr Milliseconds kTick = 500;
  Result<Reading> reading = source_->Read();
  while (!stop_.requested()) {
    if (reading && !source_->IsLive()) {
      reading->cluster = reading->cluster.WithAccounts(nullptr);
      do {
        if (is_demo_) reading->cluster.mutable_provenance().as_of = Now();
        Publish(*reading);
      } while (is_demo_ && stop_.Sleep(kTick));
      return;
    }
    if (reading) {
      Publish(std::move(*reading));
      stop_.Sleep(kShortestGap);
      source_->AwaitChange(kTick);
    } else {
      const Error& error = reading.error();
      {
        const std::lock_guard lock(mutex_);
        has_given_up_ = !latest_ && (!source_->IsLive() || error.kind == ErrorKind::kForbidden);
        if (!has_given_up_ && (!setback_ || setback_->message != error.message)) {
          Log(Level::kError, "cannot read the cluster, and will keep trying",
              {{"detail", error.message}});
        }
        setback_ = error;
        if (has_given_up_) return;
      }
      stop_.Sleep(2 * kTick);
    }
    reading = source_->Read();
  }
}

void Live::Publish(Reading reading) {
  // Only this thread writes it.
  LogNewWarnings(latest_ ? &latest_->cluster : nullptr, reading.cluster);
  const std::vector<Change> changes = std::exchange(reading.changes, {});
  std::optional<Reading> earlier;  // To be freed outside the lock.
  const std::lock_guard lock(mutex_);
  for (Subscription* subscription : subscriptions_) {
    std::vector<Change>& waiting = subscription->changes_;
    if (waiting.size() + changes.size() > subscription->most_changes_) {
      subscription->overflowed_ = true;
    } else if (!subscription->overflowed_) {
      waiting.insert(waiting.end(), changes.begin(), changes.end());
    }
  }
  earlier = std::exchange(latest_, std::move(reading));
  latest_at_ = Now();
  ++generation_;
  published_.notify_all();
}

Result<Cluster> Live::Objects() const {
  const std::lock_guard lock(mutex_);
  if (!latest_) {
    return FailAs(ErrorKind::kNotReady, "the server has not read the cluster yet{}",
                  setback_ ? ": " + setback_->message : "");
  }
  Cluster cluster = latest_->cluster;
  cluster.SetMissing(missing_);
  cluster.SetFaults(faults_);
  return cluster;
}

Result<Cluster> Live::Current(const Needs& needs) const {
  ASSIGN_OR_RETURN(Cluster cluster, Objects());
  cluster.AddHosts(hosts_());
  NarrowTo(needs, cluster);
  return cluster;
}

bool Live::IsCurrent() const {
  const std::lock_guard lock(mutex_);
  return latest_ && latest_->is_current;
}

std::optional<Error> Live::failure() const {
  const std::lock_guard lock(mutex_);
  return has_given_up_ ? setback_ : std::nullopt;
}

void Live::SetMissing(MissingByNode missing) {
  const std::lock_guard lock(mutex_);
  if (missing_ && *missing_ == missing) return;
  missing_ = std::make_shared<const MissingByNode>(std::move(missing));
}

void Live::SetFaults(std::shared_ptr<const OpenFaults> faults) {
  const std::lock_guard lock(mutex_);
  faults_.swap(faults);
}

std::unique_ptr<Live::Subscription> Live::Subscribe(std::size_t most_changes) {
  std::unique_ptr<Subscription> subscription(new Subscription(*this, most_changes));
  const std::lock_guard lock(mutex_);
  subscriptions_.push_back(subscription.get());
  return subscription;
}

Live::Subscription::~Subscription() {
  const std::lock_guard lock(live_.mutex_);
  std::erase(live_.subscriptions_, this);
}

std::optional<Live::Subscription::News> Live::Subscription::Await(Milliseconds timeout) {
  std::unique_lock lock(live_.mutex_);
  live_.published_.wait_for(lock, std::chrono::milliseconds(timeout),
                            [&] { return generation_ != live_.generation_; });
  if (!live_.latest_) return std::nullopt;
  generation_ = live_.generation_;
  News news{*live_.latest_, live_.latest_at_, std::exchange(overflowed_, false)};
  news.changes = std::exchange(changes_, {});
  news.cluster.SetMissing(live_.missing_);
  news.cluster.SetFaults(live_.faults_);
  lock.unlock();
  news.cluster.AddHosts(live_.hosts_());
  return news;
}

}  // namespace xpuview::state
