#include "agent/event_buffer.h"

#include <algorithm>
#include <chrono>

#include "base/hex.h"
#include "base/text.h"
#include "driver/kernel_log.h"
#include "wire/codec.h"

namespace xpuview::agent {
namespace {

// So that any one event fits a report.
constexpr std::size_t kMostEventBytes = wire::kMostReportBytes / 4;
constexpr std::size_t kMostFoldable = 256;
// A crash ends an open assignment at most so much too early.
constexpr Time kSightingPeriod = 30;

wire::Event DecodeEvent(JsonParser& parser, std::string_view text) {
  return parser.Parse(text).and_then(wire::Decode<wire::Event>).value_or(wire::Event());
}

// For an error of NVLink, only the words say how grave it is.
bool IsCalledFatal(const FaultSign& sign) { return Contains(sign.details, " Fatal"); }

// An earlier run may have sent events that it could not save, and the server would pass over any
// that had their numbers. The clock keeps apart two runs that could save nothing at all.
std::int64_t SequenceAfterRestart(std::int64_t last) {
  constexpr std::int64_t kLeap = 1'000'000;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::max<std::int64_t>(last + kLeap,
                                std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

}  // namespace

// A line of the file. What is absent is as the lines before left it.
struct EventBuffer::Line {
  std::vector<wire::Event> events;  // Each replaces any with its number.
  std::string stream;
  std::optional<std::int64_t> last;
  std::optional<std::int64_t> acknowledged;
  std::optional<std::int64_t> dropped;
  std::vector<std::int64_t> lost;
  std::string boot;
  std::optional<std::int64_t> line;
  std::optional<std::vector<Assignment>> open;
  std::optional<Time> seen;
  std::optional<std::vector<FaultSign>> standing;

  static void ForEachField(auto& it, const auto& field) {
    field("events", it.events);
    field("stream", it.stream);
    field("last", it.last);
    field("acknowledged", it.acknowledged);
    field("dropped", it.dropped);
    field("lost", it.lost);
    field("boot", it.boot);
    field("line", it.line);
    field("open", it.open);
    field("seen", it.seen);
    field("standing", it.standing);
  }
};

std::string RandomName() { return RandomHex(16); }

bool IsSameFault(const FaultSign& a, const FaultSign& b) {
  const bool both_named = !a.uuid.empty() && !b.uuid.empty();
  return a.source == b.source && a.kind == b.kind && a.code == b.code &&
         (both_named ? a.uuid == b.uuid
                     : a.uuid == b.uuid && a.address == b.address && a.minor == b.minor);
}

EventBuffer::EventBuffer(std::function<void()> on_event, BufferLimits limits)
    : on_event_(std::move(on_event)), limits_(limits) {}

void EventBuffer::AddAssignments(std::vector<Assignment> changes,
                                 const std::vector<Assignment>& open, Time now) {
  std::unique_lock lock(mutex_);
  const bool is_changed = progress_.open != open;
  if (is_changed) progress_.open = open;
  lacks_open_ |= is_changed;
  progress_.seen = now;
  for (Assignment& change : changes) Append({.assignment = std::move(change)});
  const bool is_due = !open.empty() && std::abs(now - saved_seen_) >= kSightingPeriod;
  if (is_changed || is_due || !changes.empty()) Changed(lock, !changes.empty());
}

void EventBuffer::AddFaults(std::vector<FaultSign> signs) {
  if (signs.empty()) return;
  std::unique_lock lock(mutex_);
  for (FaultSign& sign : signs) {
    if (sign.sequence) {
      progress_.boot = sign.boot;
      progress_.line = *sign.sequence;
    }
    if (sign.stands) {
      std::erase_if(progress_.standing, [&](const FaultSign& it) { return IsSameFault(it, sign); });
      if (*sign.stands) progress_.standing.push_back(sign);
      lacks_standing_ = true;
    } else if (Fold(sign)) {
      continue;
    } else {
      if (foldable_.size() == kMostFoldable) foldable_.pop_front();
      foldable_.emplace_back(last_ + 1, sign);
    }
    Append({.fault = std::move(sign)});
  }
  Changed(lock, /*has_events=*/true);
}

void EventBuffer::AddDeletion(DeletionResult result) {
  std::unique_lock lock(mutex_);
  Append({.deletion = std::move(result)});
  Changed(lock, /*has_events=*/true);
}

EventBuffer::Progress EventBuffer::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

std::vector<wire::Event> EventBuffer::Take(std::size_t most, std::size_t most_bytes) {
  const std::lock_guard lock(mutex_);
  std::vector<wire::Event> events;
  if (entries_.empty()) return events;
  // Each try at a server that acknowledges nothing would otherwise cut a storm into one more event.
  const bool is_repeat = entries_.front().sequence <= sent_;
  JsonParser parser;
  std::size_t bytes = 0;
  for (const Entry& entry : entries_) {
    bytes += entry.text.size() + 1;
    if (events.size() == most || (bytes > most_bytes && !events.empty()) ||
        (is_repeat && entry.kind == Kind::kFault && entry.sequence > sent_)) {
      break;
    }
    events.push_back(DecodeEvent(parser, entry.text));
  }
  if (!events.empty()) sent_ = std::max(sent_, events.back().sequence);
  while (!foldable_.empty() && foldable_.front().first <= sent_) foldable_.pop_front();
  return events;
}

bool EventBuffer::Acknowledge(std::int64_t sequence) {
  std::unique_lock lock(mutex_);
  sequence = std::min(sequence, sent_);
  if (entries_.empty() || entries_.front().sequence > sequence) return false;
  while (!entries_.empty() && entries_.front().sequence <= sequence) Erase(entries_.begin());
  acknowledged_ = sequence;
  Changed(lock, /*has_events=*/false);
  return true;
}

void EventBuffer::GiveUp(std::int64_t sequence) {
  std::unique_lock lock(mutex_);
  if (const auto entry = Find(sequence); entry != entries_.end()) Drop(entry);
  Changed(lock, /*has_events=*/false);
}

bool EventBuffer::empty() const {
  const std::lock_guard lock(mutex_);
  return entries_.empty();
}

std::string EventBuffer::stream() const {
  const std::lock_guard lock(mutex_);
  return stream_;
}

std::int64_t EventBuffer::dropped() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

EventBuffer::Lines EventBuffer::TakeLines(bool all) {
  constexpr std::size_t kLongLine = std::size_t{32} << 10;
  const std::lock_guard lock(mutex_);
  Lines lines{.has_events = !unsaved_.empty(), .live_bytes = bytes_};
  if (!std::exchange(has_changes_, false) && !all) return lines;

  std::string events;
  const auto add = [&](const Entry& entry) {
    if (events.size() > kLongLine) lines.text += std::exchange(events, "") + "]}\n";
    events += events.empty() ? R"({"events":[)" : ",";
    events += entry.text;
  };
  if (all) {
    lines.text.reserve(bytes_ + bytes_ / 16);
    for (const Entry& entry : entries_) add(entry);
  } else {
    for (const std::int64_t sequence : unsaved_) add(*Find(sequence));
  }
  Line rest{.last = last_, .acknowledged = acknowledged_, .dropped = dropped_};
  if (all) rest.stream = stream_;
  if (!all) rest.lost = lost_;
  if (all || lines.has_events) {
    rest.boot = progress_.boot;
    rest.line = progress_.line;
  }
  if (std::exchange(lacks_open_, false) || all) rest.open = progress_.open;
  if (std::exchange(lacks_standing_, false) || all) rest.standing = progress_.standing;
  rest.seen = saved_seen_ = progress_.seen;
  lines.text += (events.empty() ? "{" : events + "],") + wire::Encode(rest).substr(1) + '\n';
  unsaved_.clear();
  lost_.clear();
  return lines;
}

void EventBuffer::AwaitChanges(Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(timeout),
                    [this] { return has_changes_ || is_closed_; });
}

void EventBuffer::Close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  Changed(lock, /*has_events=*/false);
}

Status EventBuffer::Replay(Json json) {
  ASSIGN_OR_RETURN(Line line, wire::Decode<Line>(json));
  const std::lock_guard lock(mutex_);
  for (const wire::Event& event : line.events) {
    if (event.sequence > last_ || Find(event.sequence) != entries_.end()) Store(event);
    last_ = std::max(last_, event.sequence);
  }
  for (const std::int64_t sequence : line.lost) {
    if (const auto entry = Find(sequence); entry != entries_.end()) Erase(entry);
  }
  acknowledged_ = line.acknowledged.value_or(acknowledged_);
  while (!entries_.empty() && entries_.front().sequence <= acknowledged_) Erase(entries_.begin());
  last_ = std::max(last_, line.last.value_or(0));
  dropped_ = line.dropped.value_or(dropped_);
  if (!line.stream.empty()) stream_ = line.stream;
  if (line.line) {
    progress_.boot = line.boot;
    progress_.line = *line.line;
  }
  if (line.open) progress_.open = std::move(*line.open);
  if (line.standing) progress_.standing = std::move(*line.standing);
  progress_.seen = line.seen.value_or(progress_.seen);
  KeepLimits();
  return {};
}

void EventBuffer::Resume(EventBuffer& saved) {
  std::unique_lock lock(mutex_);
  dropped_ += saved.dropped_;
  if (has_begun_) {
    JsonParser parser;
    for (const Entry& entry : saved.entries_) Append(DecodeEvent(parser, entry.text));
  } else {
    stream_ = saved.stream_;
    entries_ = std::move(saved.entries_);
    bytes_ = saved.bytes_;
    bytes_of_kind_ = saved.bytes_of_kind_;
    acknowledged_ = saved.acknowledged_;
    sent_ = saved.last_;
    last_ = SequenceAfterRestart(saved.last_);
    progress_ = saved.progress_;
  }
  Changed(lock, !entries_.empty());
}

void EventBuffer::Begin() {
  const std::lock_guard lock(mutex_);
  has_begun_ = true;
}

void EventBuffer::Changed(std::unique_lock<std::mutex>& lock, bool has_events) {
  has_changes_ = true;
  lock.unlock();
  changed_.notify_all();
  if (has_events) on_event_();
}

EventBuffer::Entries::iterator EventBuffer::Find(std::int64_t sequence) {
  const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& it) { return it.sequence < sequence; });
  return entry != entries_.end() && entry->sequence == sequence ? entry : entries_.end();
}

