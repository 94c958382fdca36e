// A pod's measured use: in sum for each card, and hour by hour for reports.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

// In seconds of the pod, whatever its share.
struct Use {
  double measured = 0;
  double busy = 0;
};

class Meter {
 public:
  // Wherever it is kept. That of a pod with no measurements is empty.
  static Meter Of(const Scope& scope, const PodRow& pod);
  static Meter Of(const Scope& scope, Id pod);
  std::string Encode() const;

  // Counts what lies within the pod's holding and after all that was counted before.
  void Add(const Scope& scope, const PodRow& pod, const UsageFact& fact);

  // Exact, apart from the hours in which the period begins and ends. Those count pro rata.
  Use Within(const Scope& scope, Period period) const;
  // The cards, with their mean and peak where those were measured.
  std::vector<UsedCard> Annotate(const std::vector<HeldCard>& cards) const;

 private:
  // Within one hour, and one interval of the holding.
  struct Stretch {
    Time since = 0;
    Time until = 0;
    std::int64_t measured = 0;  // In seconds.
    Milliseconds busy = 0;
    void AddPartBefore(Time time, Use& use) const;
  };
  struct Gauge {
    Hardware card;  // Only its UUID and index.
    double busy_seconds = 0;
    std::int64_t seconds = 0;
    std::optional<double> peak_memory_bytes;
    bool busy_is_shared = false;
    bool memory_is_shared = false;
  };

  Meter(const Scope& scope, Id pod, std::string_view text);
  void AddToGauge(const UsageFact::OnCard& reading, Time seconds);
  void FileAway(const Scope& scope);
  Use Before(const Scope& scope, Time time) const;

  Id pod_;
  Time counted_until_ = 0;
  // The latest stretch, and the sums of the earlier ones, which are in `usage_days`.
  Stretch latest_;
  std::int64_t measured_before_ = 0;
  Milliseconds busy_before_ = 0;
  std::vector<Gauge> gauges_;
};

// The meter of a pod that has not ended. Empty text stands for none.
std::string LoadOpenMeter(const Scope& scope, Id pod);
void SaveOpenMeter(const Scope& scope, Id pod, std::string_view text);

}  // namespace xpuview::ledger
