#include "state/fleet.h"

#include <algorithm>
#include <tuple>

namespace xpuview::state {
namespace {

bool HaveSameLayout(const Host& a, const Host& b) {
  const auto is_same_instance = [](const CardInstance& x, const CardInstance& y) {
    return x.id == y.id && x.uuid == y.uuid;
  };
  const auto is_same_card = [&](const CardSample& x, const CardSample& y) {
    const auto identity = [](const CardSample& card) {
      return std::tie(card.uuid, card.address, card.index, card.minor, card.model,
                      card.driver_version, card.gauges.memory_total_bytes);
    };
    return identity(x) == identity(y) &&
           std::equal(x.instances.begin(), x.instances.end(), y.instances.begin(),
                      y.instances.end(), is_same_instance);
  };
  const auto is_same_state = [](const Collector& x, const Collector& y) {
    return x.name == y.name && x.state == y.state;
  };
  return std::ranges::equal(a.collectors, b.collectors, is_same_state) && a.devices == b.devices &&
         a.machine == b.machine && a.age == b.age &&
         std::equal(a.cards.begin(), a.cards.end(), b.cards.begin(), b.cards.end(), is_same_card);
}

}  // namespace

std::vector<std::string> Fleet::Take(wire::Report& report, bool is_new_run) {
  auto host = std::make_shared<Host>(wire::HostOf(report, Now()));
  std::vector<std::string> lacks;
  std::shared_ptr<const Host> earlier;  // To be freed outside the lock.
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[report.node];
  earlier = entry.host;
  wire::ForEachPart([&]<typename Part>(std::string_view name, std::optional<Part> wire::Report::*in,
                                       std::shared_ptr<const Part> Host::*member) {
    if (!host->Works(name)) return;
    std::optional<Part>& sent = report.*in;
    std::shared_ptr<const Part>& part = (*host).*member;
    bool& is_mirrored = entry.parts[name].is_mirrored;
    if (earlier && (!is_new_run || is_mirrored)) part = (*earlier).*member;
    if (sent) is_mirrored = false;
    if (sent && !(part && *part == *sent)) part = std::make_shared<const Part>(std::move(*sent));
    if (!part || is_mirrored) lacks.emplace_back(name);
  });
  Install(host, entry);
  entry.heard = clock_();
  // The agent counts them for good, and they are news for a day.
  constexpr Milliseconds kNewsFor = 86'400'000;
  if (std::exchange(entry.dropped, host->dropped) != host->dropped) entry.dropped_at = entry.heard;
  if (entry.heard - entry.dropped_at > kNewsFor) host->dropped = 0;
  return lacks;
}

void Fleet::Install(const std::shared_ptr<Host>& host, Entry& entry) {
  const Host* earlier = entry.host.get();
  entry.revision = ++revision_;
  wire::ForEachPart([&](std::string_view name, auto /*in*/, auto member) {
    if (earlier == nullptr || (*earlier).*member != (*host).*member) {
      entry.parts[name].revision = revision_;
    }
  });
  if (host->devices) host->last_devices = host->devices;
  if (!host->last_devices && earlier != nullptr) host->last_devices = earlier->last_devices;
  entry.peaks.Note(host->cards, host->heard);
  host->layout =
      earlier != nullptr && HaveSameLayout(*earlier, *host) ? earlier->layout : ++last_layout_;
  entry.host = host;
  current_.reset();
}

wire::EchoPage Fleet::Echoes(const Wish& wish) {
  constexpr std::size_t kMostOfPage = 100;
  const std::lock_guard lock(mutex_);
  wire::EchoPage page{revision_};
  for (auto at = entries_.upper_bound(wish.after); at != entries_.end(); ++at) {
    Entry& entry = at->second;
    if (entry.revision <= wish.revision) continue;
    page.is_last = page.echoes.size() < kMostOfPage;
    if (!page.is_last) break;
    wire::Echo& echo =
        page.echoes.emplace_back(wire::Echo{*entry.host, {}, clock_() - entry.heard});
    if (echo.host.devices) echo.host.last_devices = nullptr;
    wire::ForEachPart([&](std::string_view name, auto /*in*/, auto member) {
      if (!(echo.host.*member) || entry.parts[name].revision > wish.revision) return;
      echo.host.*member = nullptr;
      echo.unchanged.emplace_back(name);
    });
    if (wish.with_history) echo.history = entry.peaks.Export();
  }
  return page;
}

bool Fleet::Mirror(wire::Echo echo) {
  auto host = std::make_shared<Host>(std::move(echo.host));
  std::shared_ptr<const Host> earlier;  // To be freed outside the lock.
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[host->node];
  earlier = entry.host;
  bool is_whole = true;
  wire::ForEachPart([&](std::string_view name, auto /*in*/, auto member) {
    entry.parts[name].is_mirrored = true;
    auto& part = (*host).*member;
    const auto known = earlier ? (*earlier).*member : nullptr;
    const bool is_left_out = std::ranges::count(echo.unchanged, name) > 0;
    if (is_left_out || (part && known && *part == *known)) part = known;
    is_whole &= part || !is_left_out;
  });
  if (!is_whole) {
    if (!earlier) entries_.erase(host->node);
    return false;
  }
  if (!echo.history.empty()) entry.peaks.Import(echo.history);
  Install(host, entry);
  entry.heard = clock_() - echo.silence;
  return true;
}

void Fleet::Forget(const std::string& node) {
  const std::lock_guard lock(mutex_);
  entries_.erase(node);
  current_.reset();
}

void Fleet::AddTraces(const History& history, CardReading& reading) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(reading.node);
  if (found != entries_.end()) found->second.peaks.AddTraces(history, reading);
}

void Fleet::Age(Entry& entry, Milliseconds now) {
  const Milliseconds silence = now - entry.heard;
  const Host::Age age = silence >= settings_.unknown_after * 1000 ? Host::Age::kLost
                        : silence >= settings_.stale_after * 1000 ? Host::Age::kStale
                                                                  : Host::Age::kFresh;
  const Host& was = *entry.host;
  if (age == was.age) return;
  Host aged = age == Host::Age::kLost ? Host{was.node, was.agent_version, was.heard} : was;
  aged.age = age;
  aged.last_devices = was.last_devices;
  aged.layout = ++last_layout_;
  entry.host = std::make_shared<const Host>(std::move(aged));
  current_.reset();
}

std::shared_ptr<const Hosts> Fleet::Current() {
  constexpr Milliseconds kAgeingInterval = 500;
  const std::lock_guard lock(mutex_);
  if (const Milliseconds now = clock_(); now - aged_at_ >= kAgeingInterval) {
    aged_at_ = now;
    for (auto& entry : entries_) Age(entry.second, now);
  }
  if (current_) return current_;
  Hosts hosts;
  hosts.reserve(entries_.size());
  for (const auto& entry : entries_) hosts.push_back(entry.second.host);
  return current_ = std::make_shared<const Hosts>(std::move(hosts));
}

}  // namespace xpuview::state
