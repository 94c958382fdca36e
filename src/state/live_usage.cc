#include "state/live_usage.h"

#include <algorithm>

namespace xpuview::state {
namespace {

class CurrentObjects final : public Source {
 public:
  CurrentObjects(const Live& live, Needs needs) : live_(live), needs_(std::move(needs)) {}

  Result<Reading> Read() override {
    ASSIGN_OR_RETURN(Cluster cluster, live_.Current(needs_));
    if (live_.is_demo()) RETURN_IF_ERROR(AddDemoUsage(cluster, needs_));
    return Reading{std::move(cluster)};
  }

 private:
  const Live& live_;
  const Needs needs_;
};

}  // namespace

LiveUsage::LiveUsage(const Live& live, Options options)
    : live_(live),
      options_(std::move(options)),
      present_(OpenFor(0)),
      histories_([this](Time window) { return OpenFor(window); }, options_.interval * 1000),
      thread_([this] { Poll(); }) {}

LiveUsage::~LiveUsage() {
  Interrupt();
  thread_.join();
}

void LiveUsage::Interrupt() {
  stop_.Request();
  present_->Interrupt();
  histories_.Interrupt();
  const std::lock_guard lock(mutex_);
  polled_.notify_all();
}

std::unique_ptr<Source> LiveUsage::OpenFor(Time history) {
  Needs needs = ServingNeeds({});
  needs.history = history;
  UsageOptions sources = options_.sources;
  sources.on_archive = [this](std::optional<metrics::Archive> archive) {
    const std::lock_guard lock(mutex_);
    archive_ = std::move(archive);
  };
  return WithUsage(std::make_unique<CurrentObjects>(live_, needs), std::move(sources), needs,
                   options_.api);
}

void LiveUsage::Poll() {
  constexpr Milliseconds kWhileUnready = 20;
  // Looking for sources makes the API server go through all pods and services.
  constexpr Time kRestsWithoutSource = 8;
  while (!live_.Current({})) {
    if (!stop_.Sleep(kWhileUnready)) return;
  }
  while (true) {
    const Milliseconds start = Uptime();
    const Milliseconds interval = options_.interval * 1000 * (PollOnce() ? 1 : kRestsWithoutSource);
    if (!stop_.Sleep(std::max(interval / 4, interval - (Uptime() - start)))) return;
  }
}

bool LiveUsage::PollOnce() {
  const Result<Reading> reading = present_->Read();
  if (stop_.requested()) return false;
  const std::shared_ptr<const Usage> usage = UsageIn(reading);
  {
    const std::lock_guard lock(mutex_);
    latest_ = usage;
    polled_.notify_all();
  }
  if (reading && options_.on_poll) options_.on_poll(reading->cluster);
  return usage != nullptr && usage->survey.attempted;
}

std::map<Time, HistoryCache::Wish> LiveUsage::WishesOf(const Needs& needs) const {
  // So that the usual window always reaches back to the end of a longer one.
  constexpr Time kLongestKeep = kUsualWindow * 3 / 4;
  constexpr Time kKeepsPerWindow = 20;
  const HistoryCache::Wish fresh{options_.interval * 1000, !needs.waits_for_history};
  std::map<Time, HistoryCache::Wish> wishes = {{needs.history, fresh}};
  for (const Time window : needs.idle_windows) {
    wishes.emplace(std::min(window, kUsualWindow), fresh);
    // What has happened since its end, the usual window tells.
    const Time keep = std::min(window / kKeepsPerWindow, kLongestKeep);
    wishes.emplace(window, HistoryCache::Wish{keep * 1000, /*takes_last=*/true});
  }
  return wishes;
}

void LiveUsage::AddTo(Cluster& cluster, const Needs& needs) {
  {
    std::unique_lock lock(mutex_);
    polled_.wait(lock, [&] { return latest_ || stop_.requested(); });
  }
  if (needs.history == 0) return AddLatestTo(cluster);
  const std::map<Time, HistoryCache::Wish> wishes = WishesOf(needs);
  Pasts pasts;
  // In a live cluster only a Prometheus has a history, and looking for one again takes long.
  if (options_.api && !Archive()) {
    AddLatestTo(cluster);
    for (const auto& entry : wishes) pasts[entry.first] = cluster.shared_usage();
  } else {
    std::map<Time, HistoryCache::Offer> offers;
    for (const auto& [window, wish] : wishes) {
      std::optional<HistoryCache::Offer> offer = histories_.Ask(window, wish);
      if (!offer) return;
      offers[window] = std::move(*offer);
    }
    Time& as_of = cluster.mutable_provenance().as_of;
    for (const auto& [window, offer] : offers) {
      const HistoryCache::Past& past = offer.past.get();
      pasts[window] = past.usage;
      if (offer.is_overdue && (window == needs.history || window <= kUsualWindow)) {
        as_of = std::min(as_of, past.as_of);
      }
    }
    cluster.SetUsage(pasts[needs.history]);
  }
  // A window that is only the asker's own is not to bear on violations.
  if (needs.idle_windows.empty()) return;
  if (needs.history != kUsualWindow && std::ranges::count(needs.idle_windows, needs.history) == 0) {
    pasts.erase(needs.history);
  }
  cluster.SetPasts(std::move(pasts));
}

std::optional<metrics::Archive> LiveUsage::Archive() const {
  const std::lock_guard lock(mutex_);
  return archive_;
}

void LiveUsage::AddLatestTo(Cluster& cluster) const {
  const std::lock_guard lock(mutex_);
  if (latest_) cluster.SetUsage(*latest_);
}

}  // namespace xpuview::state
