#include "server/lookout.h"

#include <algorithm>

#include "base/log.h"
#include "server/services.h"
#include "state/host_usage.h"

namespace xpuview::server {

Lookout::Lookout(Services& services) : services_(services), thread_([this] { Run(); }) {}

Lookout::~Lookout() {
  stop_.Request();
  thread_.join();
}

void Lookout::Run() {
  constexpr Milliseconds kTick = 250;
  while (stop_.Sleep(kTick)) {
    try {
      if (services_.recorder->HasCaughtUp() && IsDue()) static_cast<void>(Look());
    } catch (const std::exception& error) {
      Log(Level::kError, "could not sample the cards", {{"detail", error.what()}});
    }
  }
}

// A tenth of a core for those who watch, and a fiftieth for the samples.
bool Lookout::IsDue() const {
  constexpr Milliseconds kLongest = 55'000;
  const Milliseconds usual = services_.settings.server.usage_interval * 1000;
  const std::lock_guard lock(mutex_);
  const Milliseconds rest = is_wanted_ ? 10 * cost_ : std::max(usual, 50 * cost_);
  return !digest_ || Uptime() - begun_at_ >= std::min(rest, kLongest);
}

Result<std::shared_ptr<const console::Digest>> Lookout::Current(const state::NodeGroups& groups) {
  constexpr Milliseconds kQuick = 50;
  {
    const std::lock_guard lock(mutex_);
    if (digest_ && cost_ > kQuick && digest_->StandsFor(groups)) {
      is_wanted_ = true;
      return digest_;
    }
  }
  return Look(&groups);
}

Result<std::shared_ptr<const console::Digest>> Lookout::Look(const state::NodeGroups* groups) {
  const Milliseconds asked_at = Uptime();
  const std::lock_guard turn(turn_);
  {
    const std::lock_guard lock(mutex_);
    // One was under way, or has only just been made.
    if (digest_ && begun_at_ + 2 * cost_ >= asked_at &&
        (groups == nullptr || digest_->StandsFor(*groups))) {
      return digest_;
    }
  }
  services_.faults->CatchUpWith(FaultKeeper::Source::kObjects);
  const Milliseconds start = Uptime();
  const state::Needs needs{.jobs = true, .usage = true};
  ASSIGN_OR_RETURN(state::Cluster cluster, services_.live->Current(needs));
  // Those of the sources are told as they are when it is asked for.
  cluster.mutable_provenance().warnings.clear();
  if (services_.usage) services_.usage->AddLatestTo(cluster);
  state::AddHostUsage(cluster, needs, /*takes_stale=*/false);
  auto digest = std::make_shared<const console::Digest>(DigestOf(cluster, samples_, Now()));
  const std::lock_guard lock(mutex_);
  begun_at_ = start;
  cost_ = Uptime() - start;
  is_wanted_ = false;
  return digest_ = std::move(digest);
}

}  // namespace xpuview::server
