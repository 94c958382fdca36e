#include "view/idle.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "view/conceal.h"
#include "view/gaps.h"
#include "view/pods.h"
#include "view/prices.h"
#include "view/use.h"

namespace xpuview::view {
namespace {

using Peaks = std::span<const std::int16_t>;

constexpr double kHour = 3600;

bool MissesAnyInstance(const Pool& pool) {
  double unmeasured = 0;
  for (const Holding& holding : pool.holdings) unmeasured += holding.share.value_or(0);
  for (const Card& card : pool.cards) {
    if (card.reading != nullptr) unmeasured -= SumOfAll(*card.reading).share.value_or(0);
  }
  return unmeasured > kShareNoise;
}

class Judge {
 public:
  Judge(const state::Cluster& cluster, const IdleQuestion& question, const History& history)
      : cluster_(cluster), question_(question), history_(history) {}

  bool HasHistory() const {
    return history_.end && history_.steps * history_.step >= question_.window;
  }

  // False for a holder that is in no list. `row.reason` is set if it is undecided.
  bool Decide(const Holder& holder, const NodeRow& node, IdleRow& row) const {
    const Time end = history_.end.value_or(cluster_.provenance().as_of);
    if (row.since > end - question_.window) return false;
    const Use use = UseOf(holder, node, cluster_, /*with_traces=*/true);
    std::vector<CardUse> cards = use.cards;
    const bool has_all = use.has_all_cards || AddPossibleCards(holder, node, cards);
    for (CardUse& card : cards) {
      if (HasGapIn(card.trace) && StayedUnder(card.card_trace)) {
        card.trace = card.card_trace;
        card.busy.is_shared = true;
      }
      const std::int16_t highest = Highest(card.trace);
      const double peak = std::max<double>(static_cast<double>(highest) / Trace::kFull,
                                           card.busy.value.value_or(0));
      row.peak = std::max(row.peak, peak);
      row.peak_is_shared |= card.busy.is_shared;
      if (peak >= question_.below - kShareNoise) {
        if (!card.busy.is_shared) return false;
        row.reason = use.has_all_cards
                         ? "its card was busy, and nothing says which sharer made it so"
                         : use.note;
      } else if (row.reason.empty() && HasGapIn(card.trace)) {
        row.reason = !card.busy.value && highest == Trace::kGap ? use.note
                     : HasHistory() ? "its readings have a gap within the window"
                                    : "there is no history of the window";
      }
    }
    if (!has_all) row.reason = use.note;
    if (row.reason.empty() && !row.since) row.reason = "when it began to hold is unknown";
    return true;
  }

 private:
  // Empty unless it covers the window.
  Peaks InWindow(const Trace& trace) const {
    if (!HasHistory() || std::ssize(trace.peaks) != history_.steps) return {};
    return Peaks(trace.peaks).last((question_.window + history_.step - 1) / history_.step);
  }

  std::int16_t Highest(const Trace& trace) const {
    std::int16_t highest = Trace::kGap;
    for (const std::int16_t peak : InWindow(trace)) {
      if (peak != Trace::kDoubt) highest = std::max(highest, peak);
    }
    return highest;
  }

  bool HasGapIn(const Trace& trace) const {
    return InWindow(trace).empty() || HasGap(trace, history_.step, InWindow(trace).size());
  }

  bool StayedUnder(const Trace& trace) const {
    return !HasGapIn(trace) && Highest(trace) < (question_.below - kShareNoise) * Trace::kFull;
  }

  // A holder on an unknown card is idle if all that it may be on are. False if some are not known.
  static bool AddPossibleCards(const Holder& holder, const NodeRow& node,
                               std::vector<CardUse>& cards) {
    bool any = false;
    for (const CountedPool& pool : node.pools) {
      if (std::none_of(pool.holdings.begin(), pool.holdings.end(), [&](const Holding& holding) {
            return holding.card.empty() && holding.pod == holder.pod;
          })) {
        continue;
      }
      if (pool.scheme == "mig" && MissesAnyInstance(pool)) return false;
      for (const CardState& state : StatesOf(pool)) {
        if (!state.may_carry_more) continue;
        if (state.card == nullptr || state.card->reading == nullptr) return false;
        CardUse& card = cards.emplace_back();
        card.busy = {GaugesOfCard(*state.card->reading).busy, /*is_shared=*/true};
        card.trace = TraceOfCard(*state.card->reading);
        any = true;
      }
    }
    return any;
  }

