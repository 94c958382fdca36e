#include "view/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/fault_grades.h"
#include "view/card_state.h"
#include "view/conceal.h"
#include "view/fault_signs.h"
#include "view/holds.h"

namespace xpuview::view {
namespace {

FaultState StateOfFault(const Fault& fault, Time now) {
  if (fault.cleared) return FaultState::kCleared;
  if (fault.IsOpen(now)) return FaultState::kOpen;
  const bool may_hold = fault.id == 0 && fault.level >= FaultLevel::kWarning;
  return may_hold ? FaultState::kUnknown : FaultState::kOver;
}

// No Kubernetes name needs the quotes, but a file's may.
std::string CordonCommand(std::string_view node) {
  const auto is_plain = [](char c) { return IsLetter(c) || IsDigit(c) || c == '-' || c == '.'; };
  const auto is_quotable = [](char c) { return c >= ' ' && c <= '~' && c != '\'' && c != '\\'; };
  if (node.empty() || !std::all_of(node.begin(), node.end(), is_quotable)) return {};
  if (node[0] != '-' && std::all_of(node.begin(), node.end(), is_plain)) {
    return fmt::format("kubectl cordon {}", node);
  }
  return fmt::format("kubectl cordon -- '{}'", node);
}

// What the suspects agree on.
void DescribeCard(const NodeRow& node, const state::Cluster& cluster, FaultRow& row) {
  std::vector<std::string> models;
  bool any_open = false;
  bool any_shut = false;
  bool any_unknown = false;
  const std::vector<Suspect> suspects = SuspectsOf(row.fault, node, cluster);
  for (const Suspect& suspect : suspects) {
    const CountedPool& pool = node.pools[suspect.pool];
    any_unknown |= !pool.total;
    for (const CardState& state : StatesOf(pool)) {
      if (state.card != suspect.card) continue;
      const bool is_shut = state.healthy == false || state.IsCordoned() || !pool.advertised;
      (is_shut ? any_shut : state.healthy ? any_open : any_unknown) = true;
      if (std::count(models.begin(), models.end(), state.model) == 0) models.push_back(state.model);
    }
  }
  if (models.size() == 1) row.model = models[0];
  if (node.node == nullptr || node.node->meta.unreadable) return;
  if (node.node->cordoned || node.node->ready != true) {
    row.schedulable = false;
  } else if (!row.fault.card.IsOne() && any_open) {
    row.schedulable = true;
  } else if (!any_unknown && any_open != any_shut) {
    row.schedulable = any_open;
  }
}

// A driver's and a monitor's words may name any process or pod.
void ConcealFault(Fault& fault, const ledger::Sight& sight) {
  ConcealJobs(fault, sight);
  if (!sight || sight("")) return;
  // Of a batch of lines, the words and the process may be from different ones.
  const bool is_its_own = !Contains(fault.details, "pid=") ||
                          Contains(fault.details, fmt::format("pid={},", fault.pid.value_or(0)));
  if (!fault.pod.namespace_name.empty() && sight(fault.pod.namespace_name) && is_its_own) return;
  const bool is_in_our_words =
      std::all_of(fault.witnesses.begin(), fault.witnesses.end(), [](const Witness& seen) {
        return seen.source == fault_source::kExporter || seen.source == fault_source::kTaint ||
               seen.source == fault_source::kConfigMap;
      });
  if (!is_in_our_words && !fault.details.empty()) fault.details = kHidden;
  fault.pid.reset();
  fault.pod = {};
}

}  // namespace

void ConcealJobs(Fault& fault, const ledger::Sight& sight) {
  if (!fault.jobs || !sight) return;
  std::erase_if(*fault.jobs, [&](const FaultJob& job) { return !sight(job.namespace_name); });
}

std::string MeaningOf(const Fault& fault) { return scheme::DiagnosisOf(fault).meaning; }

Answer<Fault> PresentFaults(const state::Cluster& cluster, const state::Needs& needs) {
  Answer<Fault> answer{.as_of = cluster.provenance().as_of};
  for (const state::SharedNode& index : cluster.nodes()) {
    if (!cluster.Selects(needs, *index)) continue;
    ObjectSigns found = SignsInObjects(*index, cluster, answer.as_of);
    for (Fault& sign : SignsInReadings(index->name, cluster, nullptr, answer.as_of)) {
      found.signs.push_back(std::move(sign));
    }
    // A server's snapshot has them.
    for (Fault& sign : SignsOfHost(index->name, cluster, answer.as_of)) {
      found.signs.push_back(std::move(sign));
    }
    std::vector<Fault> faults;
    for (Fault& sign : found.signs) {
      Locate(sign, index->name, cluster);
      Fold(std::move(sign), Telling::kPresent, faults);
    }
    answer.rows.insert(answer.rows.end(), faults.begin(), faults.end());
    if (found.is_garbled) {
      answer.warnings.push_back(
          {"bad-object", "configmaps", index->device_info->meta.Key(),
           fmt::format(
               "node {}: its device-info ConfigMap is garbled, so the faults in it are unknown",
               index->name)});
    }
  }
  return answer;
}

std::vector<FaultRow> FaultRows(std::vector<Fault> faults, const state::Cluster* cluster,
                                const ledger::Sight& sight, Time now) {
  std::map<std::string, NodeRow> nodes;
  std::vector<Warning> told_by_lists;
  std::vector<FaultRow> rows;
  rows.reserve(faults.size());
  for (Fault& given : faults) {
    scheme::Diagnosis diagnosis = scheme::DiagnosisOf(given);
    FaultRow& row = rows.emplace_back(FaultRow{.fault = std::move(given),
                                               .meaning = std::move(diagnosis.meaning),
                                               .advice = diagnosis.advice});
    Fault& fault = row.fault;
    row.state = StateOfFault(fault, now);
    row.deadline = fault.Deadline(now);
    row.cordon = CordonCommand(fault.node);
    if (fault.id != 0 || fault.IsDated()) row.first = fault.First();
    if (row.first || fault.Stands()) {
      row.last = fault.Stands() ? std::max(now, fault.Last()) : fault.Last();
    }
    if (const state::NodeIndex* index =
            cluster != nullptr ? cluster->FindNode(fault.node) : nullptr) {
      const auto [node, is_new] = nodes.try_emplace(fault.node);
      // Readings name cards, and with them say which of a record's a fault is on.
      if (is_new) node->second = RowOfNode(*index, *cluster, told_by_lists, /*with_usage=*/true);
      DescribeCard(node->second, *cluster, row);
    }
    ConcealFault(fault, sight);
  }
  return rows;
}

std::vector<FaultRow> OpenFaultRows(const state::Cluster& cluster, const state::Needs& needs) {
  std::vector<Fault> faults;
  if (cluster.faults() == nullptr) {
    faults = PresentFaults(cluster, needs).rows;
  } else {
    for (const state::NodeFaults& open : *cluster.faults()) {
      const state::NodeIndex* index = cluster.FindNode(open->front().node);
      if (index != nullptr && cluster.Selects(needs, *index)) {
        faults.insert(faults.end(), open->begin(), open->end());
      }
    }
  }
  std::vector<FaultRow> rows =
      FaultRows(std::move(faults), &cluster, needs.sight, cluster.provenance().as_of);
  std::erase_if(rows, [](const FaultRow& row) {
    return row.fault.id == 0 && row.state == FaultState::kOver;
  });
  std::stable_sort(rows.begin(), rows.end(), [](const FaultRow& a, const FaultRow& b) {
    return a.fault.level > b.fault.level;
  });
  return rows;
}

}  // namespace xpuview::view
