#include "view/backlog.h"

#include <algorithm>

#include "scheme/scheme.h"
#include "view/departed.h"

namespace xpuview::view {
namespace {

bool IsAnEnd(const state::Change& change) {
  if (!change.record) return false;
  if (const auto* pod = std::get_if<Pod>(change.record.get())) {
    return (change.deleted || pod->Finished()) && scheme::MayBeAcceleratorPod(*pod);
  }
  const Kind kind = KindOf(*change.record);
  return ReleasedClaim(change) != nullptr ||
         (change.deleted &&
          (kind == Kind::kWorkload || kind == Kind::kNode || kind == Kind::kResourceSlice));
}

}  // namespace

void Backlog::Note(const News& news) {
  if (std::exchange(breaks_, news.breaks) != news.breaks || !news.is_current || news.overflowed) {
    whole_since_.reset();
  }
  if (news.overflowed) lost_until_ = news.at;
  if (news.is_current && !whole_since_) whole_since_ = news.at;
  std::copy_if(news.changes.begin(), news.changes.end(), std::back_inserter(changes_), IsAnEnd);
  for (; changes_.size() > most_changes_; changes_.pop_front()) {
    lost_until_ = std::max(lost_until_, {changes_.front().at});
    if (whole_since_) whole_since_ = std::max(*whole_since_, changes_.front().at + 1);
  }
}

void Backlog::Confirm(Time observed_until) {
  const Time safe = observed_until - kLeadersLag;
  while (!changes_.empty() && changes_.front().at < safe) changes_.pop_front();
  if (whole_since_) whole_since_ = std::max(*whole_since_, safe);
}

bool Backlog::HasAnySince(std::optional<Time> time) const {
  return !changes_.empty() && changes_.back().at >= time;
}

void Backlog::ReplayIn(News& news, std::optional<Time> observed_until) const {
  news.changes.assign(changes_.begin(), changes_.end());
  // The ledger may have the node that has its name now.
  std::erase_if(news.changes, [&](const state::Change& change) {
    const auto* node = std::get_if<Node>(change.record.get());
    const state::NodeIndex* now =
        node != nullptr ? news.cluster.FindNode(node->meta.name) : nullptr;
    return now != nullptr && now->node != nullptr && change.at <= observed_until;
  });
}

}  // namespace xpuview::view
