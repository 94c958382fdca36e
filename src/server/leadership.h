// Whether this server is the one of its cluster's replicas that records.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/stop.h"
#include "http/server.h"
#include "ledger/lease.h"
#include "settings/server_settings.h"

namespace xpuview::server {

// Works on a thread of its own. Thread-safe.
class Leadership {
 public:
  // Both must outlive it. A server whose ledger is a file always leads. One whose objects are saved
  // or made up `sees_cluster` from the start.
  static Result<std::unique_ptr<Leadership>> Start(ledger::Store& store, const http::Server& http,
                                                   const settings::ServerSettings& settings,
                                                   bool sees_cluster);
  // Hands the lead over.
  ~Leadership();

  bool HasReplicas() const { return lease_ != nullptr; }
  // 0 while it follows, and another number each time that it leads. The database has the last word
  // on each write, so this may be out of date.
  std::int64_t term() const { return term_; }
  bool Leads() const { return term_ != 0; }
  // Absent while this one leads, or none does.
  std::optional<ledger::ReplicaAddress> OtherLeader() const;
  // Why no replica may be recording.
  std::optional<std::string> Trouble() const;
  bool IsOwnSecret(std::string_view secret) const;

  // Whether its watches are up.
  void NoteSight(bool sees_cluster);

 private:
  Leadership(const http::Server& http, Time lease_for)
      : http_(http), lease_for_(lease_for * 1000) {}
  Status Tend();

  const http::Server& http_;
  const Milliseconds lease_for_;
  std::unique_ptr<ledger::Lease> lease_;
  ledger::ReplicaAddress own_;
  Stop stop_;
  std::atomic<std::int64_t> term_ = 1;

  mutable std::mutex mutex_;  // Guards the rest.
  ledger::Lease::Standing standing_;
  std::optional<Error> failure_;
  std::optional<Milliseconds> seen_since_;
  std::thread thread_;
};

}  // namespace xpuview::server
