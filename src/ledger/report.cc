#include "ledger/report.h"

#include <deque>
#include <tuple>
#include <unordered_map>

#include "ledger/capacity.h"
#include "ledger/clusters.h"
#include "ledger/holdings.h"
#include "ledger/memberships.h"
#include "ledger/record.h"
#include "ledger/rehearsal.h"
#include "ledger/tags.h"

namespace xpuview::ledger {
namespace {

using By = ReportKey::By;

void AddCapacity(Capacity& sum, const Capacity& part) {
  sum.capacity += part.capacity;
  sum.held += part.held;
  sum.unheld += part.unheld;
  sum.unavailable += part.unavailable;
  sum.unobserved += part.unobserved;
}

void AddIfKnown(std::optional<double>& sum, std::optional<double> part) {
  if (part) sum = sum.value_or(0) + *part;
}

void AddFigures(ReportRow& sum, const ReportRow& part) {
  sum.card_hours += part.card_hours;
  sum.estimated_hours += part.estimated_hours;
  sum.unpriced_hours += part.unpriced_hours;
  sum.measured_hours += part.measured_hours;
  sum.uncounted_pod_hours += part.uncounted_pod_hours;
  AddIfKnown(sum.busy_hours, part.busy_hours);
  AddIfKnown(sum.cost, part.cost);
}

// Rows are summed in seconds, in which whole cards add up exactly.
void ToHours(ReportRow& row) {
  for (double* figure : {&row.card_hours, &row.estimated_hours, &row.unpriced_hours,
                         &row.measured_hours, &row.uncounted_pod_hours}) {
    *figure /= kHour;
  }
  if (row.busy_hours) *row.busy_hours /= kHour;
  if (row.cost) *row.cost /= kHour;
}

double SecondsOfBoth(Period a, Period b) {
  return static_cast<double>(
      std::max<Time>(std::min(a.until, b.until) - std::max(a.since, b.since), 0));
}

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};
template <typename T>
using ByText = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

// What all the clusters of a report add to.
struct Sums {
  std::deque<ReportRow> rows;
  ByText<ReportRow*> index;
  double presumed_seconds = 0;
  double ungrouped_seconds = 0;
  double ungrouped_pod_seconds = 0;
  double ungrouped_capacity = 0;
};

// Of one cluster.
class Reporter {
 public:
  Reporter(const Scope& scope, const ReportQuestion& question, Period window, Sums& sums)
      : scope_(scope),
        cluster_(NameOfCluster(scope)),
        sums_(sums),
        question_(question),
        window_(window),
        observed_until_(ObservedUntil(scope).value_or(kEarliestTime)),
        names_(AllModels(scope)),
        sweep_(scope, ObservedWithin(scope, window), names_) {
    for (const auto& [id, name] : names_) {
      if (question.model && !question.model(name.vendor, name.model)) continue;
      models_[id] = {name.model, question.rates ? question.rates(name.vendor, name.model)
                                                : std::vector<Rate>{}};
    }
    rows_have_capacity_ = !question.keys.empty() && question.namespaces.empty() && !question.sight;
    for (const ReportKey& key : question.keys) {
      rows_have_capacity_ &= key.by == By::kNode || key.by == By::kModel || key.by == By::kGroup ||
                             key.by == By::kCluster;
      needs_job_ |= key.by == By::kJob;
      needs_tags_ |= key.by == By::kQueue || key.by == By::kLabel;
      needs_labels_ |= key.by == By::kLabel;
    }
  }

  Capacity AddNodes() {
    Capacity all;
    ForEachRehearsed(
        scope_.db, NodesNamed(scope_, question_.nodes),
        [&](const NodeName& node) { Rehearse(node); },
        [&](const NodeName& node) {
          for (const Stay& stay : StaysToAdd(node)) AddStay(node, stay, all);
          return true;
        });
    return all;
  }

  const std::string& cluster() const { return cluster_; }

 private:
  struct PricedModel {
    std::string name;
    std::vector<Rate> rates;
  };
  // Of the pod whose charge is being added.
  struct Background {
    Id job = 0;
    Owner owner;
    Tags tags;
  };

  // A node that changes its group is gone through once for each, so no charge needs a look-up.
  std::vector<Stay> StaysToAdd(const NodeName& node) const {
    if (!needs_groups_) return {{window_}};
    return PossibleStays(scope_, node.name, window_, question_.groups);
  }

  void Rehearse(const NodeName& node) {
    for (const Stay& stay : StaysToAdd(node)) {
      ForEachCharge(scope_, node.id, stay.period, [&](const Charge& charge) {
        if (!models_.contains(charge.model) || !Shows(charge.namespace_name)) return true;
        const auto kept = kept_tags_.find(charge.tags);
        if (needs_job_ || (kept != kept_tags_.end() && !kept->second)) {
          BackgroundOf(charge.pod).Next();
        } else if (needs_tags_ && kept == kept_tags_.end()) {
          TagsById(scope_, charge.tags);
        }
        UseOf(charge, charge.period.Within(stay.period));
        return true;
      });
      sweep_.Rehearse(node, stay.period);
    }
  }

