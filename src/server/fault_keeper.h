// Keeps the ledger's faults up to date, and has the views hold the cards of those that are open.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ledger/ledger.h"
#include "model/fault_sign.h"
#include "server/leadership.h"
#include "state/live_usage.h"

namespace xpuview::server {

// Agents' events are brought to it. For all else, and for deadlines, it looks at the cluster on a
// thread of its own. A follower only reads what the leader has recorded. Thread-safe.
class FaultKeeper {
 public:
  // All must outlive it, and `usage` may be null. `on_write` is called after each write.
  static Result<std::unique_ptr<FaultKeeper>> Start(
      state::Live& live, const state::LiveUsage* usage, ledger::Ledger& ledger,
      const Leadership& leadership, const HoldTimes& holds, std::function<void()> on_write);
  ~FaultKeeper();

  // Returns once they are on record and their cards are held. Telling it the same again changes
  // nothing. Cards are named by what the node's agent has last reported.
  Status Record(const std::string& node, const std::vector<FaultSign>& signs);
  // Ends the holds of the open faults that a search of one node finds, and returns them.
  Result<std::vector<Fault>> Clear(const ledger::FaultSearch& search, const std::string& by);

  enum class Source : std::uint8_t { kObjects, kReadings };
  // Returns once the cluster has been looked at since that source first had anything, which the
  // caller must know of readings. Until then, a faulty card may count as free.
  void CatchUpWith(Source source);

 private:
  class Parts;
  explicit FaultKeeper(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::server
