#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "kube/api/list_watch.h"
#include "state/plan.h"

namespace xpuview::state {

// What the feeds of one source share.
struct FeedContext {
  kube::Credentials& credentials;
  kube::Freshness freshness = kube::Freshness::kCached;
  bool follow = false;
  bool persist = false;  // What is forbidden or not served is tried again.
  kube::ByteCounter count;
  Stop stop;
  std::mutex mutex;  // Guards the state of every feed.
  std::condition_variable settled;
};

// Lists one set of objects on a thread of its own, and then follows it if asked to.
class Feed {
 public:
  struct State {
    bool settled = false;  // The first list has succeeded or failed.
    std::optional<kube::Query> listed;
    std::optional<Error> refusal;  // Why the widest query was forbidden, if it was.
    std::optional<Error> failure;  // Why there is no list, or no more watch.
    std::optional<Error> trouble;  // Why the watch is down for now.
    Time current_at = 0;           // When the list or the latest watch began.
    std::int64_t breaks = 0;
  };

  Feed(FeedContext& context, Request request, kube::Sink& sink);
  // Blocks until the thread ends, so request the context's stop first.
  ~Feed() { thread_.join(); }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  const Request& request() const { return request_; }
  Kind kind() const { return request_.query().kind; }
  // Hold the context's mutex.
  const State& state() const { return state_; }

 private:
  void Run();
  void Attempt();
  void Update(FunctionRef<void(State&)> change);

  FeedContext& context_;
  const Request request_;
  kube::Sink& sink_;
  State state_;
  std::thread thread_;  // Last, as it uses the rest.
};

}  // namespace xpuview::state
