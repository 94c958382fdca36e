#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "model/meta.h"
#include "model/selector.h"
#include "state/node_groups.h"

namespace xpuview::state {

inline constexpr Time kUsualWindow = 3600;

// What a command will look at, so that no more is asked for or kept.
// A source may give more, and views select again.
struct Needs {
  enum class Subject { kNodes, kPods };
  // Groups that are only shown are unknown without a warning, if they may not be read.
  enum class GroupUse { kNone, kShown, kNeeded };

  Subject subject = Subject::kNodes;
  std::vector<std::string> names;  // Of the subject; empty for all.
  Selector selector;               // On the subject's labels.
  std::string namespace_name;      // Of the pods that are the subject; empty for all.
  bool every_pod = false;          // Not only those that ask for accelerators.
  bool finished = false;           // With nodes as the subject, the pods that have ended too.
  bool lone_claims = false;        // With pods as the subject, the DRA claims that have none too.
  bool holders = true;             // False when only the subject's names are wanted.
  bool events = false;
  bool jobs = false;        // The pods' owners and queues.
  bool demand = false;      // Work that waits without having pods.
  bool queued = false;      // That work too, with pods as the subject.
  bool scheduling = false;  // What bears on where a new pod may go.
  bool setbacks = false;  // The events that tell why pods have not started, and their owners whole.
  // That those two are asked about; empty for all. With `at_home`, the context fills it in.
  std::string asked_namespace;
  bool at_home = false;
  bool usage = false;
  Time history = 0;             // How many seconds of usage to look back on.
  bool defers_history = false;  // A server reads it only once Context::WithHistory asks.
  bool source_health = false;   // Exporters that are down, however long it takes to find them.
  bool faults = false;          // With usage, the series that tell of them too.
  bool images = false;          // The nodes' own lists of them.
  bool follow = false;
  bool serving = false;  // Every change is wanted, and how jobs end; and no refusal is for good.
  GroupUse group_use = GroupUse::kNone;
  std::vector<std::string> groups;  // Of the nodes; empty for all.
  bool idle_timeouts = false;       // With usage, the histories that those of the groups take.
  std::vector<Time> idle_windows;   // What that comes to. See SettledFor.
  bool waits_for_history = false;   // Rather than take a server's last while it reads a new one.
  // With usage, only whether nodes are measured. No source is looked for, or waited for.
  bool usage_at_hand = false;
  Catalog catalog;
  // Whether the asker may know the pods of a namespace, or of all for an empty one. Empty admits
  // all.
  std::function<bool(std::string_view)> sight;
  std::function<bool(std::string_view)> sight_of_events;  // Likewise.

  bool SeesEvents(std::string_view of_namespace) const {
    return !sight_of_events || sight_of_events(of_namespace);
  }
  bool Sees(std::string_view of_namespace) const { return !sight || sight(of_namespace); }

  bool AdmitsName(std::string_view name) const {
    return names.empty() || std::find(names.begin(), names.end(), name) != names.end();
  }
  // Null for a node that is in none.
  bool AdmitsGroup(const ResourceGroup* group) const {
    return groups.empty() || (group != nullptr &&
                              std::find(groups.begin(), groups.end(), group->name) != groups.end());
  }
  bool AdmitsAll() const { return names.empty() && selector.empty() && groups.empty(); }
  // With the usage and the histories that `idle_timeouts` comes to.
  Needs SettledFor(const NodeGroups& of_cluster) const {
    Needs settled = *this;
    if (!idle_timeouts) return settled;
    settled.idle_windows = of_cluster.IdleWindows();
    if (history == 0 && !settled.idle_windows.empty()) {
      settled.history = std::min(settled.idle_windows.front(), kUsualWindow);
    }
    settled.usage &= settled.history > 0;
    return settled;
  }
  // With pods as the subject.
  bool AdmitsPod(const Meta& pod) const {
    return (namespace_name.empty() || namespace_name == pod.namespace_name) &&
           AdmitsName(pod.name) && selector.Matches(pod.labels) && Sees(pod.namespace_name);
  }
};

}  // namespace xpuview::state
