#include "state/node_groups.h"

#include <algorithm>
#include <map>
#include <set>

namespace xpuview::state {

NodeGroups::NodeGroups(GroupDefinitions definitions, std::span<const Node* const> nodes)
    : definitions_(std::move(definitions)) {
  std::map<std::string_view, ResourceGroup> by_name;
  for (const ResourceGroup& group : defined()) by_name.emplace(group.name, group);
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const Node* node : nodes) {
    const std::string_view name = names.emplace_back(NameFor(node->meta));
    if (const auto [entry, is_new] = by_name.try_emplace(name); is_new) {
      entry->second.name = name;
      entry->second.origin = name == kDefaultGroup ? GroupOrigin::kDefault : GroupOrigin::kPool;
    }
  }
  for (auto& entry : by_name) groups_.push_back(std::move(entry.second));
  members_.reserve(nodes.size());
  for (const Node* node : nodes) {
    const Meta& meta = node->meta;
    members_.push_back({meta.name, meta.labels, std::string(meta.annotations.Get(kPoolAnnotation)),
                        static_cast<std::size_t>(Find(names[members_.size()]) - groups_.data())});
  }
  TakePurposesOfNodes();
}

std::string_view NodeGroups::NameFor(const Meta& node) {
  if (defined().empty()) {
    const std::string_view pool = CloudPoolOf(node);
    return pool.empty() ? kDefaultGroup : pool;
  }
  const ResourceGroup* first = nullptr;
  for (const ResourceGroup& group : defined()) {
    if (group.nodes.empty() || !group.nodes.Matches(node.labels)) continue;
    if (first == nullptr) {
      first = &group;
      continue;
    }
    auto overlap = std::find_if(overlaps_.begin(), overlaps_.end(), [&](const Overlap& known) {
      return known.first == first->name && known.second == group.name;
    });
    // Definitions that all select everything would otherwise give a warning each.
    constexpr std::size_t kMostOverlaps = 20;
    if (overlap == overlaps_.end()) {
      if (overlaps_.size() == kMostOverlaps) break;
      overlap = overlaps_.insert(overlap, {first->name, group.name});
    }
    overlap->nodes.push_back(node.name);
  }
  return first != nullptr ? first->name : kDefaultGroup;
}

// A group that nobody defined has the purpose that all of its nodes are labelled with.
void NodeGroups::TakePurposesOfNodes() {
  std::vector<bool> has_node(groups_.size());
  for (const Member& member : members_) {
    const std::optional<std::string_view> label = member.labels.Find(kPurposeLabel);
    const std::optional<GroupPurpose> own = label ? ParsePurpose(*label) : std::nullopt;
    if (label && !own) mislabelled_.push_back(member.node);
    ResourceGroup& group = groups_[member.group];
    if (group.origin != GroupOrigin::kPool && group.origin != GroupOrigin::kDefault) continue;
    group.purpose =
        own && (!has_node[member.group] || own == group.purpose) ? *own : GroupPurpose::kBoth;
    has_node[member.group] = true;
  }
}

std::span<const ResourceGroup> NodeGroups::defined() const {
  return definitions_ ? *definitions_ : std::span<const ResourceGroup>();
}

const ResourceGroup* NodeGroups::Find(std::string_view name) const {
  const auto found =
      std::partition_point(groups_.begin(), groups_.end(),
                           [&](const ResourceGroup& group) { return group.name < name; });
  return found != groups_.end() && found->name == name ? &*found : nullptr;
}

const ResourceGroup* NodeGroups::Of(std::string_view node) const {
  const auto found = std::partition_point(members_.begin(), members_.end(),
                                          [&](const Member& member) { return member.node < node; });
  return found != members_.end() && found->node == node ? &groups_[found->group] : nullptr;
}

bool NodeGroups::HasRules() const {
  return std::any_of(groups_.begin(), groups_.end(),
                     [](const ResourceGroup& group) { return group.HasRules(); });
}

std::vector<Time> NodeGroups::IdleWindows() const {
  constexpr std::size_t kMostWindows = 4;
  std::set<Time> timeouts;
  for (const ResourceGroup& group : defined()) {
    if (group.idle_timeout) timeouts.insert(*group.idle_timeout);
  }
  std::vector<Time> windows(timeouts.begin(), timeouts.end());
  // The one goes whose next longer is most like it.
  while (windows.size() > kMostWindows) {
    auto nearest = windows.begin();
    for (auto it = windows.begin(); it + 1 != windows.end(); ++it) {
      if (it[1] * nearest[0] < nearest[1] * it[0]) nearest = it;
    }
    windows.erase(nearest);
  }
  return windows;
}

bool NodeGroups::StandsFor(std::span<const Node* const> nodes) const {
  return std::equal(members_.begin(), members_.end(), nodes.begin(), nodes.end(),
                    [](const Member& member, const Node* node) {
                      const Meta& meta = node->meta;
                      return member.node == meta.name && member.labels == meta.labels &&
                             member.annotated_pool == meta.annotations.Get(kPoolAnnotation);
                    });
}

std::vector<std::string> NodeGroups::NodesMovedSince(const NodeGroups& earlier) const {
  std::vector<std::string> names;
  if (this == &earlier) return names;
  for (const Member& member : members_) {
    const ResourceGroup* before = earlier.Of(member.node);
    if (before == nullptr || before->name != groups_[member.group].name ||
        known() != earlier.known()) {
      names.push_back(member.node);
    }
  }
  return names;
}

}  // namespace xpuview::state
