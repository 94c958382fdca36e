// Keeps a follower's agents as the leader has them.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "model/warning.h"
#include "server/relay.h"
#include "state/fleet.h"

namespace xpuview::server {

// Only for replicas, and so not part of the API.
inline constexpr std::string_view kEchoRoute = "/v1/replica/agents";

// The leader's answer there.
Status ServeEchoes(Call& call, state::Fleet& fleet);

// Works on a thread of its own. Thread-safe.
class Mirror {
 public:
  // All must outlive it.
  Mirror(const Leadership& leadership, Relay& relay, state::Fleet& fleet);
  ~Mirror();

  // Whether it has once had all that a leader has.
  bool HasCaughtUp() const { return has_caught_up_; }
  // Why it is behind, once it has been for some seconds.
  std::optional<Warning> Trouble() const;

 private:
  void Run();
  Status CatchUpWith(const ledger::ReplicaAddress& leader);
  Result<wire::EchoPage> Fetch(const ledger::ReplicaAddress& leader, const std::string& last_node);

  const Leadership& leadership_;
  Relay& relay_;
  state::Fleet& fleet_;
  Stop stop_;
  std::atomic<bool> has_caught_up_ = false;
  // The thread's own. A revision is of one run of a leader, which its secret stands for.
  std::string secret_;
  std::int64_t revision_ = 0;

  mutable std::mutex mutex_;  // Guards the next.
  std::optional<Warning> trouble_;
  std::thread thread_;  // Last, as it uses the rest.
};

}  // namespace xpuview::server
