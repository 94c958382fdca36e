#include "agent/board.h"

#include <algorithm>

#include "base/log.h"

namespace xpuview::agent {
namespace {

// One dataset may have millions of files.
constexpr Milliseconds kDeletionStalledAfter = 600'000;
constexpr std::string_view kTurnedOff = "it is turned off";

bool IsDriver(std::string_view name) {
  return name == collector::kNvml || name == collector::kDcmi || name == collector::kAmd;
}

// Since the part last went. A long list that keeps changing costs no more than a short one.
Milliseconds DelayOf(Change change, const Part& part) {
  constexpr Milliseconds kForEachRow = 5;
  constexpr Milliseconds kForDrift = 60'000;
  constexpr Milliseconds kForDriftOfMounts = 20'000;  // They are read less often than this.
  if (change == Change::kNews) return static_cast<Milliseconds>(RowsOf(part)) * kForEachRow;
  return std::holds_alternative<MountList>(part) ? kForDriftOfMounts : kForDrift;
}

void LogStates(const std::vector<Collector>& changed) {
  for (const Collector& it : changed) {
    const bool is_well = it.state == source_state::kOk || it.state == source_state::kAbsent;
    Log(is_well ? Level::kInfo : Level::kWarning, "collector",
        {{"name", it.name}, {"state", it.state}, {"detail", it.detail}});
  }
}

}  // namespace

Board::Board() {
  for (const std::string_view name :
       {collector::kNvml, collector::kDcmi, collector::kAmd, collector::kKernel,
        collector::kKubelet, collector::kImages, collector::kData, collector::kMounts,
        collector::kMachine, collector::kState}) {
    slots_.push_back({.collector = {std::string(name), std::string(collector::kStarting)}});
  }
}

void Board::BeginRound(std::string_view name, Milliseconds now, bool is_deleting) {
  const std::lock_guard lock(mutex_);
  Slot& slot = slots_[IndexOf(name)];
  slot.busy_since = now;
  slot.is_deleting = is_deleting;
}

void Board::Post(std::string_view name, Finding finding, Milliseconds now) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_[IndexOf(name)];
  std::shared_ptr<const Part> part = slot.part;
  lock.unlock();
  Change change = Change::kNone;
  if (finding.part) change = part ? ChangeBetween(*part, *finding.part) : Change::kUrgent;
  if (change != Change::kNone) part = std::make_shared<const Part>(std::move(*finding.part));

  lock.lock();
  slot.busy_since.reset();
  // The server drops the part of a collector that does not work.
  if (finding.is_urgent || !slot.part) change = Change::kUrgent;
  slot.held_back = std::max(slot.held_back, change);
  slot.part = std::move(part);
  slot.cards = std::move(finding.cards);
  slot.standing = std::move(finding.standing);
  std::vector<Collector> changed;
  const std::string_view state =
      finding.trouble.empty() ? source_state::kOk : source_state::kPartial;
  SetState(slot, state, std::move(finding.trouble), changed);
  ReviseIfDue(slot, now);
  lock.unlock();
  round_ended_.notify_all();
  LogStates(changed);
}

void Board::Fail(std::string_view name, const Error& error, bool was_given) {
  if (error.kind == ErrorKind::kStopped) return;
  const bool is_absent = error.kind == ErrorKind::kNotFound && !was_given;
  std::vector<Collector> changed;
  {
    const std::lock_guard lock(mutex_);
    Slot& slot = slots_[IndexOf(name)];
    slot.busy_since.reset();
    SetState(slot, is_absent ? source_state::kAbsent : source_state::kFailed, error.message,
             changed);
  }
  round_ended_.notify_all();
  LogStates(changed);
}

void Board::TurnOff(std::string_view name) {
  Fail(name, {ErrorKind::kNotFound, std::string(kTurnedOff)});
}

bool Board::IsOff(std::string_view name) const { return StateOf(name).detail == kTurnedOff; }

