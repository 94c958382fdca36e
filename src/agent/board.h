// Where the collectors leave what they find, and the reporter fetches it.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "agent/parts.h"
#include "base/stop.h"

namespace xpuview::agent {

inline constexpr Milliseconds kStalledAfter = 12'000;

// What came of one round of a collector that works.
struct Finding {
  std::string trouble;  // Makes it partial.
  std::vector<CardSample> cards;
  std::vector<FaultSign> standing;
  std::optional<Part> part;
  bool is_urgent = false;  // The part goes with the next report, however long it is.
};

// Thread-safe, and nothing blocks under its lock. Collectors go by the names of model/collector.h.
class Board {
 public:
  Board();

  // A round that takes too long leaves the collector stalled, until Post() or Fail() ends it.
  void BeginRound(std::string_view name, Milliseconds now, bool is_deleting = false);
  void Post(std::string_view name, Finding finding, Milliseconds now);
  // kNotFound makes it absent, unless what is missing was asked for by name.
  void Fail(std::string_view name, const Error& error, bool was_given = false);
  // For one that will never run. It is absent.
  void TurnOff(std::string_view name);
  bool IsOff(std::string_view name) const;
  // The watchdog. It also lets the changes go that have waited long enough.
  void Tick(Milliseconds now);

  Collector StateOf(std::string_view name) const;
  // Both return once the time has passed, if not before. The first waits for all first rounds, and
  // the second for the drivers' rounds that began less than that long ago.
  void AwaitFirstRounds(Milliseconds timeout) const;
  void AwaitReadings(Milliseconds timeout) const;

  struct Posted {
    std::string name;
    std::int64_t revision = 0;  // Rises when it is worth sending.
    std::shared_ptr<const Part> part;
  };
  // Sets the report's collectors, cards and standing faults, and returns the parts that are known.
  std::vector<Posted> Fill(wire::Report& report) const;

  // News is what the server should hear before the next reading.
  void Announce();
  // Clears it.
  void ForgetNews();
  // Requests `stop` if there is news now, or when there is, until it is called again.
  void OnNews(Stop* stop);

 private:
  struct Slot {
    Collector collector;
    std::optional<Milliseconds> busy_since;
    bool is_deleting = false;
    std::vector<CardSample> cards;
    std::vector<FaultSign> standing;
    std::shared_ptr<const Part> part;
    std::int64_t revision = 0;
    Milliseconds revised = 0;
    Change held_back = Change::kNone;
  };

  // These need the lock.
  std::size_t IndexOf(std::string_view name) const;
  // Adds it to `changed` if it has, for the log.
  void SetState(Slot& slot, std::string_view state, std::string detail,
                std::vector<Collector>& changed);
  void ReviseIfDue(Slot& slot, Milliseconds now);
  void MarkNews();

  mutable std::mutex mutex_;  // Guards the rest.
  mutable std::condition_variable round_ended_;
  std::vector<Slot> slots_;
  bool has_news_ = false;
  Stop* on_news_ = nullptr;
};

}  // namespace xpuview::agent
