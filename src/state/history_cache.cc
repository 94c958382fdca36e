#include "state/history_cache.h"

#include <algorithm>
#include <chrono>

namespace xpuview::state {

std::shared_ptr<const Usage> UsageIn(const Result<Reading>& reading) {
  if (reading) return reading->cluster.shared_usage();
  return std::make_shared<const Usage>(
      Usage{{.attempted = true,
             .warnings = {{"unavailable", std::string(kMetricsSource), "",
                           "usage is unknown: " + reading.error().message}}}});
}

Milliseconds HistoryCache::EndOf(const Past& past, Wish wish) const {
  constexpr Milliseconds kSlow = 1000;
  constexpr Milliseconds kGrace = 60'000;
  constexpr int kRestPerFailure = 10;
  if (past.usage == nullptr || !past.usage->survey.history.end) {
    wish.keep = std::min(wish.keep, std::max(retry_, kRestPerFailure * past.took));
  }
  return past.done + wish.keep +
         (wish.takes_last && past.took >= kSlow ? kGrace + 2 * past.took : 0);
}

void HistoryCache::Tidy() {
  constexpr std::size_t kMostKept = 8;
  std::vector<std::pair<Milliseconds, Time>> ends;  // Of those that are not being read.
  for (auto& [window, entry] : entries_) {
    if (entry.next.valid()) {
      if (entry.next.wait_for(std::chrono::seconds(0)) != std::future_status::ready) continue;
      entry.last = std::exchange(entry.next, {});
      entry.source.reset();
    }
    ends.emplace_back(EndOf(entry.last.get(), {entry.keep, /*takes_last=*/true}), window);
  }
  std::sort(ends.begin(), ends.end());
  for (const auto& [end, window] : ends) {
    if (end <= Uptime() || entries_.size() > kMostKept) entries_.erase(window);
  }
}

std::optional<HistoryCache::Offer> HistoryCache::Ask(Time window, Wish wish) {
  const std::lock_guard lock(mutex_);
  if (is_interrupted_) return std::nullopt;
  Tidy();
  Entry& entry = entries_[window];
  entry.keep = std::max(entry.keep, wish.keep);
  const auto serves = [&](Wish for_whom) {
    return entry.last.valid() && Uptime() < EndOf(entry.last.get(), for_whom);
  };
  if (serves({wish.keep})) return Offer{entry.last};
  if (!entry.next.valid()) {
    entry.source = open_(window);
    entry.next = std::async(std::launch::async, [source = entry.source.get()] {
      const Time as_of = Now();
      const Milliseconds start = Uptime();
      std::shared_ptr<const Usage> usage = UsageIn(source->Read());
      return Past{std::move(usage), as_of, Uptime(), Uptime() - start};
    });
  }
  return serves(wish) ? Offer{entry.last, /*is_overdue=*/true} : Offer{entry.next};
}

void HistoryCache::Interrupt() {
  const std::lock_guard lock(mutex_);
  is_interrupted_ = true;
  for (const auto& [window, entry] : entries_) {
    if (entry.source) entry.source->Interrupt();
  }
}

}  // namespace xpuview::state
