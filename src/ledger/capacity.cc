#include "ledger/capacity.h"

#include <cmath>

namespace xpuview::ledger {
namespace {

// Sums of shares such as 0.1 do not come back to exactly 0.
double WithoutDust(double cards) { return cards < 1e-9 ? 0 : cards; }

}  // namespace

CapacitySweep::CapacitySweep(const Scope& scope, std::vector<Period> observed,
                             const std::map<Id, ModelName>& models)
    : scope_(scope), models_(models), observed_(std::move(observed)) {
  Time sum = 0;
  for (const Period span : observed_) {
    observed_before_.push_back(sum);
    sum += span.until - span.since;
  }
}

void CapacitySweep::Add(Id model, Figure figure, Period period, double amount) {
  if (amount == 0 || period.until <= period.since) return;
  std::uint32_t lane = 0;
  while (lane < lanes_.size() && lanes_[lane].model != model) ++lane;
  if (lane == lanes_.size()) {
    const auto name = models_.find(model);
    lanes_.push_back({model, name == models_.end() ? std::string_view() : name->second.vendor});
  }
  steps_.push_back({period.since, amount, lane, figure});
  steps_.push_back({period.until, -amount, lane, figure});
}

void CapacitySweep::AddHolding(Id model, Period period, std::optional<double> share) {
  Add(model, share ? Figure::kHeld : Figure::kUnknown, period, share.value_or(1));
}

sql::Rows CapacitySweep::StocksOf(const NodeName& node, Period part) const {
  return scope_.db.Query(
      "SELECT model, since, until, total, missing, unavailable, is_backdated FROM stocks "
      "WHERE node = $1 AND until > $2 AND since < $3",
      node.id, part.since, part.until);
}

void CapacitySweep::AddStocks(const NodeName& node, Period part) {
  sql::Rows rows = StocksOf(node, part);
  Id model = 0;
  double total = 0;
  double missing = 0;
  double unavailable = 0;
  bool is_backdated = false;
  for (Period period;
       rows.Next(model, period.since, period.until, total, missing, unavailable, is_backdated);) {
    if (period.since == kEarliestTime) period.since = node.first_held.value_or(kOpen);
    period = period.Within(part);
    Add(model, Figure::kCards, period, total + missing);
    Add(model, Figure::kUnavailable, period, unavailable + missing);
    if (is_backdated) Add(model, Figure::kUnknown, period, 1);
  }
}

Time CapacitySweep::ObservedBefore(Time time) const {
  const auto after = std::partition_point(observed_.begin(), observed_.end(),
                                          [&](Period span) { return span.since < time; });
  if (after == observed_.begin()) return 0;
  const auto i = static_cast<std::size_t>(after - observed_.begin()) - 1;
  return observed_before_[i] + std::min(time, observed_[i].until) - observed_[i].since;
}

void CapacitySweep::Account(Period period, bool is_unknown) {
  for (Lane& lane : lanes_) lane.spare = WithoutDust(lane.cards - lane.held);
  // A holding may call its model by another name than its node does, or by none. It is still on
  // the node's cards, and only what exceeds them all adds to the capacity.
  for (const Lane& lane : lanes_) {
    double excess = WithoutDust(lane.held - lane.cards);
    for (auto other = lanes_.begin(); excess > 0 && other != lanes_.end(); ++other) {
      if (!lane.vendor.empty() && !other->vendor.empty() && lane.vendor != other->vendor) continue;
      const double taken = std::min(excess, other->spare);
      other->spare -= taken;
      excess -= taken;
    }
  }
  const auto length = static_cast<double>(period.until - period.since);
  const auto watched = static_cast<double>(Watched(period));
  Level level;
  for (Lane& lane : lanes_) {
    const double unavailable = std::min(WithoutDust(lane.unavailable), lane.spare);
    const double rest = lane.spare - unavailable;
    lane.seconds.held += WithoutDust(lane.held) * length;
    lane.seconds.unavailable += unavailable * watched;
    lane.seconds.unobserved += lane.spare * (length - watched);
    (is_unknown ? lane.seconds.unobserved : lane.seconds.unheld) += rest * watched;
    level.held += WithoutDust(lane.held);
    level.total += WithoutDust(lane.held) + lane.spare;
  }
  if (follower_) follower_(period, level);
}

void CapacitySweep::Finish(const NodeName& node, Period part,
                           FunctionRef<void(Id model, const Capacity&)> visit) {
  AddStocks(node, part);
  // Holdings come nearly in order, which a merge sort gains from.
  std::stable_sort(steps_.begin(), steps_.end(),
                   [](const Step& a, const Step& b) { return a.at < b.at; });
  double unknowns = 0;
  Time reached = part.since;
  for (const Step& step : steps_) {
    if (step.at > reached) Account({std::exchange(reached, step.at), step.at}, unknowns > 0);
    Lane& lane = lanes_[step.lane];
    switch (step.figure) {
      case Figure::kCards:
        lane.cards += step.change;
        break;
      case Figure::kUnavailable:
        lane.unavailable += step.change;
        break;
      case Figure::kHeld:
        lane.held += step.change;
        break;
      case Figure::kUnknown:
        unknowns += step.change;
        break;
    }
  }
  for (const Lane& lane : lanes_) {
    const Capacity& seconds = lane.seconds;
    Capacity hours{0, seconds.held / kHour, seconds.unheld / kHour, seconds.unavailable / kHour,
                   seconds.unobserved / kHour};
    hours.capacity = hours.held + hours.unheld + hours.unavailable + hours.unobserved;
    if (hours.capacity > 0) visit(lane.model, hours);
  }
  steps_.clear();
  lanes_.clear();
}

}  // namespace xpuview::ledger