void EventBuffer::Store(const wire::Event& event) {
  const auto found = Find(event.sequence);
  const Kind kind = event.fault ? Kind::kFault : event.deletion ? Kind::kDeletion : Kind();
  Entry& entry =
      found != entries_.end() ? *found : entries_.emplace_back(Entry{event.sequence, kind});
  const std::size_t before = entry.text.size();
  entry.text = wire::Encode(event);
  entry.text.shrink_to_fit();
  for (std::size_t* bytes : {&bytes_, &bytes_of_kind_[static_cast<std::size_t>(entry.kind)]}) {
    *bytes = *bytes - before + entry.text.size();
  }
}

void EventBuffer::Append(wire::Event event) {
  event.sequence = ++last_;
  Store(event);
  unsaved_.insert(last_);
  if (entries_.back().text.size() > kMostEventBytes) Drop(entries_.end() - 1);
  KeepLimits();
}

bool EventBuffer::Fold(const FaultSign& sign) {
  // Only the latest will do: the server takes lines that overlap those it has for a replay.
  const auto found = std::find_if(foldable_.rbegin(), foldable_.rend(),
                                  [&](const auto& it) { return IsSameFault(it.second, sign); });
  if (found == foldable_.rend()) return false;
  auto& [sequence, known] = *found;
  if (known.boot != sign.boot || known.pod.uid != sign.pod.uid ||
      IsCalledFatal(known) != IsCalledFatal(sign) ||
      std::abs(sign.first - known.last) > driver::kLongestLull ||
      Find(sequence) == entries_.end()) {
    return false;
  }
  known.last = std::max(known.last, sign.last);
  known.count += sign.count;
  known.sequence = sign.sequence;
  known.details = sign.details;
  Store({.sequence = sequence, .fault = known});
  unsaved_.insert(sequence);
  return true;
}

void EventBuffer::Erase(const Entries::iterator& entry) {
  bytes_ -= entry->text.size();
  bytes_of_kind_[static_cast<std::size_t>(entry->kind)] -= entry->text.size();
  unsaved_.erase(entry->sequence);
  entries_.erase(entry);
}

void EventBuffer::Drop(const Entries::iterator& entry) {
  ++dropped_;
  // Bounded, for a state folder that never answers. Replay() keeps the limits in any case.
  if (lost_.size() < limits_.events) lost_.push_back(entry->sequence);
  Erase(entry);
}

// The kind that takes the most room gives way, so that a flood of one spares the others.
void EventBuffer::KeepLimits() {
  while (entries_.size() > limits_.events || bytes_ > limits_.bytes) {
    const auto kind = static_cast<Kind>(
        std::max_element(bytes_of_kind_.begin(), bytes_of_kind_.end()) - bytes_of_kind_.begin());
    Drop(std::find_if(entries_.begin(), entries_.end(),
                      [&](const Entry& it) { return it.kind == kind; }));
  }
}

}  // namespace xpuview::agent
