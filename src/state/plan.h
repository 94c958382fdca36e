// Decides what to ask the API server.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kube/api/query.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

// What a list is for.
enum class Purpose {
  kAnswer,      // Without it, figures are unknown.
  kDetail,      // The answer is a little poorer without it.
  kNeighbours,  // Its pods only bear on the shares of those that were asked for.
  kGroups,      // The ConfigMap that may define them.
  kMakers,      // Owners of one namespace, whole, beside the metadata of all.
};

struct Request {
  // Each is tried when the one before is forbidden or not served.
  std::vector<kube::Query> choices;
  // What is missing if none can be listed. Empty when that is not worth a warning.
  std::string lost;
  std::string source;  // Of such a warning. Empty for the resource.
  Purpose purpose = Purpose::kAnswer;

  const kube::Query& query() const { return choices.front(); }
  // Whether it would list the same objects, if perhaps in less detail.
  bool Repeats(const Request& other) const;
};

// Sources of warnings that only some commands have use for.
inline constexpr std::string_view kOwnersSource = "owners";
inline constexpr std::string_view kQueuesSource = "queues";
inline constexpr std::string_view kSchedulingSource = "scheduling";

// Whether a warning of a wider reading is one that these needs would have met.
bool Concerns(const Warning& warning, const Needs& needs);

// `home` is the namespace to fall back on for a user who may not list them all.
std::vector<Request> FirstRequests(const Needs& needs, const std::string& home);

// What the records so far show to be needed as well. Most clusters need none of these, and then
// they cost nothing. Earlier requests may be among them.
std::vector<Request> FurtherRequests(const Cluster& cluster, const Needs& needs,
                                     const std::string& home);

// Tells when changes may call for further requests.
class Novelty {
 public:
  // Whether any is of a sort that no earlier one was. `cluster` has them.
  bool AnyAmong(const std::vector<Change>& changes, const Cluster& cluster);

 private:
  std::set<std::string> sorts_;
};

}  // namespace xpuview::state