  void AddStay(const NodeName& node, const Stay& stay, Capacity& all) {
    stay_ = stay;
    ForEachCharge(scope_, node.id, stay.period, [&](const Charge& charge) {
      AddCharge(node, charge);
      return true;
    });
    sweep_.Finish(node, stay.period, [&](Id id, const Capacity& hours) {
      const auto model = models_.find(id);
      if (model == models_.end()) return;
      if (stay.group.empty()) sums_.ungrouped_capacity += hours.capacity;
      if (!Admits(question_.groups, stay.group)) return;
      AddCapacity(all, hours);
      if (rows_have_capacity_) AddCapacity(*RowOf(node.name, model->second, "").capacity, hours);
    });
  }

  bool Shows(std::string_view namespace_name) {
    if (!question_.sight) return Admits(question_.namespaces, namespace_name);
    if (const auto known = shown_.find(namespace_name); known != shown_.end()) return known->second;
    return shown_[std::string(namespace_name)] =
               Admits(question_.namespaces, namespace_name) && question_.sight(namespace_name);
  }

  sql::Rows BackgroundOf(Id pod) const {
    return scope_.db.Query(
        "SELECT job, api_version, kind, jobs.name, jobs.uid, queue, pods.labels, jobs.labels "
        "FROM pods JOIN jobs ON jobs.id = job WHERE pods.id = $1",
        pod);
  }

  void LoadBackground(Id pod) {
    Background& b = background_;
    sql::Rows rows = BackgroundOf(pod);
    const auto read = [&](auto&... labels) {
      return rows.Next(b.job, b.owner.api_version, b.owner.kind, b.owner.name, b.owner.uid,
                       b.tags.queue, labels...);
    };
    StringMap job_labels;
    if (!(needs_labels_ ? read(b.tags.labels, job_labels) : read())) scope_.db.AbortAsDamaged();
    FillIn(b.tags.labels, job_labels);
    tags_ = &b.tags;
  }

  // False if only the pod can say.
  bool LoadTags(Id id) {
    constexpr std::size_t kMostKept = 20'000;
    if (kept_tags_.size() >= kMostKept) kept_tags_.clear();
    const auto [place, is_new] = kept_tags_.try_emplace(id);
    std::optional<Tags>& tags = place->second;
    if (is_new) {
      tags = TagsById(scope_, id);
      for (const ReportKey& key : question_.keys) {
        if (tags && key.by == By::kLabel && tags->labels.Get(key.label) == kOwnValue) tags.reset();
      }
    }
    if (tags) tags_ = &*tags;
    return tags.has_value();
  }

  ReportRow& RowOf(std::string_view node, const PricedModel& model,
                   std::string_view namespace_name) {
    const auto value_of = [&](const ReportKey& key) -> std::string_view {
      switch (key.by) {
        case By::kNamespace:
          return namespace_name;
        case By::kJob:
          return job_name_ = fmt::format("{}/{}", namespace_name, background_.owner.name);
        case By::kQueue:
          return tags_->queue;
        case By::kModel:
          return model.name;
        case By::kNode:
          return node;
        case By::kGroup:
          return stay_.group;
        case By::kCluster:
          return cluster_;
        case By::kLabel:
          break;
      }
      return tags_->labels.Get(key.label);
    };
    key_.clear();
    for (const ReportKey& key : question_.keys) {
      key.by == By::kJob ? key_ += std::to_string(background_.job) : key_ += value_of(key);
      key_ += '\0';
    }
    if (const auto known = sums_.index.find(key_); known != sums_.index.end()) {
      return *known->second;
    }
    if (question_.most_rows == std::ssize(sums_.rows)) {
      scope_.db.Abort(
          FailAs(ErrorKind::kUsage,
                 "this report has more than the server's limit of {} rows. Ask for a shorter time "
                 "or one namespace, read the ledger with --db, or raise server.limits.reportRows",
                 sums_.rows.size())
              .value());
    }
    ReportRow& row = sums_.rows.emplace_back();
    for (const ReportKey& key : question_.keys) {
      row.values.emplace_back(value_of(key));
      if (key.by == By::kJob) row.job = background_.owner;
    }
    if (rows_have_capacity_) row.capacity.emplace();
    return *(sums_.index[key_] = &row);
  }

