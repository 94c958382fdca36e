// What the ledger is told of jobs themselves, apart from their pods: their waits and their ends.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "view/bulletin.h"

namespace xpuview::view {

// It remembers the jobs that may make more pods.
class JobTeller {
 public:
  using WebhookTest = std::function<bool(const ledger::JobFact&)>;

  JobTeller(const ledger::OpenItems& open, WebhookTest admits_webhook);

  // For the job of a pod that is about to be told. Clears a webhook that is not admitted.
  void Admit(ledger::JobFact& job);
  void TellChange(const Workload& workload, const state::Change& change, Bulletin& bulletin);
  void TellQueued(Bulletin& bulletin);
  // Looks at each open job afresh, for when changes may have been missed.
  void TellAllOpen(Bulletin& bulletin);

  // Those that came and went in a queue since the last round. Ask before any change is told.
  std::vector<ledger::JobFact> UnseenQueued(const Bulletin& bulletin) const;
  void TellWholeWait(ledger::JobFact ended, Bulletin& bulletin) const;

 private:
  struct OpenJob {
    std::string namespace_name;
    Owner owner;
    bool is_queued = false;
  };

  void AdmitWebhook(ledger::JobFact& job) const;
  void Track(const ledger::JobFact& job);
  void Tell(ledger::JobFact job, Bulletin& bulletin);
  void TellLost(const std::string& uid, std::optional<Time> seen_going, Bulletin& bulletin);

  const WebhookTest admits_webhook_;
  std::map<std::string, OpenJob> open_;  // By UID.
};

}  // namespace xpuview::view