  const state::Cluster& cluster_;
  const IdleQuestion& question_;
  const History& history_;
};

// Adds what it holds, and what that costs.
void Appraise(const Holder& holder, const NodeRow& node, const state::Cluster& cluster,
              const IdleQuestion& question, IdleRow& row) {
  row.share = holder.share;
  row.job = JobOf(cluster, holder);
  if (holder.pod_name.empty()) row.pod = "resourceclaim/" + row.job.owner.name;
  const double hours = static_cast<double>(question.window) / kHour;
  if (holder.share) row.card_hours = *holder.share * hours;
  if (!holder.holdings.empty()) row.cost = 0;
  for (const Pool& pool : node.pools) {
    for (const Holding& holding : pool.holdings) {
      if (!holder.Has(holding)) continue;
      const std::vector<std::string> models = ModelsUnder(holding, pool);
      for (const std::string& model : models) AddUnique(row.models, model);
      const std::optional<double> price =
          models.size() == 1 ? PriceAt(models[0], question.prices, cluster.provenance().as_of)
                             : std::nullopt;
      Accumulate(row.cost, price && holding.share ? std::optional(*price * *holding.share * hours)
                                                  : std::nullopt);
    }
  }
}

// Much quicker to tell than which cards those are.
bool MayHaveBusyUnheld(const NodeRow& node, const IdleQuestion& question) {
  for (const Pool& pool : node.pools) {
    for (const Card& card : pool.cards) {
      if (card.reading != nullptr &&
          GaugesOfCard(*card.reading).busy >= question.below - kShareNoise &&
          std::none_of(pool.holdings.begin(), pool.holdings.end(),
                       [&](const Holding& holding) { return holding.card == card.id; })) {
        return true;
      }
    }
  }
  return false;
}

// Returns how many of its holders the asker may not see.
std::size_t AddNode(const NodeRow& node, const IdleQuestion& question, IdleAnswer& answer) {
  std::size_t hidden = 0;
  for (const Holder& holder : node.holders) {
    if (!question.namespace_name.empty() && holder.namespace_name != question.namespace_name) {
      continue;
    }
    if (holder.namespace_name == kHidden) {
      ++hidden;
      continue;
    }
    std::optional<IdleRow> row = UnlessBusy(holder, node, *node.cluster, question);
    if (!row) continue;
    (!row->reason.empty()    ? answer.undecided
     : IsStandby(holder.pod) ? answer.standby
                             : answer.rows)
        .push_back(std::move(*row));
  }
  if (!question.namespace_name.empty() || !MayHaveBusyUnheld(node, question)) return hidden;
  for (CardRow& card : CardsOfNode(node)) {
    if (!card.holders.empty() || !(card.gauges.busy >= question.below - kShareNoise)) continue;
    if (card.holders_known) {
      answer.busy_unheld.push_back(std::move(card));
    } else {
      ++answer.busy_in_doubt;
    }
  }
  return hidden;
}

History HistoryIn(const state::Cluster& cluster) {
  return cluster.usage() != nullptr ? cluster.usage()->survey.history : History();
}

void WarnOfHistory(const state::Cluster& cluster, const History& history, IdleAnswer& answer) {
  if (!cluster.HasReadings()) {
    return WarnIfUnmeasured(cluster, answer.warnings);
  }
  answer.warnings.push_back(
      {"no-history", std::string(kMetricsSource), "",
       history.end ? fmt::format("the history is of {} only, so who was idle for longer is unknown",
                                 FormatAge(0, history.steps * history.step))
                   : "there is no history, which takes a Prometheus, so who is idle is unknown"});
}

}  // namespace

std::optional<Time> StartOf(const Holder& holder) {
  const Pod* pod = holder.pod;
  if (pod == nullptr) return std::nullopt;
  // Only objects written by hand are running without a start.
  return pod->started || pod->phase != "Running" ? pod->started : pod->meta.created;
}

Job JobOf(const state::Cluster& cluster, const Holder& holder) {
  if (holder.pod != nullptr) return JobOf(cluster, *holder.pod);
  if (!holder.pod_name.empty()) return {{"v1", "Pod", holder.pod_name}};
  return {{"resource.k8s.io/v1", "ResourceClaim", Join(holder.Claims(), ",")}, "", true};
}

bool IsStandby(const Pod* pod) {
  if (pod == nullptr) return false;
  const std::optional<std::string_view> label = pod->meta.labels.Find(kStandbyMark);
  const std::optional<std::string_view> mark =
      label ? label : pod->meta.annotations.Find(kStandbyMark);
  return mark && IsStandbyValue(*mark);
}

std::optional<IdleRow> UnlessBusy(const Holder& holder, const NodeRow& node,
                                  const state::Cluster& cluster, const IdleQuestion& question) {
  IdleRow row{holder.namespace_name, holder.pod_name, node.name};
  row.since = StartOf(holder);
  const History history = HistoryIn(cluster);
  if (!Judge(cluster, question, history).Decide(holder, node, row)) return std::nullopt;
  Appraise(holder, node, cluster, question, row);
  return row;
}

IdleAnswer Idle(const state::Cluster& cluster, const state::Needs& needs,
                const IdleQuestion& question) {
  IdleAnswer answer;
  answer.as_of = cluster.provenance().as_of;
  std::size_t hidden = 0;
  answer.warnings = VisitNodes(cluster, needs, [&](const NodeRow& node) {
    answer.has_readings |= node.IsMeasured();
    hidden += AddNode(node, question, answer);
  });
  const History history = HistoryIn(cluster);
  answer.has_history = Judge(cluster, question, history).HasHistory();
  if (!answer.has_history) WarnOfHistory(cluster, history, answer);
  if (hidden > 0) {
    answer.warnings.push_back(
        {"restricted", "access", "",
         fmt::format("this leaves out {} of other tenants", Plural(hidden, "holder"))});
  }
  if (answer.busy_in_doubt > 0) {
    answer.warnings.push_back({"unknown-holder", std::string(kMetricsSource), "",
                               fmt::format("no source says who holds {}, or whether anyone does",
                                           Plural(answer.busy_in_doubt, "busy card"))});
  }
  for (std::vector<IdleRow>* rows : {&answer.rows, &answer.standby}) {
    std::stable_sort(rows->begin(), rows->end(), [](const IdleRow& a, const IdleRow& b) {
      return std::tie(a.card_hours, a.cost) > std::tie(b.card_hours, b.cost);
    });
  }
  std::vector<std::string> unpriced;
  for (const IdleRow& row : answer.rows) {
    answer.card_hours.Add(row.card_hours);
    answer.cost.Add(row.cost);
    if (!row.cost) {
      AddUnique(unpriced, row.models.empty() ? "an unknown model" : Join(row.models, " or "));
    }
  }
  if (!question.prices.empty() && !unpriced.empty()) {
    answer.warnings.push_back(
        {"no-price", "file", "",
         "the settings have no one price for " + Excerpt(Join(unpriced, ", "))});
  }
  return answer;
}

}  // namespace xpuview::view
