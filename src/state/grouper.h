#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

// Gives the clusters of one source their groups, and keeps the last good definitions in force
// while newer ones are bad. Not thread-safe.
class Grouper {
 public:
  explicit Grouper(Needs needs);

  // Does nothing unless the needs have groups. What is wrong joins the cluster's warnings.
  void Apply(Cluster& cluster);
  // Reads the settings file again, if that is due. For a server, before each Apply.
  void FollowFile();

 private:
  // What one place defines.
  struct Offer {
    GroupDefinitions definitions;  // Null if it has never had any that could be read.
    std::optional<Warning> mistake;

    // Definitions that say the same stay the very same.
    void Take(std::vector<ResourceGroup> groups);
  };

  void FollowMap(const Cluster& cluster);
  void Choose(const GroupDefinitions& wanted, const std::vector<const Node*>& nodes);
  std::vector<Warning> Warnings(bool by_file) const;

  const Needs needs_;
  Offer of_file_;
  std::string file_text_;                 // That `of_file_` is of.
  std::optional<std::string> next_text_;  // Seen once, and so perhaps half written.
  Milliseconds next_look_ = 0;
  Offer of_map_;
  SharedRecord map_;  // That `of_map_` is of.

  GroupDefinitions wanted_;
  GroupDefinitions chosen_;
  bool chosen_is_good_ = false;  // It has been without overlaps.
  std::shared_ptr<const NodeGroups> groups_;
  std::vector<NodeGroups::Overlap> refused_;  // Why `wanted_` is not chosen.
};

}  // namespace xpuview::state
