// Anonymizes labels and the rules that test them, so that each rule admits the same nodes as
// before.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "state/aliases.h"
#include "state/snapshot.h"

namespace xpuview::state {

class HiddenLabels {
 public:
  // Both must outlive it.
  HiddenLabels(const Snapshot& snapshot, Aliases& aliases);

  // Only the labels of a node, or of a record that describes one, may be about hardware.
  std::pair<std::string, std::string> Of(std::string_view key, std::string_view value,
                                         bool of_node);
  void Hide(LabelRule& rule, bool of_node = true);
  void Hide(Taint& taint);
  void Hide(NodeChoice& choice);

 private:
  void NoteComparisons(const std::vector<LabelRule>& rules);
  bool DescribesHardware(std::string_view key, std::string_view value) const;

  const Catalog& catalog_;
  Aliases& aliases_;
  std::set<std::string, std::less<>> compared_;  // The keys of rules with Gt or Lt.
};

}  // namespace xpuview::state
