// What a ledger is asked, and what it answers. Empty text and absent values are unknown.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/facts.h"
#include "model/deletion.h"
#include "model/fault.h"

namespace xpuview::ledger {

// The label by which users name their jobs.
inline constexpr std::string_view kJobIdLabel = "xpuview/job-id";

// Whether the asker may see a namespace's pods and jobs. Empty admits all.
using Sight = std::function<bool(std::string_view namespace_name)>;
// Whether a card is of a model that was asked for. Empty admits all.
using ModelTest = std::function<bool(std::string_view vendor, std::string_view model)>;

// Parts of a status that the asker does not read, and that are left empty.
struct Omissions {
  bool attempts = false;
  bool usage = false;  // Of their cards.
  bool faults = false;
};

// One of the clusters whose servers share the ledger.
struct ClusterRecord {
  std::int64_t id = 0;
  std::string name;
  bool is_own = false;  // The ledger was opened for it.
  std::optional<Time> observed_until;
  // It is another's, and has gone unwatched for so long that what is open there may have ended.
  bool is_away = false;
};
// Those that a question is of. None stands for the ledger's own.
using Clusters = std::vector<ClusterRecord>;

struct UsedCard : HeldCard {
  std::optional<double> mean_busy;
  std::optional<double> peak_memory_bytes;
  bool busy_is_shared = false;
  bool memory_is_shared = false;
};

// One pod of a job, or one try at a request.
struct Attempt {
  std::string pod;
  std::string pod_uid;
  std::string node;
  StringMap labels;
  State state = State::kInQueue;
  std::string reason;
  std::int64_t restarts = 0;
  std::optional<Milliseconds> created;  // All since 1970.
  std::optional<Milliseconds> scheduled;
  std::optional<Milliseconds> started;
  std::optional<Milliseconds> ended;
  bool is_estimate = false;
  bool is_replaced = false;     // A later attempt took its place.
  std::vector<UsedCard> cards;  // As it last held them.
  std::string group;            // That its node was in then.
};

// A fault on one of a job's cards while it ran.
struct JobFault {
  Fault fault;
  bool is_certain = true;  // Else it was on the node, and nothing says whether on that card.
};

struct JobStatus {
  std::string id;  // As it was asked for; else its job-id label, its UID, or namespace/name.
  std::string namespace_name;
  Owner owner;  // The kind is Request for a request, and Pod where one pod was asked for.
  std::string job_id;
  std::string schedule;
  std::string queue;
  StringMap labels;
  State state = State::kInQueue;
  std::string reason;
  std::optional<Milliseconds> created;  // All since 1970.
  std::optional<Milliseconds> started;
  std::optional<Milliseconds> ended;
  std::optional<Milliseconds> delay;      // From its creation to its start.
  std::optional<Milliseconds> execution;  // From its start to its end, once it has ended.
  bool is_estimate = false;
  std::optional<double> card_hours;  // So far. A request has 0.
  std::vector<Attempt> attempts;     // Oldest first; of a very large job, the newest.
  std::int64_t all_attempts = 0;
  std::vector<JobFault> faults;
  std::string cluster;
};

// An order of all the jobs that a search finds.
struct JobRanking {
  // The indices of the jobs, the best first. Those that tie keep their order.
  std::function<std::vector<std::size_t>(const std::vector<JobStatus>&)> rank;
  bool reads_attempts = false;  // Or IDs. Otherwise the statuses that it is given lack them.
  // Older jobs are not looked at, so that an answer takes seconds at worst.
  std::size_t most_jobs = 100'000;
  std::size_t deepest = 5000;  // Its pages end after so many.
};

// Each list that is not empty admits any of its members. Cards, nodes and times must be met by one
// and the same holding, so that they answer who was on this card at that time.
struct JobSearch {
  std::vector<std::string> namespaces;
  std::vector<std::string> names;  // Of jobs or pods, or job-id labels.
  std::vector<State> states;
  ModelTest model;
  std::vector<std::string> nodes;
  std::vector<std::string> uuids;  // Or their starts, in any case, with or without `GPU-`.
  std::optional<std::int64_t> index;
  std::optional<Time> since;  // A moment is `since` == `until`.
  std::optional<Time> until;
  std::function<bool(const StringMap&)> labels;  // Of the job with its pods'. Empty admits all.
  Sight sight;
  std::size_t limit = 100;
  std::string after;                // An earlier page's `next`.
  std::vector<std::string> groups;  // That the holding's node was in meanwhile.
  std::string match;                // A part of namespace/name, in any case.
  Omissions omissions;
  std::optional<JobRanking> ranking;
  Clusters clusters;
};

struct JobPage {
  std::vector<JobStatus> jobs;  // By the ranking, and then the newest first.
  std::string next;
  std::string shortfall;  // Which jobs no page of a ranking has. Else empty.
  // Holdings that may have been on a card that was asked for, but whose card nothing names.
  std::int64_t unplaced = 0;
};

struct ReportKey {
  enum class By : std::uint8_t {
    kNamespace,
    kJob,
    kQueue,
    kModel,
    kNode,
    kGroup,
    kCluster,
    kLabel
  };
  By by = By::kNamespace;
  std::string label;
};

// For one card and hour, from that time until the next rate's.
struct Rate {
  Time from = kEarliestTime;
  double per_hour = 0;
};

struct ReportQuestion {
  std::vector<ReportKey> keys;
  Time since = 0;
  Time until = 0;
  std::vector<std::string> namespaces;
  std::vector<std::string> nodes;
  ModelTest model;
  // In order of time. Hours before the first, or with none, are unpriced. May be empty.
  std::function<std::vector<Rate>(std::string_view vendor, std::string_view model)> rates;
  Sight sight;
  std::optional<std::int64_t> most_rows;  // Past it the report fails, as a misuse.
  std::vector<std::string> groups;
  Clusters clusters;  // Unless the cluster is a key, they share the rows of equal values.

