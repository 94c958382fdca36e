#include "view/conceal.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace xpuview::view {
namespace {

constexpr std::string_view kForOperators = "the details are for those who may list all pods";

// Numbered within the node, since holdings are matched to their holder by name.
Meta MetaInPlaceOf(const Meta& meta, std::size_t number) {
  return {.name = fmt::format("<hidden-{}>", number),
          .namespace_name = std::string(kHidden),
          .created = meta.created,
          .unreadable = meta.unreadable};
}

template <typename Object>
const Object* Own(NodeRow& row, Object object) {
  return &std::get<Object>(
      *row.stand_ins.emplace_back(std::make_shared<const Record>(std::move(object))));
}

void ConcealHolder(Holder& holder, std::size_t number, NodeRow& row) {
  const Holder real = holder;
  const std::string name = real.pod_name.empty() ? "" : MetaInPlaceOf({}, number).name;
  if (const Pod* pod = real.pod) {
    holder.pod = Own(row, Pod{.meta = MetaInPlaceOf(pod->meta, number),
                              .node_name = pod->node_name,
                              .phase = pod->phase,
                              .summary = PodSummary{.status = pod->phase},
                              .requests = real.requests});
  }
  holder.namespace_name = kHidden;
  holder.pod_name = name;
  const ResourceClaim* claim = nullptr;
  const auto conceal = [&](Holding& holding) {
    if (holding.claim != nullptr && claim == nullptr) {
      claim = Own(row, ResourceClaim{.meta = MetaInPlaceOf(holding.claim->meta, number)});
    }
    if (holding.claim != nullptr) holding.claim = claim;
    if (holding.pod != nullptr) holding.pod = holder.pod;
    holding.claim_user = name;
    holding.container.clear();
  };
  for (Pool& pool : row.pools) {
    for (Holding& holding : pool.holdings) {
      if (real.Has(holding)) conceal(holding);
    }
  }
  for (Holding& holding : holder.holdings) conceal(holding);
}

bool NamesNothingUnseen(const Warning& warning, const state::Needs& needs) {
  if (Contains(" demo anonymized stale not-found unattached unknown-model unknown-health "
               "no-readings no-history no-price unknown-holder missing-card restricted "
               "withheld-card undecided "
               "stale-agent silent-agent stray-process ",
               ' ' + warning.code + ' ')) {
    return true;
  }
  const std::size_t slash = warning.object.find('/');
  return warning.code == "bad-object" && warning.source == "pods" && slash > 0 &&
         slash != std::string::npos && needs.Sees(warning.object.substr(0, slash));
}

}  // namespace

void ConcealHolders(NodeRow& row, const state::Needs& needs) {
  if (needs.Sees("")) return;
  row.is_concealed = true;
  // To the end, or their places would tell how their names begin.
  const auto first = std::stable_partition(
      row.holders.begin(), row.holders.end(),
      [&](const Holder& holder) { return needs.Sees(holder.namespace_name); });
  for (auto holder = first; holder != row.holders.end(); ++holder) {
    ConcealHolder(*holder, holder - first + 1, row);
  }
}

void ConcealWarnings(std::vector<Warning>& warnings, const state::Needs& needs) {
  if (needs.Sees("")) return;
  std::vector<Warning> kept;
  std::vector<Warning> vague;
  for (Warning& warning : warnings) {
    if (NamesNothingUnseen(warning, needs)) {
      kept.push_back(std::move(warning));
      continue;
    }
    Warning brief{warning.code, warning.source, "",
                  fmt::format("{} has a warning of the kind '{}'; {}", warning.source, warning.code,
                              kForOperators)};
    if (std::count(vague.begin(), vague.end(), brief) == 0) vague.push_back(std::move(brief));
  }
  warnings = std::move(kept);
  warnings.insert(warnings.end(), vague.begin(), vague.end());
}

// An exporter is a pod too, and an error can quote anything.
void ConcealSources(std::vector<SourceReport>& reports, const state::Needs& needs) {
  if (needs.Sees("")) return;
  for (SourceReport& report : reports) {
    if (report.kind == "plugin" || (report.kind == "api" && report.state == source_state::kOk)) {
      continue;
    }
    if (report.kind != "api" && report.kind != "node" && report.kind != "agent" &&
        report.kind != "collector") {
      report.name = kHidden;
    }
    report.detail = kForOperators;
    report.next.clear();
  }
}

}  // namespace xpuview::view
