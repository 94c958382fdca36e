// Which of a cluster's servers may write to a ledger that they share.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "base/time.h"
#include "ledger/store.h"

namespace xpuview::ledger {

// How the other replicas reach one.
struct ReplicaAddress {
  std::string url;
  std::string secret;              // That they show it.
  std::string certificate_digest;  // Empty for plain HTTP.
  bool operator==(const ReplicaAddress&) const = default;
};

// One replica's side of it. The lease is a row in the database, and all its times are the
// database's. Not thread-safe.
class Lease {
 public:
  struct Standing {
    std::int64_t term = 0;  // Rises with each change of the leader.
    bool is_mine = false;
    ReplicaAddress leader;  // Empty while there is none.
    Milliseconds silence = 0;
  };

  // The store is PostgreSQL, has the cluster, and must outlive it. From now on the store writes
  // only while this holds the lease, and the ledger's version is known. No other has the `secret`.
  static Result<std::unique_ptr<Lease>> Open(Store& store, const std::string& cluster, Time length,
                                             std::string secret);
  // Gives the lease up.
  ~Lease();

  // Renews the lease, or takes it if it may: when its holder has been silent for its length, or
  // when this replica has long seen the cluster while the holder has not. One that does not see the
  // cluster waits twice as long, as does a newcomer while an earlier follower lives, since that one
  // has the changes of the gap. `seen_for` is absent while it does not see the cluster.
  //
  // A new term also begins when the database has started anew, as it may have lost the last writes.
  Result<Standing> Tend(const std::string& url, const std::string& certificate_digest,
                        std::optional<Milliseconds> seen_for);

 private:
  Lease(Store& store, Time length, std::string secret);
  struct Row;
  Row Read();
  bool HasOtherHeir(const Row& row) const;
  bool MayTake(const Row& row, std::optional<Milliseconds> seen_for) const;
  void Release(const std::string& secret);
  void Guard(sql::Connection& db) const;
  void Take(const ReplicaAddress& own, std::int64_t term);

  Store& store_;
  const Milliseconds length_;
  // A term alone does not tell leaders apart: a standby that has missed one gives it out again.
  const std::string secret_;
  const std::unique_ptr<sql::Connection> db_;  // Its own, so that a long write delays no renewal.
  std::int64_t cluster_ = 0;
  std::atomic<std::int64_t> term_ = 0;  // The last that was ours.
  bool leads_ = false;
  bool is_first_look_ = true;
  std::optional<Milliseconds> first_sight_;  // Of the cluster.
  bool is_heir_ = false;                     // A leader has been alive since then.
  bool is_in_touch_ = false;                 // With the database.
};

}  // namespace xpuview::ledger