void Board::Tick(Milliseconds now) {
  std::vector<Collector> changed;
  {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      const Milliseconds busy = now - slot.busy_since.value_or(now);
      const Milliseconds limit = slot.is_deleting ? kDeletionStalledAfter : kStalledAfter;
      if (busy >= limit) {
        SetState(slot, collector::kStalled,
                 fmt::format("a call has not returned for over {} s", limit / 1000), changed);
      } else if (busy >= kStalledAfter && slot.collector.Works()) {
        SetState(slot, source_state::kPartial, "it is deleting, and its list is from before that",
                 changed);
      }
      ReviseIfDue(slot, now);
    }
  }
  LogStates(changed);
}

Collector Board::StateOf(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return slots_[IndexOf(name)].collector;
}

void Board::AwaitFirstRounds(Milliseconds timeout) const {
  std::unique_lock lock(mutex_);
  round_ended_.wait_for(lock, std::chrono::milliseconds(timeout), [this] {
    return std::none_of(slots_.begin(), slots_.end(),
                        [](const Slot& it) { return it.collector.state == collector::kStarting; });
  });
}

void Board::AwaitReadings(Milliseconds timeout) const {
  const Milliseconds recent = Uptime() - timeout;
  std::unique_lock lock(mutex_);
  round_ended_.wait_for(lock, std::chrono::milliseconds(timeout), [&] {
    return std::none_of(slots_.begin(), slots_.end(), [&](const Slot& it) {
      return IsDriver(it.collector.name) &&
             (it.busy_since ? *it.busy_since > recent : it.collector.state == collector::kStarting);
    });
  });
}

std::vector<Board::Posted> Board::Fill(wire::Report& report) const {
  const std::lock_guard lock(mutex_);
  std::vector<Posted> parts;
  for (const Slot& slot : slots_) {
    report.collectors.push_back(slot.collector);
    report.cards.insert(report.cards.end(), slot.cards.begin(), slot.cards.end());
    report.standing.insert(report.standing.end(), slot.standing.begin(), slot.standing.end());
    if (slot.part) parts.push_back({slot.collector.name, slot.revision, slot.part});
  }
  return parts;
}

void Board::Announce() {
  const std::lock_guard lock(mutex_);
  MarkNews();
}

void Board::ForgetNews() {
  const std::lock_guard lock(mutex_);
  has_news_ = false;
}

void Board::OnNews(Stop* stop) {
  const std::lock_guard lock(mutex_);
  on_news_ = stop;
  if (has_news_) MarkNews();
}

std::size_t Board::IndexOf(std::string_view name) const {
  return std::find_if(slots_.begin(), slots_.end(),
                      [&](const Slot& it) { return it.collector.name == name; }) -
         slots_.begin();
}

void Board::SetState(Slot& slot, std::string_view state, std::string detail,
                     std::vector<Collector>& changed) {
  constexpr std::size_t kLongestDetail = 1000;
  detail.resize(std::min(detail.size(), kLongestDetail));
  // A detail may have a count or a duration in it, which is no change.
  const auto words = [](std::string text) {
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
  };
  const bool is_new = slot.collector.state != state;
  const bool is_told = !is_new && words(slot.collector.detail) == words(detail);
  slot.collector.state = state;
  slot.collector.detail = std::move(detail);
  if (!slot.collector.Works()) {
    slot.cards.clear();
    slot.standing.clear();
    slot.part.reset();
  }
  if (is_new) MarkNews();
  if (!is_told) changed.push_back(slot.collector);
}

void Board::ReviseIfDue(Slot& slot, Milliseconds now) {
  if (!slot.part || slot.held_back == Change::kNone) return;
  const bool is_urgent = slot.held_back == Change::kUrgent;
  if (!is_urgent && now < slot.revised + DelayOf(slot.held_back, *slot.part)) return;
  ++slot.revision;
  slot.revised = now;
  if (std::exchange(slot.held_back, Change::kNone) != Change::kDrift) MarkNews();
}

void Board::MarkNews() {
  has_news_ = true;
  if (on_news_ != nullptr) on_news_->Request();
}

}  // namespace xpuview::agent
