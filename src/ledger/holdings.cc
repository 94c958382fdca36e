#include "ledger/holdings.h"

#include <array>

#include "ledger/catalog.h"
#include "ledger/tags.h"
#include "ledger/tally.h"

namespace xpuview::ledger {
namespace {

// The longest charge of each class. One that meets a period ends no later than this after it, which
// is what spares a question about the past from reading all that came later.
constexpr std::array<Time, 4> kLongestOfClass = {kDay, 8 * kDay, 64 * kDay, kOpen - kEarliestTime};

std::size_t LengthClassOf(Period period) {
  std::size_t i = 0;
  while (i + 1 < kLongestOfClass.size() && period.until - period.since > kLongestOfClass[i]) ++i;
  return i;
}

struct ModelShare {
  const Hardware* kind;
  std::optional<double> share;
  bool is_unnamed = false;
};

// Known shares by model, and at most one entry for all that are unknown.
std::vector<ModelShare> SharesByModel(const HeldCards& cards) {
  std::vector<ModelShare> sums;
  for (const HeldCard& held : cards) {
    auto sum = std::find_if(sums.begin(), sums.end(), [&](const ModelShare& other) {
      if (!held.share || !other.share) return !held.share && !other.share;
      return other.kind->vendor == held.card.vendor && other.kind->model == held.card.model;
    });
    if (sum == sums.end()) sum = sums.insert(sum, {&held.card, 0});
    AddKnown(sum->share, held.share);
    sum->is_unnamed |= held.card.uuid.empty() || !held.card.index;
  }
  return sums;
}

void SaveCharges(Writing& writing, const PodRow& pod, Id node, Id tags, Period period,
                 const HeldCards& cards, const std::optional<Meter>& meter) {
  const Use use = meter ? meter->Within(writing, period) : Use{};
  std::int64_t slot = 0;
  for (const ModelShare& sum : SharesByModel(cards)) {
    writing.db.Run(
        "INSERT INTO charges (node, length_class, until, pod, slot, since, model, namespace, "
        "share, is_estimate, measured_seconds, busy_seconds, is_unnamed, cluster, tags) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
        node, LengthClassOf(period), period.until, pod.id, slot++, period.since,
        ModelId(writing, sum.kind->vendor, sum.kind->model), pod.namespace_name, sum.share,
        pod.is_estimate, meter ? std::optional(use.measured) : std::nullopt,
        meter ? std::optional(use.busy) : std::nullopt, sum.is_unnamed, writing.cluster, tags);
  }
}

std::vector<Interval> IntervalsFrom(sql::Rows rows) {
  std::vector<Interval> intervals;
  Time since = 0;
  for (HeldCard held; NextWithCard(rows, held.card, held.scheme, held.share, since); held = {}) {
    if (intervals.empty() || intervals.back().since != since) intervals.push_back({since});
    intervals.back().cards.push_back(std::move(held));
  }
  return intervals;
}

std::string SelectHoldings(std::string_view condition) {
  return fmt::format(
      "SELECT {}, scheme, share, since FROM holdings JOIN cards ON cards.id = card WHERE {} "
      "ORDER BY since, slot",
      kCardColumns, condition);
}

}  // namespace

std::vector<Interval> LoadIntervals(const Scope& scope, Id pod) {
  static const std::string text = SelectHoldings("pod = $1");
  return IntervalsFrom(scope.db.Query(text, pod));
}

HeldCards CardsAt(const Scope& scope, const PodRow& pod, Time time) {
  if (!pod.share_since) return {};
  std::optional<Time> since = pod.share_since;
  if (time < *since) {
    since = scope.db.Number("SELECT MAX(since) FROM holdings WHERE pod = $1 AND since <= $2",
                            pod.id, std::max(time, pod.scheduled.value_or(time)));
  }
  static const std::string text = SelectHoldings("pod = $1 AND since = $2");
  std::vector<Interval> found = IntervalsFrom(scope.db.Query(text, pod.id, since));
  if (found.empty()) return {};
  std::erase(found[0].cards, HeldCard{});
  return std::move(found[0].cards);
}

Period PeriodOf(const std::vector<Interval>& intervals, std::size_t i, std::optional<Time> ended) {
  return {intervals[i].since,
          i + 1 < intervals.size() ? intervals[i + 1].since : ended.value_or(kOpen)};
}

void SumUp(const std::vector<Interval>& intervals, PodRow& pod) {
  pod.card_seconds = 0;
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Period period = PeriodOf(intervals, i, pod.ended);
    pod.share = TotalShare(intervals[i].cards);
    pod.share_since = period.since;
    if (period.until == kOpen || period.until == period.since) continue;
    const auto seconds = static_cast<double>(period.until - period.since);
    AddKnown(pod.card_seconds, pod.share ? std::optional(*pod.share * seconds) : std::nullopt);
  }
}

