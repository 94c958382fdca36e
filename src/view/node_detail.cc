#include "view/node_detail.h"

#include <algorithm>

#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::view {
namespace {

// Truncated. Where kubectl gives a percentage too, ours has its rounding: 29 of 100 is 28%.
std::optional<std::int64_t> Percent(std::string_view name, const Quantity& part,
                                    const Quantity& whole) {
  const auto measure = [&](const Quantity& amount) -> std::optional<double> {
    if (name == "cpu" || !amount.known()) return amount.Millis();
    return static_cast<double>(amount.Whole().value_or(0));
  };
  const std::optional<double> numerator = measure(part);
  const std::optional<double> denominator = measure(whole);
  if (numerator == 0) return 0;
  if (!numerator || !(denominator > 0)) return std::nullopt;
  constexpr double kLargest = 1e15;
  const double percent =
      IsExtendedResource(name) ? *numerator * 100 / *denominator : *numerator / *denominator * 100;
  return static_cast<std::int64_t>(std::min(percent, kLargest));
}

// kubectl's rows, and then accelerator resources that pods hold though the node no longer has them.
std::vector<std::string> ResourceNames(const Node& node, const Resources& requests,
                                       const scheme::ClusterFacts& facts) {
  std::vector<std::string> names = {"cpu", "memory", "ephemeral-storage"};
  for (const auto& [name, amount] : node.allocatable) {
    if (name.starts_with("hugepages-")) names.push_back(name);
  }
  for (const auto& [name, amount] : node.allocatable) {
    if (IsExtendedResource(name)) names.push_back(name);
  }
  for (const auto& [name, amount] : requests) {
    if (!amount.IsZero() && scheme::IsAcceleratorResource(name, facts)) AddUnique(names, name);
  }
  return names;
}

std::vector<ResourceRow> ResourceRows(const Node& node, const std::vector<const Pod*>& pods,
                                      Coverage coverage, const scheme::ClusterFacts& facts) {
  Resources requests;
  Resources limits;
  bool known = coverage != Coverage::kNone;
  for (const Pod* pod : pods) {
    if (pod->Finished() || pod->node_name.empty()) continue;
    known &= !pod->meta.unreadable;
    requests.Add(pod->requests);
    limits.Add(pod->limits);
  }
  std::vector<ResourceRow> rows;
  for (const std::string& name : ResourceNames(node, requests, facts)) {
    const Quantity allocatable = node.allocatable.Get(name);
    const auto allocated = [&](const Resources& sums) {
      // In a partial answer, seeing none says nothing.
      const bool seen = known && (coverage == Coverage::kAll || sums.Has(name));
      const Quantity amount = seen ? sums.Get(name) : Quantity::Unknown();
      return Allocated{amount, Percent(name, amount, allocatable)};
    };
    rows.push_back({name, allocatable, allocated(requests), allocated(limits),
                    IsExtendedResource(name) && !scheme::IsAcceleratorResource(name, facts)});
  }
  return rows;
}

// The kubelet gives the node's name as its UID. Any other UID is an earlier node's of that name.
std::vector<const Event*> EventsOf(const Node& node, std::vector<const Event*> events) {
  std::erase_if(events, [&](const Event* event) {
    const std::string& uid = event->subject_uid;
    return !uid.empty() && !node.meta.uid.empty() && uid != node.meta.uid && uid != node.meta.name;
  });
  std::stable_sort(events.begin(), events.end(),
                   [](const Event* a, const Event* b) { return a->last_seen < b->last_seen; });
  return events;
}

}  // namespace

Answer<NodeDetail> NodeDetails(const state::Cluster& cluster, const state::Needs& needs) {
  Answer<NodeRow> nodes = Nodes(cluster, needs);
  Answer<NodeDetail> answer{.warnings = std::move(nodes.warnings), .as_of = nodes.as_of};
  const Coverage pods = cluster.provenance().Of(Kind::kPod);
  for (NodeRow& row : nodes.rows) {
    if (row.node == nullptr) continue;
    const state::NodeIndex& index = *cluster.FindNode(row.name);
    NodeDetail& detail = answer.rows.emplace_back(
        NodeDetail{std::move(row), ResourceRows(*index.node, index.pods, pods, cluster.facts()),
                   pods == Coverage::kPartial});
    if (cluster.provenance().Of(Kind::kEvent) != Coverage::kNone) {
      detail.events = EventsOf(*index.node, index.events);
    }
  }
  return answer;
}

}  // namespace xpuview::view