  void AddCharge(const NodeName& node, const Charge& charge) {
    const Period period = charge.period.Within(stay_.period);
    if (period.until <= period.since) return;
    sweep_.AddHolding(charge.model, period, charge.share);
    const auto model = models_.find(charge.model);
    if (model == models_.end() || !Shows(charge.namespace_name)) return;
    const auto seconds = static_cast<double>(period.until - period.since);
    if (stay_.group.empty()) {
      (charge.share ? sums_.ungrouped_seconds : sums_.ungrouped_pod_seconds) +=
          charge.share.value_or(1) * seconds;
      if (!question_.groups.empty()) return;
    }
    if (needs_job_ || (needs_tags_ && !LoadTags(charge.tags))) LoadBackground(charge.pod);
    ReportRow& row = RowOf(node.name, model->second, charge.namespace_name);
    if (!charge.share) {
      row.uncounted_pod_hours += seconds;
      return;
    }
    const double share = *charge.share;
    row.card_hours += share * seconds;
    if (!stay_.group.empty()) {
      sums_.presumed_seconds += share * SecondsOfBoth(period, {kEarliestTime, stay_.seen});
    }
    if (charge.is_estimate) {
      row.estimated_hours += share * seconds;
    } else if (charge.period.until == kOpen) {
      row.estimated_hours += share * SecondsOfBoth(period, {observed_until_, kOpen});
    }
    AddCost(row, model->second.rates, period, share);
    AddUse(row, charge, period);
  }

  static void AddCost(ReportRow& row, const std::vector<Rate>& rates, Period period, double share) {
    row.unpriced_hours +=
        share * SecondsOfBoth(period, {kEarliestTime, rates.empty() ? kOpen : rates[0].from});
    for (std::size_t i = 0; i < rates.size(); ++i) {
      const double seconds =
          SecondsOfBoth(period, {rates[i].from, i + 1 < rates.size() ? rates[i + 1].from : kOpen});
      if (seconds > 0) AddIfKnown(row.cost, share * seconds * rates[i].per_hour);
    }
  }

  Use UseOf(const Charge& charge, Period period) const {
    if (charge.measured_seconds == 0.0) return {};
    return charge.measured_seconds && period == charge.period
               ? Use{*charge.measured_seconds, charge.busy_seconds}
               : Meter::Of(scope_, charge.pod).Within(scope_, period);
  }

  void AddUse(ReportRow& row, const Charge& charge, Period period) const {
    const Use use = UseOf(charge, period);
    if (use.measured <= 0) return;
    row.measured_hours += *charge.share * use.measured;
    AddIfKnown(row.busy_hours, *charge.share * use.busy);
  }

  const Scope& scope_;
  const std::string cluster_;
  Sums& sums_;
  const ReportQuestion& question_;
  const Period window_;
  const Time observed_until_;
  const std::map<Id, ModelName> names_;
  CapacitySweep sweep_;
  std::map<Id, PricedModel> models_;  // Those that were asked for.
  bool rows_have_capacity_ = false;
  bool needs_groups_ = question_.CountsGroups();
  bool needs_job_ = false;
  bool needs_tags_ = false;
  bool needs_labels_ = false;

  ByText<bool> shown_;
  std::unordered_map<Id, std::optional<Tags>> kept_tags_;
  Stay stay_;  // Of the node that is being added.
  Background background_;
  const Tags* tags_ = &background_.tags;  // Of the charge that is being added.
  std::string key_;
  std::string job_name_;
};

}  // namespace

Report CompileReport(const Scope& scope, const ReportQuestion& question) {
  Report report{.until = std::min(question.until, scope.now)};
  const Period window{std::max(question.since, kEarliestTime), report.until};
  const std::vector<Scope> scopes = ScopesOf(scope, question.clusters);
  for (const Scope& each : scopes) {
    const auto dropped_until =
        scope.db.Number("SELECT dropped_until FROM clusters WHERE id = $1", each.cluster);
    if (dropped_until > window.since) {
      report.kept_since = std::max(report.kept_since, dropped_until);
    }
  }
  for (const std::string& name : question.nodes) {
    const auto lacks_it = [&](const Scope& each) { return NodesNamed(each, {name}).empty(); };
    if (std::all_of(scopes.begin(), scopes.end(), lacks_it)) report.unknown_nodes.push_back(name);
  }
  if (question.CountsGroups()) report.ungrouped.emplace();
  if (window.until <= window.since) return report;

  Sums sums;
  for (const Scope& each : scopes) {
    Reporter reporter(each, question, window, sums);
    const Capacity capacity = reporter.AddNodes();
    AddCapacity(report.capacity, capacity);
    report.unobserved_hours[reporter.cluster()] = capacity.unobserved;
  }
  report.presumed_hours = sums.presumed_seconds / kHour;
  if (report.ungrouped) {
    report.ungrouped = {sums.ungrouped_seconds / kHour, sums.ungrouped_pod_seconds / kHour,
                        sums.ungrouped_capacity};
  }
  sums.index = {};
  std::deque<ReportRow>& rows = sums.rows;
  report.rows.reserve(rows.size());
  for (; !rows.empty(); rows.pop_front()) {
    ReportRow& row = report.rows.emplace_back(std::move(rows.front()));
    AddFigures(report.total, row);
    if (row.capacity) report.total.capacity = report.capacity;
    ToHours(row);
  }
  ToHours(report.total);
  std::sort(report.rows.begin(), report.rows.end(), [](const ReportRow& a, const ReportRow& b) {
    return std::tie(a.values, a.job.uid, a.job.kind) < std::tie(b.values, b.job.uid, b.job.kind);
  });
  return report;
}

}  // namespace xpuview::ledger
