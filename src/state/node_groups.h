#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/group.h"
#include "model/records.h"
#include "model/warning.h"

namespace xpuview::state {

using GroupDefinitions = std::shared_ptr<const std::vector<ResourceGroup>>;

// Which group each node is in. Immutable.
class NodeGroups {
 public:
  // Of a cluster whose groups were not asked for: there are none, and they are not known.
  NodeGroups() = default;
  // `nodes` are in the order of their names. `definitions` is null if they could not be read.
  NodeGroups(GroupDefinitions definitions, std::span<const Node* const> nodes);

  // If not, nodes are in their pools for want of the definitions, which may say otherwise.
  bool known() const { return definitions_ != nullptr; }
  // In their own order. Empty when none are defined.
  std::span<const ResourceGroup> defined() const;
  // By name: those that are defined, and the others that have a node.
  const std::vector<ResourceGroup>& all() const { return groups_; }

  // Each is null when there is no such group or node.
  const ResourceGroup* Find(std::string_view name) const;
  const ResourceGroup* Of(std::string_view node) const;

  bool HasRules() const;
  // The histories that the idle timeouts take, shortest first: each its own, up to a few.
  std::vector<Time> IdleWindows() const;

  // Two groups that select the same nodes, which are in the first.
  struct Overlap {
    std::string first;
    std::string second;
    std::vector<std::string> nodes;
  };
  const std::vector<Overlap>& overlaps() const { return overlaps_; }
  // The nodes whose purpose label has none of the words.
  const std::vector<std::string>& mislabelled() const { return mislabelled_; }

  bool HasSameDefinitionsAs(const NodeGroups& other) const {
    return definitions_ == other.definitions_;
  }
  // Whether it would come out the same for those nodes.
  bool StandsFor(std::span<const Node* const> nodes) const;
  // The nodes of this one that the other has in no group, or in one of another name.
  std::vector<std::string> NodesMovedSince(const NodeGroups& earlier) const;

 private:
  struct Member {
    std::string node;
    StringMap labels;
    std::string annotated_pool;
    std::size_t group = 0;
  };

  std::string_view NameFor(const Meta& node);
  void TakePurposesOfNodes();

  GroupDefinitions definitions_;
  std::vector<ResourceGroup> groups_;
  std::vector<Member> members_;  // By name.
  std::vector<Overlap> overlaps_;
  std::vector<std::string> mislabelled_;
};

}  // namespace xpuview::state
