// The one cluster that a server keeps up to date for all who ask.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/stop.h"
#include "state/source.h"

namespace xpuview::state {

// What to open the source of a Live with.
Needs ServingNeeds(Catalog catalog);

// Thread-safe.
class Live {
 public:
  // The changes since some time, for one thread. It must not outlive its Live.
  class Subscription {
   public:
    ~Subscription();

    struct News : Reading {
      Time at = 0;
      bool overflowed = false;  // Changes were dropped, because they were not taken.
    };
    // Returns the present state once there is a newer one, or the time has passed. Absent before
    // the first lists are in.
    std::optional<News> Await(Milliseconds timeout);

   private:
    friend Live;
    Subscription(Live& live, std::size_t most_changes) : live_(live), most_changes_(most_changes) {}

    Live& live_;
    const std::size_t most_changes_;
    // The Live's mutex guards these.
    std::vector<Change> changes_;
    bool overflowed_ = false;
    std::uint64_t generation_ = 0;
  };

  // `is_demo` keeps the time of a cluster that does not change at the present.
  // `hosts` is asked for the agents' word whenever a cluster is handed out.
  Live(std::unique_ptr<Source> source, bool is_demo,
       std::function<std::shared_ptr<const Hosts>()> hosts);
  ~Live();

  bool is_watched() const { return source_->IsLive(); }
  bool is_demo() const { return is_demo_; }

  // As a command with those needs would have read it, but for usage. Before the first lists are in,
  // it fails with kNotReady and the reason.
  Result<Cluster> Current(const Needs& needs) const;
  // The same from its records alone, which is quicker.
  Result<Cluster> Objects() const;
  // Whether the first lists are in, and nodes and pods are being watched if they can be.
  bool IsCurrent() const;
  // Why it will never have an answer, if that is so.
  std::optional<Error> failure() const;
  std::unique_ptr<Subscription> Subscribe(std::size_t most_changes);
  void SetMissing(MissingByNode missing);
  void SetFaults(std::shared_ptr<const OpenFaults> faults);

 private:
  void Follow();
  void Publish(Reading reading);

  const std::unique_ptr<Source> source_;
  const bool is_demo_;
  const std::function<std::shared_ptr<const Hosts>()> hosts_;
  Stop stop_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable published_;
  std::optional<Reading> latest_;
  Time latest_at_ = 0;
  std::uint64_t generation_ = 0;
  std::optional<Error> setback_;
  bool has_given_up_ = false;
  std::shared_ptr<const MissingByNode> missing_;
  std::shared_ptr<const OpenFaults> faults_;
  std::vector<Subscription*> subscriptions_;
  std::thread thread_;  // Last, as it uses the rest.
};

// Drops the usage, and the warnings of lists, that those needs would not have asked for.
void NarrowTo(const Needs& needs, Cluster& cluster);

}  // namespace xpuview::state
