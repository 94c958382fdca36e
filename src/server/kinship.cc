#include "server/kinship.h"

#include <algorithm>

#include "view/facts.h"

namespace xpuview::server {
namespace {

// Either watch may be a little behind the other.
constexpr Time kLongestLag = 4;
// A leader that records nothing may only not know that those nodes have gone.
constexpr Milliseconds kLongestDoubt = 15'000;

// `uids` is sorted.
bool HasOnlyOtherNodes(const state::Cluster& cluster, const std::vector<std::string>& uids) {
  bool has_others = false;
  for (const state::SharedNode& known : cluster.nodes()) {
    if (known->node == nullptr) continue;
    if (std::ranges::binary_search(uids, view::UidOf(known->node->meta))) return false;
    has_others = true;
  }
  return has_others && !uids.empty();
}

}  // namespace

Kinship::Verdict Kinship::Judge(const state::Live::Subscription::News& news, Time observed,
                                ledger::Ledger& ledger) {
  if (verdict_ != Verdict::kPending) return verdict_;
  const Result<std::vector<std::string>> uids = ledger.PresentNodeUids();
  if (!uids) return verdict_;
  if (!HasOnlyOtherNodes(news.cluster, *uids)) return verdict_ = Verdict::kNoObjection;
  if (!doubt_) doubt_ = {observed, Uptime()};
  // By our clock too, as a leader that has just started moves its record on by a leap.
  if (news.is_current && observed > doubt_->observed + kLongestLag &&
      Uptime() > doubt_->began + kLongestLag * 1000) {
    return verdict_ = Verdict::kOtherCluster;
  }
  if (Uptime() > doubt_->began + kLongestDoubt) verdict_ = Verdict::kNoObjection;
  return verdict_;
}

}  // namespace xpuview::server
