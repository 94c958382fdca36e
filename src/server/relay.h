// How a follower has the leader answer for it: agents' reports, and all that writes.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "http/forwarder.h"
#include "server/call.h"
#include "server/leadership.h"

namespace xpuview::server {

// The leader sees a relayed request as the follower did, and applies its own rules of access.
// Thread-safe.
class Relay {
 public:
  // It must outlive the relay. `is_open` if every caller is an operator.
  static Result<std::unique_ptr<Relay>> Start(const Leadership& leadership, bool is_open);

  // A follower's side. It answers the call later, or fails because there is no leader.
  Status Pass(const std::shared_ptr<Call>& call);
  // For the follower itself, as Forwarder's Send. It is given up once another replica leads.
  void Ask(const ledger::ReplicaAddress& leader, http::Request request,
           std::function<bool()> is_wanted, std::function<void(Result<http::Response>)> done);

  // The leader's side. Whether a request claims to be a replica's.
  static bool IsOfReplica(const http::Request& request);
  // For such a one, the exchange with the request as its first sender made it. It fails unless
  // this server leads, and the follower has shown its secret.
  Result<std::shared_ptr<http::Exchange>> Receive(std::shared_ptr<http::Exchange> exchange);
  // Whether a follower has lately called from there. It has a connection for each of its agents.
  bool IsFollower(const std::string& address) const;

 private:
  Relay(const Leadership& leadership, bool is_open) : leadership_(leadership), is_open_(is_open) {}
  http::Forwarder::Errand ErrandTo(const ledger::ReplicaAddress& leader, http::Request request,
                                   std::function<bool()> is_wanted,
                                   std::function<void(Result<http::Response>)> done) const;

  const Leadership& leadership_;
  const bool is_open_;
  mutable std::mutex mutex_;  // Guards the next.
  std::map<std::string, Milliseconds> followers_;
  // Last, as they call back. A busy loop reads 16 kB of a reply in a turn, and the follower's own
  // are long.
  std::unique_ptr<http::Forwarder> for_others_;
  std::unique_ptr<http::Forwarder> for_itself_;
};

}  // namespace xpuview::server
