// Keeps the ledger up to date with the cluster.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "command/context.h"
#include "server/kinship.h"
#include "server/leadership.h"
#include "server/mirror.h"
#include "state/live.h"
#include "view/backlog.h"
#include "view/chronicler.h"

namespace xpuview::server {

// Works on a thread of its own, so that a slow disk delays no view. While another replica
// leads, it only keeps track of how far that one has got. Thread-safe.
class Recorder {
 public:
  // All must outlive it. `on_write` is called after each write, never by two threads at once.
  // `mirror` is null without replicas, and only then is `open` used.
  Recorder(state::Live& live, ledger::Ledger& ledger, const ledger::OpenItems& open,
           const Leadership& leadership, const Mirror* mirror, const settings::Settings& settings,
           std::function<void()> on_write);
  // Records what has been seen so far.
  ~Recorder();

  // A poll's cluster, with its usage.
  void NoteUsage(const state::Cluster& polled);
  // Has the views list the cards that the ledger now misses.
  void ShowMissing();

  // Whether the first lists are on record, or it is clear that they cannot be just now. Of a
  // follower, whether it has them and what the leader knows.
  bool HasCaughtUp() const { return has_caught_up_; }
  // The time up to which all that was seen is on record.
  std::optional<Time> ToldUntil() const;
  // Why the ledger is behind; absent if it is not.
  std::optional<Warning> Trouble() const;
  command::History HistoryNow() const;
  // Why the server must not go on.
  std::optional<Error> failure() const;

 private:
  void Run();
  // Takes the next news, and returns whether it is on record.
  bool Step(Milliseconds wait);
  void Begin(const ledger::OpenItems& open);
  void TakeOver(view::Chronicler::News& news);
  void Follow(const view::Chronicler::News& news);
  void NoteProgress(const Provenance& provenance, std::optional<Time> told_until);
  Status Tell(view::Chronicler::News news);
  Status Write(const ledger::Batch& batch);
  void PruneIfDue();

  state::Live& live_;
  ledger::Ledger& ledger_;
  const Leadership& leadership_;
  const Mirror* const mirror_;
  const settings::Settings& settings_;
  const std::function<void()> on_write_;
  Stop stop_;
  std::atomic<bool> has_caught_up_ = false;
  std::atomic<bool> follows_other_cluster_ = false;
  std::mutex missing_mutex_;  // So that an older list never replaces a newer.

  // The thread's own.
  const std::unique_ptr<state::Live::Subscription> subscription_;
  std::int64_t term_;
  std::unique_ptr<view::Chronicler> chronicler_;  // Of that term. Null until it records.
  std::optional<Time> demo_resumed_;
  view::Backlog backlog_;
  Kinship kinship_;
  Milliseconds next_look_ = 0;
  Time measured_at_ = 0;
  Milliseconds next_prune_ = 0;

  mutable std::mutex mutex_;  // Guards the rest.
  state::Cluster usage_{{}, {}};
  bool has_new_usage_ = false;
  std::optional<Warning> trouble_;
  command::History of_cluster_;           // Only its gaps.
  std::optional<state::Cluster> groups_;  // It has no records.
  std::optional<Time> told_until_;
  std::thread thread_;  // Last, as it uses the rest.
};

}  // namespace xpuview::server
