// Which resource group each node was in, and when.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

void RecordGroup(Writing& writing, const GroupFact& fact, Time at);
void RecordMemberGone(Writing& writing, std::string_view node, Time at);
// The nodes that have not gone.
std::vector<std::string> PresentMembers(const Scope& scope);

// A time that a node spent in one group.
struct Stay {
  Period period;
  std::string group;          // Empty if it is unknown.
  Time seen = kEarliestTime;  // Until then, the group is presumed from what was seen later.
};
// In order, and together exactly the window. A moment stands for its second.
std::vector<Stay> StaysOf(const Scope& scope, std::string_view node, Period window);
// Those of them in one of the groups, or in an unknown one. No groups means any.
std::vector<Stay> PossibleStays(const Scope& scope, std::string_view node, Period window,
                                const std::vector<std::string>& groups);
// Empty if it is unknown.
std::string GroupAt(const Scope& scope, std::string_view node, Time time);

// The parts of a window in which a node was in any of some groups. For no groups, all time.
class Stays {
 public:
  Stays(const Scope& scope, std::string_view node, Period window,
        const std::vector<std::string>& groups);

  bool empty() const { return periods_.empty(); }
  bool Meet(Period period) const;

 private:
  std::vector<Period> periods_;
};

GroupRecord GroupsOnRecord(const Scope& scope);

}  // namespace xpuview::ledger
