// Keeps the ledger's faults up to date, and has the views hold the cards of those that are open.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ledger/ledger.h"
#include "model/fault_sign.h"
#include "state/live_usage.h"

namespace xpuview::server {

// Agents' events are brought to it. For all else, and for deadlines, it looks at the cluster on a
// thread of its own. Thread-safe.
class FaultKeeper {
 public:
  // All must outlive it, and `usage` may be null. `on_write` is called after each write.
  static Result<std::unique_ptr<FaultKeeper>> Start(state::Live& live,
                                                    const state::LiveUsage* usage,
                                                    ledger::Ledger& ledger, const HoldTimes& holds,
                                                    std::function<void()> on_write);
  ~FaultKeeper();

  // Returns once they are on record and their cards are held. Telling it the same again changes
  // nothing. Cards are named by what the node's agent has last reported.
  Status Record(const std::string& node, const std::vector<FaultSign>& signs);
  // Ends the holds of the open faults that a search of one node finds, and returns them.
  Result<std::vector<Fault>> Clear(const ledger::FaultSearch& search, const std::string& by);
  // The first time, records what the cluster shows without waiting for the next look.
  void CatchUp();
  // Until then, cards that the objects show to be faulty may count as free.
  void AwaitFirstLook();

 private:
  class Parts;
  explicit FaultKeeper(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::server
