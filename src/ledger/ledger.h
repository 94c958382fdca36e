// The history of jobs and cards, and the webhooks that are still to be sent, in SQL.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "ledger/answers.h"
#include "ledger/options.h"

namespace xpuview::ledger {

// Signs of faults, each with one witness.
struct FaultNews {
  std::vector<Fault> signs;
  Telling telling = Telling::kEvent;
  // For a subscriber to those namespaces.
  std::function<std::string(const Fault&, const std::vector<std::string>&)> webhook_body;
};

struct ViolationNews {
  std::vector<ViolationFact> opened;
  std::vector<std::string> ended;  // By subject.
  // Of that one of `opened`, for a subscriber to those namespaces. Empty if it is not for them.
  std::function<std::string(std::size_t, const std::vector<std::string>&)> webhook_body;
};

// What was still open when the ledger was last written.
struct OpenItems {
  std::vector<std::string> pod_uids;
  std::vector<std::string> nodes;
  std::vector<JobFact> jobs;  // Whose controllers last said that more pods may come.
  std::optional<Time> observed_until;
  std::vector<std::string> members;  // The nodes that are in a group, known or not.
};

struct OutboxState {
  std::int64_t waiting = 0;
  std::optional<Time> oldest;
};

class Store;

// Thread-safe, and reads never wait for a write. A write that has returned survives a crash. One
// that fails has changed nothing and may be made again; if the disk is full its error is kNoSpace.
class Ledger {
 public:
  // Creates the file and its folder, and migrates an older schema. Refuses a newer one, another
  // program's database, and a second writer to a file.
  static Result<std::unique_ptr<Ledger>> Open(LedgerOptions options);
  ~Ledger();
  Store& store();

  // Whether nothing was ever written to the file, of any cluster.
  Result<bool> IsEmpty();
  Result<OpenItems> StillOpen();
  // Of the nodes with cards that were there at the last write, sorted.
  Result<std::vector<std::string>> PresentNodeUids();
  // The end of the last stretch in which the cluster was watched.
  Result<std::optional<Time>> LastObserved();
  // As it was opened for, or as `is_guess` and `or_first` chose.
  const std::string& cluster() const;
  // By name. None is marked as away: that is for the asker to judge.
  Result<Clusters> ListClusters();
  // The number of migrations that it has had.
  Result<std::int64_t> SchemaVersion();
  // Telling it the same twice changes nothing.
  Status Record(const Batch& batch);
  // Returns, for each, whether all of it is on record. If not, it may be later.
  Result<std::vector<bool>> RecordAssignments(const std::vector<AssignmentFact>& facts);
  // kNotFound unless that pod is on record.
  Status RecordRequests(const std::string& worker_uid, const std::vector<RequestFact>& requests);
  // Stops expecting a node's missing cards: the one whose UUID starts so, or all for no `uuid`.
  // Returns them. kNotFound if there are none.
  Result<std::vector<CardSpan>> Retire(const std::string& node, const std::string& uuid,
                                       const std::string& by);
  // Telling it the same twice changes nothing.
  Status RecordFaults(const FaultNews& news);
  // Gives the open faults the options' holds. Opening does so, but for a replica.
  Status ApplyHoldTimes();
  // Ends the holds of those that are open, and returns them.
  Result<std::vector<Fault>> ClearFaults(const FaultSearch& search, const std::string& by);
  // A row for each item, by its order and name. Only the outcome `unknown` is ever replaced.
  Status RecordDeletions(const std::string& node, const DeletionResult& result);
  // One that is open already is not announced again.
  Status RecordViolations(const ViolationNews& news);
  // Their subjects.
  Result<std::vector<std::string>> OpenViolations();
  // Drops a little of what is past its retention, and returns whether there is more.
  Result<bool> Prune();

  // By a pod's or job's UID, namespace/name, job-id label, or a request's ID. All but a UID may
  // have `namespace/` before it, as `namespace_name` if that is not empty. None is unknown, and
  // several are ambiguous: then there are the newest few.
  Result<std::vector<JobStatus>> Find(std::string_view id, std::string_view namespace_name,
                                      const Sight& sight, Omissions omissions = {},
                                      const Clusters& clusters = {});
  // A few jobs and pods, by the start of a name, UID or job-id label, which may have `namespace/`
  // before it. Those that are recent or have not ended are found by any part of their name too.
  // Exact matches come first, and then the newest. It reads a bounded number of rows.
  Result<std::vector<Mention>> LookUp(std::string_view text, const Sight& sight, std::size_t most);
  // The holdings on a node that meet a window: of its newest `most_pods` pods.
  Result<Tenures> TenuresOnNode(const std::string& node, Time since, Time until, const Sight& sight,
                                std::size_t most_pods = 2000);
  // Those of the attempts that a status lists. Of a request, its workers' while they served it.
  Result<JobTenures> TenuresOfJob(std::string_view id, std::string_view namespace_name,
                                  const Sight& sight);
  // One for each step. Absent if most of it was unobserved, or if groups were asked for and a
  // node's is unknown. The last step ends now at the latest.
  Result<std::vector<std::optional<Level>>> Levels(const LevelQuestion& question);
  Result<GroupRecord> Groups(const Clusters& clusters = {});
  // kUsage for an `after` that is no page's `next`.
  Result<JobPage> Search(const JobSearch& search);
  Result<Report> MakeReport(const ReportQuestion& question);
  // By node, card and time.
  Result<std::vector<CardSpan>> Inventory(const InventorySearch& search);
  Result<std::vector<CardSpan>> MissingCards();
  // Oldest first, and without their jobs.
  Result<std::vector<Fault>> Faults(const FaultSearch& search);
  // Those that held its card meanwhile.
  Result<std::vector<FaultJob>> JobsOf(std::int64_t fault);
  // The newest first.
  Result<std::vector<DeletionRecord>> Deletions(const DeletionSearch& search);

  // The oldest that are due, at most `most_each` for a URL. A job's end is held back while its
  // start still waits for that URL.
  Result<std::vector<Delivery>> DueDeliveries(std::size_t most_each);
  struct Outcome {
    std::string id;
    std::optional<Time> retry_at;  // Absent to forget it: it was delivered, or given up.
  };
  Status Settle(const std::vector<Outcome>& outcomes);
  Result<OutboxState> Outbox();

 private:
  struct Parts;
  explicit Ledger(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::ledger
