#include "view/group_filter.h"

#include <algorithm>

#include "view/nodes.h"

namespace xpuview::view {

GroupFilter::GroupFilter(const state::Cluster& cluster, const state::Needs& needs)
    : cluster_(cluster), needs_(needs) {
  if (needs.groups.empty()) return;
  for (const state::SharedNode& index : cluster.nodes()) {
    if (index->node == nullptr) continue;
    if (needs.AdmitsGroup(cluster.groups().Of(index->name))) nodes_.push_back(index->node);
    for (const auto& [name, amount] : index->node->capacity) {
      if (!amount.IsZero()) advertised_.insert(name);
    }
  }
}

bool GroupFilter::MayServe(const Node& node, const Verdict& asked) const {
  return std::all_of(asked.requests.begin(), asked.requests.end(),
                     [&](const Resources::Entry& request) {
                       return node.capacity.Has(request.name) ||
                              !advertised_.contains(request.name);
                     }) &&
         asked.choice->Admits(node.meta.name, node.meta.labels);
}

bool GroupFilter::Admits(const Pod& pod) {
  if (needs_.groups.empty()) return true;
  if (const std::string_view node = cluster_.NodeOf(pod); !node.empty()) {
    return needs_.AdmitsGroup(cluster_.groups().Of(node));
  }
  if (pod.Finished()) return false;
  Verdict asked{pod.nodes, AcceleratorRequests(pod, cluster_.facts())};
  for (auto known = verdicts_.rbegin(); known != verdicts_.rend(); ++known) {
    if (known->requests == asked.requests && known->choice == asked.choice) {
      return known->is_admitted;
    }
  }
  asked.is_admitted = std::any_of(nodes_.begin(), nodes_.end(),
                                  [&](const Node* node) { return MayServe(*node, asked); });
  return verdicts_.emplace_back(std::move(asked)).is_admitted;
}

}  // namespace xpuview::view
