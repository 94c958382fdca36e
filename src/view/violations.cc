#include "view/violations.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/moment.h"
#include "base/text.h"
#include "view/conceal.h"
#include "view/idle.h"

namespace xpuview::view {
namespace {

std::optional<double> CoresOf(const Quantity& amount) {
  const std::optional<double> millis = amount.Millis();
  return millis ? std::optional(*millis / 1000) : std::nullopt;
}

bool IsForeign(const std::string& namespace_name, const ResourceGroup& group) {
  const std::vector<std::string>& admitted = group.namespaces;
  return !admitted.empty() &&
         std::find(admitted.begin(), admitted.end(), namespace_name) == admitted.end();
}

Violation ViolationBy(const Holder& holder, const NodeRow& node, ViolationType type,
                      const Job& job) {
  return {.key = fmt::format("{}/{}/{}", node.group->name, NameOf(type),
                             state::WorkloadKey(job.owner.api_version, job.owner.kind,
                                                holder.namespace_name, job.owner.name)),
          .group = node.group->name,
          .type = type,
          .namespace_name = holder.namespace_name,
          .job = job,
          .node = node.name};
}

std::string JobWords(const Violation& row) {
  return fmt::format("{} {}/{}", row.job->owner.kind, row.namespace_name, row.job->owner.name);
}

std::optional<Time> EndOfHistory(const state::Cluster& cluster) {
  return cluster.usage() != nullptr ? cluster.usage()->survey.history.end : std::nullopt;
}

class Inspector {
 public:
  explicit Inspector(const state::Cluster& cluster)
      : cluster_(cluster), now_(cluster.provenance().as_of) {}

  void Add(const NodeRow& node) {
    const ResourceGroup& group = *node.group;
    bool may_be_idle = false;
    for (const Holder& holder : node.holders) {
      const std::optional<Time> start = StartOf(holder);
      // A pod that has yet to start has no start to be unknown.
      const bool has_begun = start || holder.pod == nullptr || holder.pod->phase != "Pending";
      const auto may_be_past = [&](std::optional<Time> timeout) {
        return timeout && has_begun && !(start > now_ - *timeout);
      };
      if (IsForeign(holder.namespace_name, group)) {
        AddToJob(holder, node, ViolationType::kForeignNamespace);
      }
      if (may_be_past(group.run_timeout) && start != now_ - *group.run_timeout) {
        AddToJob(holder, node, ViolationType::kRunTimeout);
      }
      may_be_idle |= may_be_past(group.idle_timeout);
    }
    if (may_be_idle) AddIdle(node);
  }

  void AddCpu(const ResourceGroup& group, const CpuLoad& load) {
    Violation row{.key = fmt::format("{}/{}", group.name, NameOf(ViolationType::kCpuLimit)),
                  .group = group.name,
                  .type = ViolationType::kCpuLimit,
                  .limit = group.cpu_limit,
                  .actual = load.Ratio()};
    if (!row.actual) {
      row.message = "the CPU limits of its pods, or the cores of its nodes, are unknown";
      answer_.undecided.push_back(std::move(row));
    } else if (*row.actual > *group.cpu_limit + kShareNoise) {
      row.message = fmt::format("CPU limits add up to {} on {} cores, and group {} permits {}",
                                FormatDecimal(*load.limits, 3), FormatDecimal(*load.cores, 3),
                                group.name, FormatDecimal(*group.cpu_limit * *load.cores, 3));
      answer_.rows.push_back(std::move(row));
    }
  }

  ViolationsAnswer Finish() && {
    for (auto& entry : of_jobs_) FinishJob(std::move(entry.second));
    for (std::vector<Violation>* rows : {&answer_.rows, &answer_.undecided}) {
      std::sort(rows->begin(), rows->end(), [](const Violation& a, const Violation& b) {
        return std::tie(a.group, a.type, a.namespace_name, a.key) <
               std::tie(b.group, b.type, b.namespace_name, b.key);
      });
    }
    return std::move(answer_);
  }

