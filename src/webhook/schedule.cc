#include "webhook/schedule.h"

#include <algorithm>
#include <cmath>

namespace xpuview::webhook {
namespace {

constexpr int kFailuresOfDown = 3;
constexpr Milliseconds kLongestPause = 30'000;
constexpr Milliseconds kLongestWait = 3'600'000;
constexpr Milliseconds kHealthLifetime = 600'000;

Milliseconds DoubledSecond(std::int64_t times) {
  return Milliseconds{1000} << std::clamp<std::int64_t>(times, 0, 20);
}

// The receiver is up, and objects to this one message.
bool IsAboutMessage(int status) {
  return status == 400 || status == 409 || status == 413 || status == 422;
}

bool MayBeAboutHost(int status) {
  return status == 0 || status == 408 || status == 429 || status >= 500;
}

}  // namespace

Time RetryTime(const ledger::Delivery& delivery, const Reply& reply, Time now, double chance) {
  const auto full = static_cast<double>(std::min(DoubledSecond(delivery.tries), kLongestWait));
  const Milliseconds wait = std::max<Milliseconds>(std::llround(full * (1 - chance / 4)),
                                                   std::min(reply.retry_after, kLongestWait));
  return std::min(now + (wait + 999) / 1000, delivery.created + kDeliveryLifetime);
}

bool Schedule::Health::IsDown() const { return failures >= kFailuresOfDown; }

bool Schedule::Health::AdmitsAsUrl(Milliseconds now) const {
  return now >= paused_until && under_way < (is_proven ? kMostOfUrl : 1);
}

// Hosts that may hang leave room for those known to answer, and those that are down for new ones.
bool Schedule::Health::AdmitsAsHost(Milliseconds now, int all_own) const {
  if (IsDown()) return now >= paused_until && under_way == 0 && all_own < kMostOwn / 2;
  if (!is_proven) return under_way < kMostOfHost / 2 && all_own < kMostOwn * 3 / 4;
  return under_way < kMostOfHost && all_own < kMostOwn;
}

bool Schedule::Health::CanBeForgotten(Milliseconds now) const {
  return under_way == 0 && now >= paused_until && now - last_heard > kHealthLifetime;
}

void Schedule::Health::Record(bool is_up, Milliseconds now) {
  last_heard = now;
  failures = is_up ? 0 : failures + 1;
  is_proven = is_up || (is_proven && !IsDown());
  if (!IsDown()) return;
  const Milliseconds pause = std::min(DoubledSecond(failures - kFailuresOfDown), kLongestPause);
  paused_until = std::max(paused_until, now + pause);
}

void Schedule::Health::RecordAsUrl(const Reply& reply, Milliseconds now) {
  const bool is_up = reply.IsSuccess() || IsAboutMessage(reply.status);
  Record(is_up, now);
  if (is_up) return;
  paused_until = std::max(paused_until, now + std::min(reply.retry_after, kLongestWait));
}

Schedule::Lane& Schedule::LaneOf(const Parcel& parcel) {
  return parcel.delivery.is_own ? hosts_[parcel.route->url.server.Authority()]
                                : receivers_[parcel.delivery.url];
}

void Schedule::Refill(std::vector<Parcel> parcels, Milliseconds now) {
  for (auto& [url, lane] : receivers_) lane.waiting.clear();
  for (auto& [host, lane] : hosts_) lane.waiting.clear();
  // What has failed goes last, so that a few messages that always do cannot keep a lane down.
  std::stable_sort(parcels.begin(), parcels.end(), [](const Parcel& a, const Parcel& b) {
    return a.delivery.tries < b.delivery.tries;
  });
  for (Parcel& parcel : parcels) {
    Lane& lane = LaneOf(parcel);
    lane.waiting.push_back(std::move(parcel));
  }
  std::erase_if(own_urls_, [&](const auto& entry) { return entry.second.CanBeForgotten(now); });
  std::erase_if(hosts_, [&](const auto& entry) {
    return entry.second.waiting.empty() && entry.second.health.CanBeForgotten(now);
  });
}

std::optional<Parcel> Schedule::Take(Milliseconds now) {
  for (auto& [url, lane] : receivers_) {
    if (lane.waiting.empty() || !lane.health.AdmitsAsUrl(now)) continue;
    ++lane.health.under_way;
    Parcel parcel = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    return parcel;
  }
  return TakeOwn(now);
}

std::optional<Parcel> Schedule::TakeOwn(Milliseconds now) {
  const auto may_go = [&](const Parcel& parcel) {
    const auto known = own_urls_.find(parcel.delivery.url);
    return known == own_urls_.end() || known->second.AdmitsAsUrl(now);
  };
  Lane* chosen = nullptr;
  std::deque<Parcel>::iterator next;
  for (auto& [host, lane] : hosts_) {
    if (chosen != nullptr && chosen->last_turn <= lane.last_turn) continue;
    if (!lane.health.AdmitsAsHost(now, own_under_way_)) continue;
    const auto first = std::find_if(lane.waiting.begin(), lane.waiting.end(), may_go);
    if (first == lane.waiting.end()) continue;
    chosen = &lane;
    next = first;
  }
  if (chosen == nullptr) return std::nullopt;
  Parcel parcel = std::move(*next);
  chosen->waiting.erase(next);
  chosen->last_turn = ++turns_;
  ++chosen->health.under_way;
  ++own_urls_[parcel.delivery.url].under_way;
  ++own_under_way_;
  return parcel;
}

void Schedule::Finish(const Parcel& parcel, const Reply& reply, Milliseconds now) {
  Health& lane = LaneOf(parcel).health;
  --lane.under_way;
  if (!parcel.delivery.is_own) return lane.RecordAsUrl(reply, now);

  Health& url = own_urls_[parcel.delivery.url];
  --url.under_way;
  --own_under_way_;
  // One bad URL, however often it fails, does not show that its host is down.
  const bool host_is_up = !MayBeAboutHost(reply.status);
  if (host_is_up || url.failures == 0 || lane.IsDown()) lane.Record(host_is_up, now);
  url.RecordAsUrl(reply, now);
}

}  // namespace xpuview::webhook
