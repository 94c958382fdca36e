// The pod or the job that `why` is asked about.
#pragma once

#include <string>
#include <vector>

#include "state/cluster.h"

namespace xpuview::fit {

// NAME, KIND/NAME, NAMESPACE/NAME or NAMESPACE/KIND/NAME. A name may be a UID or a job's ID too.
struct SubjectName {
  std::string namespace_name;
  std::string kind;
  std::string name;
  bool is_either = false;  // `kind` may be a namespace instead.

  static Result<SubjectName> Parse(std::string_view text);
};

struct Subject {
  std::string namespace_name;
  Owner what;
  std::vector<const Pod*> pods;
  // Its own record, and those below it: its ReplicaSets, its Kueue Workload, its PodGroup.
  std::vector<const Workload*> workloads;
  std::vector<const Event*> failures;  // To make a pod.

  bool IsPod() const { return what.Is("", "Pod"); }
};

// Among those that `needs` sees, in its asked namespace unless the name has one.
Result<Subject> FindSubject(const SubjectName& name, const state::Cluster& cluster,
                            const state::Needs& needs);

// Those of the namespace that the asker may see.
std::vector<const Event*> EventsIn(const std::string& namespace_name, const state::Cluster& cluster,
                                   const state::Needs& needs);

}  // namespace xpuview::fit
