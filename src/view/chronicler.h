// Turns the changes of a cluster into what its ledger is told.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "ledger/ledger.h"
#include "state/live.h"
#include "view/group_facts.h"
#include "view/lone_claims.h"

namespace xpuview::view {

// It remembers what it has told, and looks only at what has changed since. Not thread-safe.
class Chronicler {
 public:
  using News = state::Live::Subscription::News;
  using Record = FunctionRef<Status(ledger::Batch)>;

  // `admits_webhook` is asked about each URL that a job names. Empty admits none.
  explicit Chronicler(const ledger::OpenItems& open,
                      std::function<bool(const ledger::JobFact&)> admits_webhook = {});

  // Before the first Tell, if its news has all ends and deletions since that time.
  void AssumeWatched(Time since, const News& first);
  // The news's cluster must keep accounts. If `measured` is not 0, its usage is new and stands for
  // so many seconds. After a failure of `record`, it must not be used again.
  Status Tell(const News& news, Time measured, Record record);
  // Tells how far the watch has got, which Tell does only now and then.
  Status Flush(Record record);

  // The time up to which all that was seen has been told.
  std::optional<Time> told_until() const { return told_until_; }

 private:
  class Round;

  struct OpenJob {
    std::string namespace_name;
    Owner owner;
    bool is_queued = false;
  };

  const std::function<bool(const ledger::JobFact&)> admits_webhook_;
  GroupTeller groups_;
  std::optional<state::Cluster> last_;
  std::unordered_map<std::string, std::size_t>
      pods_;                                  // The unfinished, each with a digest of its fact.
  std::map<std::string, std::size_t> nodes_;  // Those that have had cards, likewise.
  std::map<std::string, OpenJob> jobs_;       // That may make more pods, by UID.
  std::map<std::pair<std::string, std::string>, Time>
      unconfirmed_;  // Pods whose owners may yet arrive.
  LoneClaims claims_;

  std::optional<std::pair<Time, Time>> watched_;  // Absent while the watch is down.
  std::int64_t breaks_ = 0;
  std::optional<Time> sighted_;  // The end of the last span before the present one.
  bool follows_on_ = false;      // The present one began before that, on another replica.
  std::optional<Time> told_until_;
  std::optional<Time> agents_due_;  // While a node that no agent speaks for may yet have one.
};

}  // namespace xpuview::view