  bool CountsGroups() const {
    return !groups.empty() || std::ranges::count(keys, ReportKey::By::kGroup, &ReportKey::by) > 0;
  }
};

// In card-hours. The last four add up to the first.
struct Capacity {
  double capacity = 0;
  double held = 0;
  double unheld = 0;
  double unavailable = 0;
  double unobserved = 0;
};

struct ReportRow {
  // One for each key; empty for none. A job is namespace/name, and has a row for each UID.
  std::vector<std::string> values;
  Owner job;  // If that is a key.
  double card_hours = 0;
  // Parts of `card_hours`.
  double estimated_hours = 0;
  double unpriced_hours = 0;
  double measured_hours = 0;
  std::optional<double> busy_hours;  // Within the measured ones. Absent if there are none.
  std::optional<double> cost;        // Of the priced ones. Absent if there are none.
  // Hours for which pods held a number of cards that is unknown. They are in no other figure.
  double uncounted_pod_hours = 0;
  // Only where the keys are nodes, models, groups or clusters, and every namespace counts.
  std::optional<Capacity> capacity;
};

// Of the times in which a node's group is not on record. They may be any group's.
struct Ungrouped {
  double card_hours = 0;
  double uncounted_pod_hours = 0;
  double capacity_hours = 0;

  bool HasHoldings() const { return card_hours > 0 || uncounted_pod_hours > 0; }
};

struct Report {
  std::vector<ReportRow> rows;             // By their values.
  ReportRow total;                         // Of the rows.
  Capacity capacity;                       // Of the nodes and models asked for, whoever held them.
  Time until = 0;                          // No later than now.
  std::optional<Time> kept_since;          // Set if retention has dropped part of the window.
  std::vector<std::string> unknown_nodes;  // Of those that were asked for.
  // Where groups count: the card-hours from before their node was first seen in its group.
  double presumed_hours = 0;
  std::optional<Ungrouped> ungrouped;              // Only where groups count.
  std::map<std::string, double> unobserved_hours;  // The capacity's, by cluster.
};

enum class Presence : std::uint8_t { kPresent, kMissing, kRetired, kGone };
constexpr Presence LastOf(Presence /*any*/) { return Presence::kGone; }

// A stretch of time in which a node had, or lacked, one named card or some that have no names.
struct CardSpan {
  std::string node;
  Hardware card;
  std::int64_t count = 1;
  Presence presence = Presence::kPresent;
  Time since = 0;
  std::optional<Time> until;  // Absent while it lasts.
  std::string retired_by;
};

struct InventorySearch {
  std::vector<std::string> nodes;
  std::vector<std::string> uuids;  // As in JobSearch.
  ModelTest model;
  // With neither, those that still last.
  std::optional<Time> since;
  std::optional<Time> until;
  std::vector<std::string> groups;  // That the node was in meanwhile, within those times.
};

// Each list that is not empty admits any of its members.
struct FaultSearch {
  std::vector<std::int64_t> ids;  // With these, the times do not count.
  std::vector<std::string> nodes;
  std::vector<std::string> uuids;  // As in JobSearch.
  std::vector<FaultLevel> levels;
  // Those that happened, held a card, or were still shown by a source at some time between.
  std::optional<Time> since;
  std::optional<Time> until;
  std::vector<std::string> groups;  // That the node was in while the fault lasted or held a card.

