// Whether a follower watches the same cluster as its leader. Servers of two clusters that were
// given one name would show each other's jobs to tenants, and end them at a takeover.
#pragma once

#include <optional>

#include "ledger/ledger.h"
#include "state/live.h"

namespace xpuview::server {

// It goes by the UIDs of nodes, since replicas may reach one cluster by different addresses and
// authorities. Not thread-safe.
class Kinship {
 public:
  enum class Verdict : std::uint8_t { kPending, kOtherCluster, kNoObjection };

  // `observed` is how far the leader has recorded. Only kPending can change.
  Verdict Judge(const state::Live::Subscription::News& news, Time observed, ledger::Ledger& ledger);

 private:
  struct Doubt {
    Time observed = 0;
    Milliseconds began = 0;
  };

  Verdict verdict_ = Verdict::kPending;
  std::optional<Doubt> doubt_;
};

}  // namespace xpuview::server
