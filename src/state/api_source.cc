// Keeps a feed going for each request of the plan.
#include <algorithm>
#include <list>

#include "state/assess.h"
#include "state/feed.h"
#include "state/grouper.h"
#include "state/source.h"

namespace xpuview::state {
namespace {

class ApiSource final : public Source {
 public:
  ApiSource(ApiOptions options, Needs needs, Progress& progress)
      : needs_(needs),
        progress_(progress),
        grouper_(needs),
        store_(std::move(needs)),
        credentials_(std::move(options.credentials)),
        context_{*credentials_,
                 options.consistent ? kube::Freshness::kConsistent : kube::Freshness::kCached,
                 needs_.follow, needs_.serving,
                 [&progress](std::size_t bytes) { progress.bytes += bytes; }} {}
  ~ApiSource() override { context_.stop.Request(); }

  // What one list holds may call for another, such as slices for claims, or pods for their owners.
  Result<Reading> Read() override {
    const std::string& home = context_.credentials.connection().default_namespace;
    if (feeds_.empty()) {
      // Once, before the threads start: a failed login would otherwise be tried by each.
      RETURN_IF_ERROR(context_.credentials.Current());
      progress_.started = true;
      StartNew(FirstRequests(needs_, home));
    }
    std::vector<Change> changes;
    while (true) {
      ASSIGN_OR_RETURN(Provenance provenance, AwaitLists());
      Store::Contents contents = store_.Take(/*if_needed=*/last_ && needs_.serving);
      changes.insert(changes.end(), contents.changes.begin(), contents.changes.end());
      const bool is_due = contents.is_whole || Uptime() > next_plan_;
      if (!contents.is_whole) {
        last_ = last_->After(contents.changes, std::move(provenance));
      } else {
        Cluster cluster(std::move(contents.records), std::move(provenance), needs_.catalog);
        last_ = needs_.serving ? cluster.WithAccounts(last_ ? &*last_ : nullptr) : cluster;
      }
      if (!novelty_.AnyAmong(contents.changes, *last_) && !is_due) break;
      next_plan_ = Uptime() + kPlanInterval;
      if (!StartNew(FurtherRequests(*last_, needs_, home))) break;
    }
    Reading reading{*last_, std::move(changes), is_current_, breaks_};
    if (needs_.serving) grouper_.FollowFile();
    grouper_.Apply(reading.cluster);
    if (!needs_.serving) last_.reset();
    return reading;
  }

  void Interrupt() override { context_.stop.Request(); }
  bool IsLive() const override { return needs_.follow; }
  void AwaitChange(Milliseconds timeout) override { store_.AwaitChange(timeout); }

 private:
  // Planning looks at every record, so a server does it seldom unless it meets a new sort.
  static constexpr Milliseconds kPlanInterval = 60'000;

  // Returns whether any was new.
  bool StartNew(std::vector<Request> requests) {
    constexpr std::size_t kMostFeeds = 128;
    const std::size_t before = feeds_.size();
    for (Request& request : requests) {
      const auto repeats = [&](const Feed& feed) { return request.Repeats(feed.request()); };
      if (feeds_.size() == kMostFeeds || std::any_of(feeds_.begin(), feeds_.end(), repeats)) {
        continue;
      }
      kube::Sink& sink = store_.AddSink(
          request.purpose == Purpose::kNeighbours ? SetKind::kBackground : SetKind::kLive);
      feeds_.emplace_back(context_, std::move(request), sink);
    }
    return feeds_.size() > before;
  }

  // Waits for every first list, unless something fails that spoils the answer.
  Result<Provenance> AwaitLists() {
    std::unique_lock lock(context_.mutex);
    while (true) {
      bool waiting = false;
      for (const Feed& feed : feeds_) {
        if (const auto error = FatalError(feed, needs_)) return Failure(*error);
        waiting |= !feed.state().settled;
      }
      if (!waiting) break;
      context_.settled.wait(lock);
    }
    // Before the changes are taken, so that a watch is never back without what it has missed.
    is_current_ = true;
    breaks_ = 0;
    for (const Feed& feed : feeds_) {
      if (feed.kind() != Kind::kNode && feed.kind() != Kind::kPod) continue;
      is_current_ &= !feed.state().trouble;
      breaks_ += feed.state().breaks;
    }
    return Assess(feeds_, needs_);
  }

  const Needs needs_;
  Progress& progress_;
  Grouper grouper_;
  Store store_;
  std::optional<Cluster> last_;
  Novelty novelty_;
  Milliseconds next_plan_ = 0;
  bool is_current_ = true;
  std::int64_t breaks_ = 0;
  const std::shared_ptr<kube::Credentials> credentials_;
  FeedContext context_;
  std::list<Feed> feeds_;  // Last, so that the threads end before what they use.
};

}  // namespace

std::unique_ptr<Source> OpenApi(ApiOptions options, Needs needs, Progress& progress) {
  return std::make_unique<ApiSource>(std::move(options), std::move(needs), progress);
}

}  // namespace xpuview::state
