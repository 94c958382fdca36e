// Turns the changes of a cluster into what its ledger is told.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "ledger/ledger.h"
#include "state/live.h"
#include "view/group_facts.h"
#include "view/job_teller.h"
#include "view/lone_claims.h"
#include "view/node_teller.h"

namespace xpuview::view {

// It remembers what it has told, and looks only at what has changed since. Not thread-safe.
class Chronicler {
 public:
  using News = Vigil::News;
  using Record = Bulletin::Record;

  // `admits_webhook` is asked about each URL that a job names. Empty admits none.
  explicit Chronicler(const ledger::OpenItems& open, JobTeller::WebhookTest admits_webhook = {});

  // Before the first Tell, if its news has all ends and deletions since that time.
  void AssumeWatched(Time since, const News& first);
  // The news's cluster must keep accounts. If `measured` is not 0, its usage is new and stands for
  // so many seconds. After a failure of `record`, it must not be used again.
  Status Tell(const News& news, Time measured, Record record);
  // Tells how far the watch has got, which Tell does only now and then.
  Status Flush(Record record);

  // The time up to which all that was seen has been told.
  std::optional<Time> told_until() const { return vigil_.told_until(); }

 private:
  class Round;

  Vigil vigil_;
  GroupTeller groups_;
  NodeTeller nodes_;
  JobTeller jobs_;
  LoneClaims claims_;
  std::optional<state::Cluster> last_;
  // The unfinished, each with a digest of its fact.
  std::unordered_map<std::string, std::size_t> pods_;
  // Pods whose owners may yet arrive.
  std::map<std::pair<std::string, std::string>, Time> unconfirmed_;
};

}  // namespace xpuview::view
