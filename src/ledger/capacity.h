#pragma once

#include "base/function_ref.h"
#include "ledger/catalog.h"

namespace xpuview::ledger {

// Divides one node's cards, moment by moment, into held, unheld, unavailable and unobserved. That
// each moment is judged alone is what makes adjacent windows add up.
class CapacitySweep {
 public:
  // `observed` is in order, and clipped to the window.
  CapacitySweep(const Scope& scope, std::vector<Period> observed,
                const std::map<Id, ModelName>& models);

  // The period must lie within the window. An absent share is unknown.
  void AddHolding(Id model, Period period, std::optional<double> share);
  // Gives the node's hours by model in a part of the window, which has all the holdings that were
  // added, and is then ready for the next.
  void Finish(const NodeName& node, Period part,
              FunctionRef<void(Id model, const Capacity&)> visit);
  // Makes the query that Finish will, for a rehearsal.
  void Rehearse(const NodeName& node, Period part) const { StocksOf(node, part).Next(); }
  // Has Finish also tell of each stretch in which the node's figures stand still.
  void Follow(std::function<void(Period, Level)> follower) { follower_ = std::move(follower); }
  // How many of its seconds were watched.
  Time Watched(Period period) const {
    return ObservedBefore(period.until) - ObservedBefore(period.since);
  }

 private:
  enum class Figure : std::uint8_t { kCards, kUnavailable, kHeld, kUnknown };
  struct Step {
    Time at;
    double change;
    std::uint32_t lane;
    Figure figure;
  };
  // One model on the node.
  struct Lane {
    Id model = 0;
    std::string_view vendor;
    double cards = 0;
    double unavailable = 0;
    double held = 0;
    double spare = 0;
    Capacity seconds;
  };

  void Add(Id model, Figure figure, Period period, double amount);
  sql::Rows StocksOf(const NodeName& node, Period part) const;
  void AddStocks(const NodeName& node, Period part);
  Time ObservedBefore(Time time) const;
  void Account(Period period, bool is_unknown);

  const Scope& scope_;
  const std::map<Id, ModelName>& models_;
  std::function<void(Period, Level)> follower_;
  const std::vector<Period> observed_;
  std::vector<Time> observed_before_;  // The sum of the spans before each.
  std::vector<Step> steps_;
  std::vector<Lane> lanes_;
};

}  // namespace xpuview::ledger
