// What a ledger is told. Empty text and absent values are unknown, and never replace what is known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/meta.h"

namespace xpuview::ledger {

// The hosted service's states. All but the first two are final, though a retry revives a job.
enum class State : std::uint8_t {
  kInQueue,
  kInProgress,
  kCompleted,
  kFailed,
  kCancelled,
  kTimedOut
};
constexpr State LastOf(State /*any*/) { return State::kTimedOut; }
inline bool IsFinal(State state) { return state > State::kInProgress; }
// IN_QUEUE and so on.
std::string_view NameOf(State state);
// In any case, with a dash or an underscore. RUNNING is IN_PROGRESS.
std::optional<State> ParseState(std::string_view name);

struct Hardware {
  std::string uuid;
  std::optional<std::int64_t> index;
  std::string vendor;
  std::string model;
  std::string raw_model;  // As it was reported.
  std::optional<std::int64_t> memory_bytes;
  std::string driver;  // Its version.
  bool operator==(const Hardware&) const = default;
};

// A pod's part of one card; or, with neither UUID nor index, of any number of cards of one model.
struct HeldCard {
  Hardware card;
  std::string scheme;
  std::optional<double> share;
  bool operator==(const HeldCard&) const = default;
};

// A pod's highest owner below any CronJob, or the bare pod.
struct JobFact {
  std::string namespace_name;
  Owner owner;             // Its UID is empty while only a label names it.
  bool confirmed = false;  // Its own record was read. Else a later fact may name a higher owner.
  std::string schedule;    // The CronJob.
  std::string queue;
  StringMap labels;
  std::optional<Time> created;
  std::string webhook;  // Its own URL, which the allow-list has passed.

  // What its controller says. kInQueue and kInProgress both mean that more pods may come, so the
  // job has not ended when its pods have. Absent leaves it to the pods, and undoes an earlier
  // kInQueue or kInProgress if the job is `confirmed`.
  std::optional<State> state;
  std::string reason;
  std::optional<Time> ended;
  bool operator==(const JobFact&) const = default;
};

// A pod; or a DRA claim that holds cards with no pod, whose job is then the claim.
struct PodFact {
  std::string uid;
  std::string name;
  StringMap labels;
  JobFact job;
  std::string node;

  State state = State::kInQueue;
  std::string reason;  // Why it failed, such as OOMKilled.
  std::int64_t restarts = 0;
  std::optional<Time> created;
  std::optional<Time> scheduled;  // Its holding begins.
  std::optional<Time> started;    // Its first container did.
  std::optional<Time> ended;      // Its holding ends. Set for every final state.
  bool is_estimate = false;       // Of `ended`.
  bool states_scheduled = false;  // That is its own word, and replaces an earlier stand-in.
  bool started_is_guess = false;  // It counts only where the ledger knows nothing better.

  // What it holds now. For one that has ended, what it would hold: that counts only where the
  // ledger knows nothing better.
  std::vector<HeldCard> cards;
  // Since when, if that differs from what it held before.
  Time cards_since = 0;
  bool operator==(const PodFact&) const = default;
};

// A node's word on which cards a pod was given, and for how long.
struct AssignmentFact {
  std::string pod_uid;  // Without it, the pod is the one of that name on that node at that time.
  std::string namespace_name;
  std::string pod;
  std::string node;
  Time since = 0;
  std::optional<Time> until;
  std::vector<HeldCard> cards;
  // The ledger has been told of every pod that was seen by then. So if it lacks this one, which
  // ended while the cluster was not watched, it enters it as one that vanished.
  bool may_be_unseen = false;
};

// One measurement of a pod's cards, which stands for the `seconds` up to `at`.
struct UsageFact {
  struct OnCard {
    std::string uuid;
    std::optional<std::int64_t> index;
    std::optional<double> busy;
    std::optional<double> memory_used_bytes;
    bool busy_is_shared = false;  // The figure is the whole card's, which others share.
    bool memory_is_shared = false;
  };
  std::string pod_uid;
  Time at = 0;
  Time seconds = 0;
  std::optional<double> busy;  // Over all that it holds, 0 to 1. Absent unless all is measured.
  std::vector<OnCard> cards;
};

// A node whose number of cards is known.
struct NodeFact {
  struct Stock {
    std::string vendor;
    std::string model;
    std::int64_t total = 0;
    // In cards: what nobody holds and nobody could, being unhealthy, cordoned or on such a node.
    double unavailable = 0;
    bool operator==(const Stock&) const = default;
  };
  std::string name;
  std::string uid;  // A new one under the same name is another node, which lacks nothing.
  std::optional<Time> created;
  std::vector<Stock> stocks;    // Empty when it has no cards.
  std::vector<Hardware> cards;  // Those that a source names by UUID, which may be none or some.
  bool is_estimate = false;     // Of the totals. A fall in such a total is no missing card.
  // Each advertised unit is taken for a card, for want of word that they are shared.
  bool counts_units = false;
  // It may have an agent that is not heard just now, without which shares can pass for cards.
  bool awaits_agent = false;
  bool operator==(const NodeFact&) const = default;
};

// A node's resource group.
struct GroupFact {
  std::string node;
  std::string node_uid;
  std::optional<Time> created;  // Of the node.
  std::string group;            // Empty if it is unknown.
  // If it may have changed unseen: up to when the group that is on record was certain.
  std::optional<Time> sighted;
};

// That something breaks a setting of a resource group.
struct ViolationFact {
  std::string subject;  // The same for as long as it lasts.
  std::string message;
};

// All that one look at the cluster has found. It is stored whole or not at all.
struct Batch {
  Time at = 0;
  std::vector<NodeFact> nodes;
  std::vector<std::string> gone_nodes;
  std::vector<GroupFact> groups;
  std::vector<std::string> gone_members;  // Nodes that have gone. They keep their last group.
  std::vector<JobFact> jobs;  // Changes to jobs themselves, and queued ones that have no pods yet.
  std::vector<PodFact> pods;  // In order. A pod may come several times.
  std::vector<UsageFact> usage;

  // Pods and nodes that went while nobody was looking. They end at their last sighting, as an
  // estimate: the later of the last fact about them and the end of what was observed before.
  std::vector<std::string> vanished_pods;  // By UID.
  std::vector<std::string> vanished_nodes;

  // The cluster was watched without a break from the first time to the second.
  std::optional<std::pair<Time, Time>> observed;
};

// A worker's word on one request that it served.
struct RequestFact {
  std::string id;
  // Of this attempt, in milliseconds since 1970. Together with the worker it tells attempts apart,
  // so a report that is sent twice adds nothing. Without it, the report is of the worker's latest.
  std::optional<Milliseconds> started;
  std::optional<Milliseconds> queued;
  std::optional<Milliseconds> ended;
  State state = State::kInProgress;
  std::string error;
};

}  // namespace xpuview::ledger