void SaveIntervals(Writing& writing, const PodRow& pod, const JobRow& job,
                   const std::vector<Interval>& intervals) {
  if (intervals.empty()) return;
  const Id node = NodeId(writing, pod.node);
  writing.db.Run(
      "UPDATE nodes SET first_held = $2 WHERE id = $1 AND (first_held IS NULL OR first_held > $2)",
      node, intervals[0].since);
  const Id tags = TagsId(writing, pod, job);
  const std::optional<Meter> meter =
      pod.is_open ? std::nullopt : std::optional(Meter::Of(writing, pod));
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Period period = PeriodOf(intervals, i, pod.ended);
    std::int64_t slot = 0;
    for (const HeldCard& held : intervals[i].cards) {
      writing.db.Run(
          "INSERT INTO holdings (pod, since, slot, cluster, until, card, scheme, share) "
          "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
          pod.id, period.since, slot++, writing.cluster, period.until,
          CardId(writing, node, held.card), held.scheme, held.share);
    }
    // A charge's key has its end, which a later one of no length would share.
    if (i > 0 && period.until == period.since) continue;
    SaveCharges(writing, pod, node, tags, period, intervals[i].cards, meter);
  }
}

void EraseIntervals(Writing& writing, const PodRow& pod, const std::vector<Interval>& intervals) {
  if (intervals.empty()) return;
  const Id node = NodeId(writing, pod.node);
  writing.db.Run("DELETE FROM holdings WHERE pod = $1", pod.id);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Period period = PeriodOf(intervals, i, pod.ended);
    writing.db.Run(
        "DELETE FROM charges WHERE node = $1 AND length_class = $2 AND until = $3 AND pod = $4",
        node, LengthClassOf(period), period.until, pod.id);
  }
}

void Retag(Writing& writing, const JobRow& job) {
  static const std::string text = SelectPods("WHERE job = $1");
  sql::Rows rows = writing.db.Query(text, job.id);
  for (PodRow pod; Next(rows, pod);) {
    const std::vector<Interval> intervals = LoadIntervals(writing, pod.id);
    EraseIntervals(writing, pod, intervals);
    SaveIntervals(writing, pod, job, intervals);
  }
}

void ForEachCharge(const Scope& scope, Id node, Period period,
                   FunctionRef<bool(const Charge&)> visit) {
  Charge charge;
  for (std::size_t i = 0; i < kLongestOfClass.size(); ++i) {
    sql::Rows rows = scope.db.Query(
        "SELECT until, pod, since, model, namespace, share, is_estimate, measured_seconds, "
        "busy_seconds, is_unnamed, tags FROM charges "
        "WHERE node = $1 AND length_class = $2 AND until >= $3 AND until <= $4",
        node, i, period.since, period.until + kLongestOfClass[i]);
    while (rows.Next(charge.period.until, charge.pod, charge.period.since, charge.model,
                     charge.namespace_name, charge.share, charge.is_estimate,
                     charge.measured_seconds, charge.busy_seconds, charge.is_unnamed,
                     charge.tags)) {
      if (charge.period.Meets(period) && !visit(charge)) return;
    }
  }
}

}  // namespace xpuview::ledger
