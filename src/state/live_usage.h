// The usage of a live cluster: the present is polled, and a history is read when it is asked for.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "state/history_cache.h"
#include "state/live.h"
#include "state/usage_source.h"

namespace xpuview::state {

// Thread-safe.
class LiveUsage {
 public:
  struct Options {
    UsageOptions sources;
    std::shared_ptr<kube::Credentials> api;  // Null unless the cluster is live.
    Time interval = 0;
    // Given each poll's cluster, with its usage, on the polling thread.
    std::function<void(const Cluster&)> on_poll;
  };
  // `live` must outlive it.
  LiveUsage(const Live& live, Options options);
  ~LiveUsage();

  // Gives the cluster the usage that those needs call for. It waits for the first poll, and for
  // histories. A cluster that gets an overdue one is dated back to it.
  void AddTo(Cluster& cluster, const Needs& needs);
  // Without waiting for anything.
  void AddLatestTo(Cluster& cluster) const;
  // The Prometheus that had readings at the last poll, if one had.
  std::optional<metrics::Archive> Archive() const;
  // Ends all waiting, for good.
  void Interrupt();

 private:
  void Poll();
  // Returns whether there is a source.
  bool PollOnce();
  std::unique_ptr<Source> OpenFor(Time history);
  std::map<Time, HistoryCache::Wish> WishesOf(const Needs& needs) const;

  const Live& live_;
  const Options options_;
  const std::unique_ptr<Source> present_;
  Stop stop_;

  mutable std::mutex mutex_;  // Guards the next three.
  std::condition_variable polled_;
  std::optional<std::shared_ptr<const Usage>> latest_;
  std::optional<metrics::Archive> archive_;

  // Last, as their threads use the rest.
  HistoryCache histories_;
  std::thread thread_;
};

}  // namespace xpuview::state