  // By all but the times and the groups.
  bool Admits(const Fault& fault) const;
};

// What became of one item of an order to delete.
struct DeletionRecord {
  std::string node;
  std::string order;
  std::string kind;
  std::string by;
  bool dry_run = false;
  DeletedItem item;
};

struct DeletionSearch {
  std::vector<std::string> nodes;
  std::optional<Time> since;
  std::optional<Time> until;
  std::size_t limit = 100;
  std::vector<std::string> groups;  // That the node was in then.
};

// What a ledger knows of groups.
struct GroupRecord {
  std::vector<std::string> names;  // Of those that a node has been in.
  // The end of the last time in which some node's group is not on record.
  std::optional<Time> ungrouped_until;
};

// A pod's share of one card, or of cards that nothing names, for as long as it stood still.
struct Tenure : UsedCard {  // Its mean and peak are of the pod's whole life.
  std::string node;
  Time since = 0;
  std::optional<Time> until;  // Absent while it lasts.
  // All three are empty for a pod that the asker may not see.
  std::string namespace_name;
  std::string pod;
  std::string pod_uid;
  // Whether another pod had the same card at some of that time. Absent if it may have.
  std::optional<bool> is_shared;
};

struct Tenures {
  std::vector<Tenure> items;  // By their start. They are not clipped.
  bool is_cut = false;        // Those of older pods are left out.
  // The stretches in which the cluster was watched, clipped to the window or the job's holdings.
  std::vector<std::pair<Time, Time>> observed;
};

struct JobTenures : Tenures {
  std::vector<JobStatus> found;  // As by Find. Unless it is just one, the rest is empty.
};

struct LevelQuestion {
  Time since = 0;
  Time step = 1;
  std::size_t points = 0;  // The first is of the step that begins at `since`.
  std::vector<std::string> groups;
};

// Means over one step, in cards.
struct Level {
  double total = 0;  // As a report's capacity, so with those that are missing.
  double held = 0;
  bool held_is_bound = false;  // A pod held an unknown number of cards too.
};

// A job, or one of its pods, that a search box has found.
struct Mention {
  bool is_pod = false;
  std::string id;  // That Find takes.
  std::string namespace_name;
  std::string kind;
  std::string name;
  std::string node;  // Of a pod.
  State state = State::kInQueue;
  Time since = 0;
};

// A webhook that is due.
struct Delivery {
  std::string id;  // The same on every try.
  std::string url;
  std::string event;  // job.started, job.ended, fault.opened or violation.opened.
  std::string body;
  bool is_own = false;  // The job named the URL, and not the settings.
  Time created = 0;
  std::int64_t tries = 0;
};

}  // namespace xpuview::ledger
