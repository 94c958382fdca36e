#include "cache/history.h"

#include <algorithm>

#include "base/json_syntax.h"
#include "base/text.h"
#include "cache/names.h"

namespace xpuview::cache {
namespace {

constexpr std::size_t kMostNamed = 3;

// About as many bytes as its JSON has.
std::size_t WeightOf(const Dataset& dataset) {
  constexpr std::size_t kKeysAndNumbers = 200;
  std::string text;
  AppendJsonString(text, dataset.path);
  AppendJsonString(text, dataset.note);
  for (const std::string& user : dataset.used_by) AppendJsonString(text, user);
  return kKeysAndNumbers + text.size();
}

// Words go first, and then datasets.
void CutToFit(DatasetList& list) {
  constexpr std::size_t kMostBytes = 600'000;
  for (const bool is_terse : {false, true}) {
    std::size_t bytes = 0;
    std::size_t fitting = 0;
    for (Dataset& dataset : list.datasets) {
      if (is_terse && dataset.used_by.size() > 1) dataset.used_by.resize(1);
      if (is_terse) dataset.note.resize(std::min(dataset.note.size(), dataset.note.find(':')));
      bytes += WeightOf(dataset);
      if (bytes <= kMostBytes) ++fitting;
    }
    if (bytes <= kMostBytes) return;
    if (!is_terse) continue;
    list.left_out += static_cast<std::int64_t>(list.datasets.size() - fitting);
    list.datasets.resize(fitting);
  }
}

}  // namespace

History::History(std::string state_file) : file_(std::move(state_file)) {
  State state = file_.Load();
  watched_ = last_look_ = state.watched;
  for (Record& record : state.datasets) {
    if (record.is_used) record.last_used = std::max(record.last_used.value_or(0), watched_);
    absent_.emplace(std::string(record.path), std::move(record));
  }
}

bool History::Take(std::map<std::string, Entry> entries, Time now) {
  for (auto at = datasets_.begin(); at != datasets_.end();) {
    const auto entry = entries.find(at->first);
    if (entry != entries.end() && entry->second.identity == at->second.entry.identity) {
      ++at;
      continue;
    }
    Record& record = at->second.record;
    if (record.uses > 0) absent_.insert_or_assign(std::string(record.path), std::move(record));
    at = datasets_.erase(at);
    has_news_ = true;
  }
  bool is_any_new = false;
  for (auto& [path, entry] : entries) {
    const auto [at, is_new] = datasets_.try_emplace(path);
    Tracked& dataset = at->second;
    if (is_new) {
      auto old = absent_.extract(Spell(path));
      dataset.is_new = !old || old.mapped().identity != entry.identity;
      dataset.record =
          dataset.is_new ? Record{Spell(path), entry.identity} : std::move(old.mapped());
      if (dataset.is_new && entry.cached_at != 0) dataset.record.cached_at = entry.cached_at;
      if (std::exchange(dataset.record.is_away, false) || dataset.is_new) {
        dataset.record.quiet_since = now;
      }
      dataset.shown_sized_at = dataset.record.sized_at.value_or(0);
      dataset.is_stirred = entry.changed >= dataset.shown_sized_at;
      is_any_new = has_news_ = true;
    } else if (entry.changed != dataset.entry.changed) {
      dataset.is_stirred = true;
    }
    dataset.entry = std::move(entry);
  }
  has_listed_ = true;
  for (auto& [path, record] : absent_) {
    if (!std::exchange(record.is_away, true)) record.quiet_since = now;
    record.is_used = false;
  }
  // Those that have been away for longest go first.
  constexpr Time kKeptWhileAbsent = 30 * 24 * 3600;
  for (Time age = kKeptWhileAbsent; age >= 0; age = age > 0 ? age / 2 : -1) {
    std::erase_if(absent_, [&](const auto& old) { return old.second.quiet_since <= now - age; });
    if (absent_.size() <= kMostDatasets) break;
  }
  return is_any_new;
}

void History::Count(Tracked& dataset, const Use& use, Time now) {
  Record& record = dataset.record;
  if (!use.is_over && dataset.used_by.size() < kMostNamed) AddUnique(dataset.used_by, use.name);
  const auto at = std::lower_bound(record.counted.begin(), record.counted.end(), use.user);
  if (!use.is_counted || (at != record.counted.end() && *at == use.user)) return;
  record.counted.insert(at, use.user);
  has_news_ = true;
  if (use.is_over && dataset.is_new) return;  // It may have ended before the dataset was made.
  ++record.uses;
  record.quiet_since = now;
  if (use.is_over) record.last_used = std::max(record.last_used.value_or(0), last_look_);
}

void History::Take(const Usage& usage, Time now) {
  for (auto& [path, dataset] : datasets_) dataset.used_by.clear();
  for (const Use& use : usage.uses) {
    for (const std::string& path : use.paths) {
      for (auto at = datasets_.lower_bound(path);
           at != datasets_.end() && at->first.starts_with(path); ++at) {
        if (host::IsWithin(at->first, path)) Count(at->second, use, now);
      }
    }
  }
  doubt_ = usage.doubt;
  const bool was_unwatched =
      doubt_.empty() && (now - watched_ > kLongestGap || now < watched_ - kLongestGap);
  for (auto& [path, dataset] : datasets_) {
    Record& record = dataset.record;
    const bool is_used = !dataset.used_by.empty();
    // A report is only sent when it differs, so one that stays in use moves by the minute.
    if (is_used && (!record.is_used || std::abs(now - record.last_used.value_or(0)) >= 60)) {
      record.last_used = now;
    }
    if (is_used || record.is_used || was_unwatched) record.quiet_since = now;
    if (is_used != record.is_used) has_news_ = true;
    if (record.is_used && !is_used) {
      record.last_used = std::max(record.last_used.value_or(0), last_look_);
      dataset.is_stirred = true;
    }
    record.is_used = is_used;
    if (!doubt_.empty()) continue;
    dataset.is_new = false;
    std::erase_if(record.counted, [&](std::int64_t user) { return !usage.users.contains(user); });
  }
  has_news_ = has_news_ || was_unwatched;
  last_look_ = now;
  if (doubt_.empty()) watched_ = now;
}

void History::Take(const Entry& entry, const Size& size, Time began, Time now) {
  Tracked* dataset = Find(entry);
  if (dataset == nullptr) return;
  Record& record = dataset->record;
  const Record before = record;
  const auto known = [&](std::int64_t sum) {
    return size.failure.empty() ? std::optional(sum) : std::nullopt;
  };
  record.size_bytes = known(size.bytes);
  record.disk_bytes = known(size.disk_bytes);
  record.files = known(size.files);
  record.names = size.names;
  record.sized_at = began;
  record.size_note = !size.failure.empty() ? "its size is unknown: " + Spell(size.failure)
                     : size.counts_links_again
                         ? "its size may be too high: it has too many hard links"
                     : size.has_mount ? "its size leaves out what is mounted inside"
                                      : "";
  const bool differs = record.size_bytes != before.size_bytes || record.files != before.files;
  const bool has_changed = differs && before.size_bytes && record.size_bytes;
  record.quiet_since =
      std::max(record.quiet_since, has_changed ? now : std::min(size.touched, now));
  // What was being written may still be.
  if (has_changed || size.touched >= began) dataset->is_stirred = true;
  if (differs || std::abs(began - dataset->shown_sized_at) >= 600) dataset->shown_sized_at = began;
  has_news_ = has_news_ || !before.sized_at;
  has_details_ = has_details_ || differs || record.quiet_since != before.quiet_since;
}

void History::MarkPartial(const Entry& entry) {
  if (Tracked* dataset = Find(entry)) dataset->record.is_partial = true;
  Save();
}

Tracked* History::Find(const Entry& entry) {
  const auto found = datasets_.find(entry.path);
  const bool is_same = found != datasets_.end() && found->second.entry.identity == entry.identity;
  return is_same ? &found->second : nullptr;
}

void History::SaveIfDue(Milliseconds uptime) {
  if (uptime >= save_not_before_ && (has_news_ || (has_details_ && uptime >= details_due_))) {
    Save();
    // A second, and longer for a large file.
    save_not_before_ =
        uptime + 1000 + 10 * static_cast<Milliseconds>(datasets_.size() + absent_.size());
    details_due_ = uptime + 600'000;
  } else if (!has_news_ && std::abs(watched_ - confirmed_) >= kLongestGap / 8) {
    file_.Confirm(confirmed_ = watched_);
  }
}

void History::Save() {
  if (!has_listed_) return;
  State state{.watched = watched_};
  state.datasets.reserve(datasets_.size() + absent_.size());
  for (const auto& [path, dataset] : datasets_) state.datasets.push_back(dataset.record);
  for (const auto& [path, record] : absent_) state.datasets.push_back(record);
  has_news_ = !file_.Save(state);
  has_details_ = false;
  confirmed_ = watched_;
}

std::optional<Time> History::UnusedSince(const Tracked& dataset) const {
  const Record& record = dataset.record;
  // Without a sizing, it may be being written.
  if (record.is_used || !doubt_.empty() || !record.size_bytes) return std::nullopt;
  return record.quiet_since;
}

Dataset History::Describe(const Tracked& dataset) const {
  const Record& record = dataset.record;
  std::vector<std::string> notes;
  if (record.is_partial || std::string_view(dataset.entry.name()).starts_with(kDeletingMark)) {
    notes.emplace_back("it is partly deleted");
  }
  const bool is_known = record.is_used || doubt_.empty();
  if (!is_known) notes.push_back("its use is unknown: " + doubt_);
  AddUnique(notes, record.sized_at ? record.size_note : "it has not been sized yet");
  return {.path = record.path,
          .size_bytes = record.size_bytes,
          .disk_bytes = record.disk_bytes,
          .files = record.files,
          .sized_at = record.size_bytes ? std::optional(dataset.shown_sized_at) : std::nullopt,
          .used = is_known ? std::optional(record.is_used) : std::nullopt,
          .used_by = dataset.used_by,
          .uses = record.uses,
          .cached_at = record.cached_at,
          .last_used = record.last_used,
          .unused_since = UnusedSince(dataset),
          .note = Join(notes, "; ")};
}

DatasetList History::Describe() const {
  DatasetList list;
  list.datasets.reserve(datasets_.size());
  for (const auto& [path, dataset] : datasets_) list.datasets.push_back(Describe(dataset));
  CutToFit(list);
  return list;
}

}  // namespace xpuview::cache
