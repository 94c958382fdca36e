#include "webhook/dispatcher.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/log.h"

namespace xpuview::webhook {
namespace {

constexpr std::size_t kBatchOfUrl = 128;
constexpr Milliseconds kShortestRest = 10;
constexpr Milliseconds kLongestRest = 1000;
constexpr Milliseconds kSettleRetry = 1000;
constexpr std::chrono::milliseconds kPollInterval(500);
constexpr std::chrono::seconds kKeepAlive(30);

}  // namespace

Dispatcher::Dispatcher(Routes routes, Outbox outbox)
    : routes_(std::move(routes)), outbox_(std::move(outbox)), runner_([this] { Run(); }) {}

Dispatcher::~Dispatcher() {
  {
    const std::lock_guard lock(mutex_);
    stop_.Request();
  }
  woken_.notify_all();
  work_came_.notify_all();
  runner_.join();
}

void Dispatcher::Wake() {
  const std::lock_guard lock(mutex_);
  is_woken_ = true;
  woken_.notify_one();
}

Sender::Counts Dispatcher::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void Dispatcher::Run() {
  while (!stop_.requested()) {
    if (Uptime() >= next_settle_) SettleFinished();
    const Milliseconds began = Uptime();
    Refill();
    // The rest gathers outcomes into batches, and keeps a large backlog from taking a whole core.
    stop_.Sleep(std::clamp(4 * (Uptime() - began), kShortestRest, kLongestRest));
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, kPollInterval, [&] { return is_woken_ || stop_.requested(); });
    is_woken_ = false;
  }
  // None is added after a stop.
  for (std::thread& worker : workers_) worker.join();
  SettleFinished();
}

void Dispatcher::SettleFinished() {
  {
    const std::lock_guard lock(mutex_);
    unsettled_.insert(unsettled_.end(), finished_.begin(), finished_.end());
    finished_.clear();
  }
  if (unsettled_.empty()) return;
  const Status settled = outbox_.settle(unsettled_);
  if (!settled && !cannot_settle_) {
    Log(Level::kError, "cannot record what became of webhooks",
        {{"error", settled.error().message}});
  }
  cannot_settle_ = !settled;
  if (!settled) {
    next_settle_ = Uptime() + kSettleRetry;
    return;
  }
  const std::lock_guard lock(mutex_);
  for (const ledger::Ledger::Outcome& outcome : unsettled_) claimed_.erase(outcome.id);
  unsettled_.clear();
}

void Dispatcher::Refill() {
  Result<std::vector<ledger::Delivery>> due = outbox_.due(kBatchOfUrl);
  if (!due && !cannot_read_) {
    Log(Level::kError, "cannot read the webhooks that are due", {{"error", due.error().message}});
  }
  cannot_read_ = !due;
  if (!due) return;

  std::vector<Parcel> parcels;
  parcels.reserve(due->size());
  for (ledger::Delivery& delivery : *due) {
    std::shared_ptr<const Route> route = routes_.Find(delivery);
    parcels.push_back({std::move(delivery), std::move(route)});
  }

  const Time now = Now();
  const std::lock_guard lock(mutex_);
  std::erase_if(parcels, [&](const Parcel& parcel) {
    const ledger::Delivery& delivery = parcel.delivery;
    if (claimed_.contains(delivery.id)) return true;
    if (parcel.route && now < delivery.created + kDeliveryLifetime) return false;
    Log(Level::kError, "gave up a webhook",
        {{"id", delivery.id},
         {"event", delivery.event},
         {"receiver", parcel.route ? parcel.route->name : NameForLog(delivery.url)},
         {"reason", parcel.route ? "it is a day old" : "the settings no longer admit its URL"}});
    ++counts_.given_up;
    claimed_.insert(delivery.id);
    finished_.push_back({delivery.id, std::nullopt});
    is_woken_ = true;
    return true;
  });
  schedule_.Refill(std::move(parcels), Uptime());
  StartWhatMayGo();
}

void Dispatcher::StartWhatMayGo() {
  if (stop_.requested()) return;
  while (std::optional<Parcel> parcel = schedule_.Take(Uptime())) {
    claimed_.insert(parcel->delivery.id);
    ready_.push_back(std::move(*parcel));
    if (++under_way_ > workers_.size()) workers_.emplace_back([this] { Work(); });
    work_came_.notify_one();
  }
}

void Dispatcher::Work() {
  std::optional<net::HttpClient> client;
  std::unique_lock lock(mutex_);
  while (true) {
    const bool is_needed =
        work_came_.wait_for(lock, kKeepAlive, [&] { return !ready_.empty() || stop_.requested(); });
    if (stop_.requested()) return;
    if (!is_needed) {
      lock.unlock();
      client.reset();
      lock.lock();
      continue;
    }
    const Parcel parcel = std::move(ready_.front());
    ready_.pop_front();
    lock.unlock();

    if (!client) client.emplace();
    const Reply reply = Post(parcel, *client, stop_);
    if (reply.status == 0 && stop_.requested()) return;
    if (!reply.IsSuccess()) {
      Log(Level::kWarning, "a webhook failed and will be tried again",
          {{"id", parcel.delivery.id}, {"receiver", parcel.route->name}, {"error", reply.problem}});
    }
    lock.lock();
    Finish(parcel, reply);
  }
}

void Dispatcher::Finish(const Parcel& parcel, const Reply& reply) {
  ledger::Ledger::Outcome outcome{parcel.delivery.id};
  if (reply.IsSuccess()) {
    ++counts_.delivered;
  } else {
    ++counts_.failed;
    const double chance = std::uniform_real_distribution<>()(random_);
    outcome.retry_at = RetryTime(parcel.delivery, reply, Now(), chance);
  }
  finished_.push_back(std::move(outcome));
  --under_way_;
  schedule_.Finish(parcel, reply, Uptime());
  StartWhatMayGo();
  is_woken_ = true;
  woken_.notify_one();
}

}  // namespace xpuview::webhook
