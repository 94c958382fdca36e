#include "ledger/levels.h"

#include "ledger/capacity.h"
#include "ledger/holdings.h"
#include "ledger/memberships.h"
#include "ledger/record.h"
#include "ledger/rehearsal.h"

namespace xpuview::ledger {

std::vector<std::optional<Level>> MeasureLevels(const Scope& scope, const LevelQuestion& question) {
  std::vector<std::optional<Level>> levels(question.points);
  const Time step = question.step;
  const Period window{question.since,
                      std::min(question.since + step * std::ssize(levels), scope.now)};
  if (step <= 0 || window.until <= window.since) return levels;

  // Calls `visit` with each step that is not given up yet, and its part of the period.
  const auto for_steps = [&](Period period, const auto& visit) {
    if (period.until <= period.since) return;
    for (Time i = (period.since - window.since) / step; window.since + i * step < period.until;
         ++i) {
      std::optional<Level>& level = levels[static_cast<std::size_t>(i)];
      const Time since = window.since + i * step;
      if (level) visit(level, period.Within({since, since + step}));
    }
  };
  const auto give_up = [](std::optional<Level>& level, Period /*part*/) { level.reset(); };
  const auto doubt = [](std::optional<Level>& level, Period /*part*/) {
    level->held_is_bound = true;
  };
  const auto length_of = [](Period part) { return static_cast<double>(part.until - part.since); };
  std::fill_n(levels.begin(), (window.until - window.since + step - 1) / step, Level{});

  const std::map<Id, ModelName> models = AllModels(scope);
  CapacitySweep sweep(scope, ObservedOrPending(scope, window), models);
  bool may_belong = false;  // The node's group is unknown.
  sweep.Follow([&](Period period, Level cards) {
    if (cards.total == 0) return;
    if (may_belong) return for_steps(period, give_up);
    for_steps(period, [&](std::optional<Level>& level, Period part) {
      level->total += cards.total * length_of(part);
      level->held += cards.held * length_of(part);
    });
  });
  const auto stays_of = [&](const NodeName& node) {
    return question.groups.empty() ? std::vector<Stay>{{window}}
                                   : PossibleStays(scope, node.name, window, question.groups);
  };
  const auto rehearse = [&](const NodeName& node) {
    for (const Stay& stay : stays_of(node)) {
      ForEachCharge(scope, node.id, stay.period, [](const Charge& /*charge*/) { return true; });
      sweep.Rehearse(node, stay.period);
    }
  };
  ForEachRehearsed(scope.db, NodesNamed(scope, {}), rehearse, [&](const NodeName& node) {
    for (const Stay& stay : stays_of(node)) {
      may_belong = !Admits(question.groups, stay.group);
      ForEachCharge(scope, node.id, stay.period, [&](const Charge& charge) {
        const Period period = charge.period.Within(stay.period);
        sweep.AddHolding(charge.model, period, charge.share);
        if (!charge.share) for_steps(period, doubt);
        return true;
      });
      sweep.Finish(node, stay.period, [](Id /*model*/, const Capacity& /*hours*/) {});
    }
    return true;
  });
  for_steps(window, [&](std::optional<Level>& level, Period part) {
    if (2 * sweep.Watched(part) < part.until - part.since) return level.reset();
    level->total /= length_of(part);
    level->held /= length_of(part);
  });
  return levels;
}

}  // namespace xpuview::ledger