 private:
  // Until the job is finished, `since` is its earliest start.
  void AddToJob(const Holder& holder, const NodeRow& node, ViolationType type) {
    Violation row = ViolationBy(holder, node, type, JobOf(cluster_, holder));
    Violation& known = of_jobs_.try_emplace(row.key, row).first->second;
    if (known.node != node.name) known.node.clear();
    const std::optional<Time> start = StartOf(holder);
    if (start && !(known.since && known.since < start)) known.since = start;
  }

  void FinishJob(Violation row) {
    if (row.type == ViolationType::kForeignNamespace) {
      row.message = fmt::format("{} holds cards of group {}, which is not open to its namespace",
                                JobWords(row), row.group);
      return answer_.rows.push_back(std::move(row));
    }
    const Time timeout = *cluster_.groups().Find(row.group)->run_timeout;
    row.limit = timeout;
    if (!row.since) {
      row.message = "when it began to hold is unknown";
      return answer_.undecided.push_back(std::move(row));
    }
    row.actual = now_ - *row.since;
    row.since = *row.since + timeout;
    row.message = fmt::format("{} has run for longer than the {} that group {} permits",
                              JobWords(row), FormatSpan(timeout), row.group);
    answer_.rows.push_back(std::move(row));
  }

  const state::Cluster& Over(Time window) {
    auto over = over_.find(window);
    if (over == over_.end()) over = over_.emplace(window, cluster_.Over(window)).first;
    return over->second;
  }

  NodeRow Measured(const std::string& node, const state::Cluster& over) const {
    std::vector<Warning> told_by_idle;
    return RowOfNode(*cluster_.FindNode(node), over, told_by_idle, /*with_usage=*/true);
  }

  // A server keeps a long history for a while, so the holder must also have been idle since its
  // end.
  std::optional<IdleRow> UnlessBusySince(Time end, IdleRow idle, const Holder& holder,
                                         const NodeRow& node, std::optional<NodeRow>& lately) {
    const state::Cluster& recent = Over(state::kUsualWindow);
    const Time lag = EndOfHistory(recent).value_or(now_) - end;
    if (lag <= 0) return idle;
    if (!lately) lately = Measured(node.name, recent);
    const auto same = std::ranges::find_if(lately->holders, [&](const Holder& other) {
      return other.namespace_name == holder.namespace_name && other.pod_name == holder.pod_name &&
             other.Claims() == holder.Claims();
    });
    if (same == lately->holders.end()) return std::nullopt;
    const std::optional<IdleRow> since =
        UnlessBusy(*same, *lately, recent, {.window = std::max(lag, kStaleAfter)});
    if (!since) return std::nullopt;
    if (idle.reason.empty()) idle.reason = since->reason;
    return idle;
  }

  void AddIdle(const NodeRow& counted) {
    const IdleQuestion question{.window = *counted.group->idle_timeout};
    const state::Cluster& over = Over(question.window);
    const std::optional<Time> end = EndOfHistory(over);
    const NodeRow node = Measured(counted.name, over);
    std::optional<NodeRow> lately;
    for (const Holder& holder : node.holders) {
      if (IsStandby(holder.pod)) continue;
      std::optional<IdleRow> idle = UnlessBusy(holder, node, over, question);
      if (idle && end && question.window > state::kUsualWindow) {
        idle = UnlessBusySince(*end, std::move(*idle), holder, node, lately);
      }
      if (!idle) continue;
      Violation row = ViolationBy(holder, node, ViolationType::kIdleTimeout, idle->job);
      row.key += '/' + idle->pod;
      row.pod = idle->pod;
      row.limit = question.window;
      row.message =
          !idle->reason.empty()
              ? idle->reason
              : fmt::format("{}/{} has been idle for the {} that group {} permits, or longer",
                            row.namespace_name, row.pod, FormatSpan(question.window), row.group);
      (idle->reason.empty() ? answer_.rows : answer_.undecided).push_back(std::move(row));
    }
  }

