#include "state/live_usage.h"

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

// So that the records of that moment can go.
Cluster UsageAlone(const Result<Reading>& reading) {
  Cluster alone({}, {});
  if (reading) {
    alone.TakeUsageOf(reading->cluster);
  } else {
    alone.SetUsage({{.attempted = true,
                     .warnings = {{"unavailable", std::string(kMetricsSource), "",
                                   "usage is unknown: " + reading.error().message}}}});
  }
  return alone;
}

}  // namespace

LiveUsage::LiveUsage(const Live& live, Options options)
    : live_(live),
      options_(std::move(options)),
      present_(OpenFor(0)),
      thread_([this] { Poll(); }) {}

LiveUsage::~LiveUsage() {
  Interrupt();
  thread_.join();
}

void LiveUsage::Interrupt() {
  stop_.Request();
  present_->Interrupt();
  const std::lock_guard lock(mutex_);
  if (reading_history_) reading_history_->Interrupt();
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
  const Cluster alone = UsageAlone(reading);
  {
    const std::lock_guard lock(mutex_);
    latest_ = alone;
    polled_.notify_all();
  }
  if (reading && options_.on_poll) options_.on_poll(reading->cluster);
  return alone.usage() != nullptr && alone.usage()->survey.attempted;
}

std::optional<Cluster> LiveUsage::HistoryOf(Time window) {
  constexpr std::size_t kMostKept = 3;
  const std::lock_guard turn(history_mutex_);
  std::erase_if(histories_, [](const Past& past) { return past.until <= Uptime(); });
  for (const Past& past : histories_) {
    if (past.window == window) return past.usage;
  }
  if (histories_.size() == kMostKept) histories_.erase(histories_.begin());
  const std::shared_ptr<Source> source = OpenFor(window);
  {
    const std::lock_guard lock(mutex_);
    if (stop_.requested()) return std::nullopt;
    reading_history_ = source;
  }
  Cluster usage = UsageAlone(source->Read());
  histories_.push_back({usage, window, Uptime() + options_.interval * 1000});
  return usage;
}

void LiveUsage::AddTo(Cluster& cluster, const Needs& needs) {
  {
    std::unique_lock lock(mutex_);
    polled_.wait(lock, [&] { return latest_ || stop_.requested(); });
  }
  // In a live cluster only a Prometheus has a history, and looking for one again takes long.
  if (needs.history == 0 || (options_.api && !Archive())) return AddLatestTo(cluster);
  if (const std::optional<Cluster> history = HistoryOf(needs.history)) {
    cluster.TakeUsageOf(*history);
  }
}

std::optional<metrics::Archive> LiveUsage::Archive() const {
  const std::lock_guard lock(mutex_);
  return archive_;
}

void LiveUsage::AddLatestTo(Cluster& cluster) const {
  const std::lock_guard lock(mutex_);
  if (latest_) cluster.TakeUsageOf(*latest_);
}

}  // namespace xpuview::state
