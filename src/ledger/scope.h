// What the parts of the ledger are handed: one transaction, on one cluster.
#pragma once

#include <algorithm>

#include "ledger/ledger.h"
#include "ledger/sql.h"

namespace xpuview::ledger {

// Of a row. Unique across tables and clusters, never used twice, and larger for later rows.
using Id = std::int64_t;
// Each cluster counts its rows' IDs in a range of its own, so that writers share no counter.
inline constexpr int kIdBits = 44;

inline constexpr Time kHour = 3600;
inline constexpr Time kDay = 24 * kHour;
// The end of what has not ended.
inline constexpr Time kOpen = kLatestTime;

struct Scope {
  sql::Connection& db;
  Id cluster = 0;
  Time now = 0;
  // Of a file that is read as it is. Absent for one that has been migrated.
  std::optional<std::int64_t> version;
  Omissions omissions;
  const ClusterRecord* record = nullptr;  // Of `cluster`, where a question has named it.

  // And deletions.
  bool HasFaults() const { return !version || version >= 2; }
  bool HasGroups() const { return !version || version >= 3; }
};

// The columns of `clusters` that change.
struct Progress {
  Id last_id = 0;
  std::optional<Time> first_observed;
  std::optional<Time> dropped_until;  // The latest end of anything that retention has dropped.
  bool operator==(const Progress&) const = default;
};

// Nothing is cached from one of these to the next, so a rollback leaves nothing out of step.
struct Writing : Scope {
  const LedgerOptions& options;
  Progress progress;

  Id NewId() { return ++progress.last_id; }
  void NoteDropped(Time end) {
    progress.dropped_until = std::max(progress.dropped_until.value_or(end), end);
  }
};

// From `since` up to, but not including, `until`.
struct Period {
  Time since = kEarliestTime;
  Time until = kOpen;

  // A moment, or a holding that ended as it began, stands for its second.
  bool Meets(Period other) const {
    return since < std::max(other.until, other.since + 1) &&
           other.since < std::max(until, since + 1);
  }
  // What both have. It may end before it begins.
  Period Within(Period other) const {
    return {std::max(since, other.since), std::min(until, other.until)};
  }
  bool operator==(const Period&) const = default;
};

inline void FillIn(std::string& known, std::string_view told) {
  if (known.empty()) known = told;
}
template <typename T>
void FillIn(std::optional<T>& known, const std::optional<T>& told) {
  if (!known) known = told;
}
inline void FillIn(StringMap& known, const StringMap& told) {
  if (told.empty() || told == known) return;
  std::vector<StringMap::Entry> entries = told.Entries();
  for (const StringMap::Entry& entry : known.Entries()) entries.push_back(entry);
  known = StringMap(std::move(entries));
}
inline void KeepEarlier(std::optional<Time>& known, std::optional<Time> told) {
  if (told && (!known || told < known)) known = told;
}

// Whether a filter, in which none means any, admits the value.
template <typename T, typename Value>
bool Admits(const std::vector<T>& filter, const Value& value) {
  return filter.empty() || std::find(filter.begin(), filter.end(), value) != filter.end();
}
// In any case. `part` is in lower case.
inline bool HasPart(std::string_view text, std::string_view part) {
  const auto is_same = [](char own, char lower) {
    return (own >= 'A' && own <= 'Z' ? own - 'A' + 'a' : own) == lower;
  };
  return part.empty() ||
         std::search(text.begin(), text.end(), part.begin(), part.end(), is_same) != text.end();
}
inline bool Sees(const Sight& sight, std::string_view namespace_name) {
  return !sight || sight(namespace_name);
}

}  // namespace xpuview::ledger