  const state::Cluster& cluster_;
  const Time now_;
  std::map<Time, state::Cluster> over_;  // By window.
  std::map<std::string, Violation> of_jobs_;
  ViolationsAnswer answer_;
};

}  // namespace

state::Needs ViolationNeeds() {
  return {.every_pod = true,
          .jobs = true,
          .usage = true,
          .group_use = state::Needs::GroupUse::kNeeded,
          .idle_timeouts = true};
}

std::vector<CpuLoad> CpuLoadsOf(const state::Cluster& cluster) {
  const std::vector<ResourceGroup>& groups = cluster.groups().all();
  std::vector<CpuLoad> loads(groups.size());
  for (const state::SharedNode& index : cluster.nodes()) {
    const ResourceGroup* group = cluster.groups().Of(index->name);
    if (group == nullptr) continue;
    CpuLoad& load = loads[group - groups.data()];
    const Quantity* cores = index->node->allocatable.Find("cpu");
    Accumulate(load.cores, cores != nullptr ? CoresOf(*cores) : std::nullopt);
    if (cluster.provenance().Of(Kind::kPod) != Coverage::kAll) load.limits.reset();
    for (const Pod* pod : index->pods) {
      if (pod->Finished() || pod->node_name.empty()) continue;
      Accumulate(load.limits,
                 pod->meta.unreadable ? std::nullopt : CoresOf(pod->limits.Get("cpu")));
    }
  }
  return loads;
}

Answer<NodeRow> NodesToInspect(const state::Cluster& cluster, state::Needs needs) {
  needs.sight = nullptr;
  needs.usage = false;
  return Nodes(cluster, needs);
}

ViolationsAnswer ViolationsOn(const std::vector<NodeRow>& nodes, const state::Cluster& cluster) {
  const std::vector<ResourceGroup>& groups = cluster.groups().all();
  Inspector inspector(cluster);
  std::vector<bool> limits_cpu(groups.size());
  bool is_whole =
      cluster.groups().known() && cluster.provenance().Of(Kind::kNode) == Coverage::kAll;
  for (const NodeRow& node : nodes) {
    if (node.group == nullptr || !node.group->HasRules()) continue;
    is_whole &= node.holders_known;
    limits_cpu[node.group - groups.data()] = node.group->cpu_limit.has_value();
    inspector.Add(node);
  }
  if (std::count(limits_cpu.begin(), limits_cpu.end(), true) > 0) {
    const std::vector<CpuLoad> loads = CpuLoadsOf(cluster);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (limits_cpu[i]) inspector.AddCpu(groups[i], loads[i]);
    }
  }
  ViolationsAnswer answer = std::move(inspector).Finish();
  answer.as_of = cluster.provenance().as_of;
  answer.is_whole = is_whole;
  for (const auto& [window, usage] : cluster.pasts()) {
    if (usage == nullptr || usage->survey.history.end) continue;
    std::ranges::copy_if(usage->survey.warnings, std::back_inserter(answer.warnings),
                         [](const Warning& warning) { return warning.code == "unavailable"; });
  }
  return answer;
}

void WarnOfUndecided(const ViolationsAnswer& answer, std::vector<Warning>& warnings) {
  if (answer.undecided.empty()) return;
  for (const Warning& cause : answer.warnings) {
    if (std::ranges::find(warnings, cause) == warnings.end()) warnings.push_back(cause);
  }
  warnings.push_back({"undecided", std::string(kGroupsSource), "",
                      fmt::format("cannot tell of {}; `xpuview violations` says why",
                                  Plural(answer.undecided.size(), "possible violation"))});
}

ViolationsAnswer Violations(const state::Cluster& cluster, const state::Needs& needs) {
  Answer<NodeRow> nodes = NodesToInspect(cluster, needs);
  ViolationsAnswer answer = ViolationsOn(nodes.rows, cluster);
  const auto is_unseen = [&](const Violation& row) {
    return !row.namespace_name.empty() && !needs.Sees(row.namespace_name);
  };
  std::erase_if(answer.undecided, is_unseen);
  if (const std::size_t unseen = std::erase_if(answer.rows, is_unseen); unseen > 0) {
    answer.is_whole = false;
    nodes.warnings.push_back(
        {"restricted", "access", "",
         fmt::format("this leaves out {} of other tenants", Plural(unseen, "violation"))});
  }
  WarnOfUndecided(answer, nodes.warnings);
  answer.warnings = std::move(nodes.warnings);
  ConcealWarnings(answer.warnings, needs);
  return answer;
}

}  // namespace xpuview::view
