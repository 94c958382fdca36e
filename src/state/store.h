#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "kube/sink.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

enum class SetKind {
  kLive,
  kSaved,       // A sync may give several copies of an object, in any order.
  kBackground,  // Its pods only bear on the others' figures, so their changes are not told.
};

// The current records of all lists, watches and files, less those that are not needed.
// Thread-safe.
class Store {
 public:
  explicit Store(Needs needs);
  ~Store();

  // A sink with a set of its own, which lasts as long as the store. Sets may overlap.
  kube::Sink& AddSink(SetKind kind = SetKind::kLive);

  struct Contents {
    std::vector<SharedRecord> records;
    // Since the last Take, in order: those of followed pods that are the subject, or for a server
    // all.
    std::vector<Change> changes;
    bool is_whole = true;  // Else `records` is empty, as the changes tell all.
  };
  // With `if_needed`, the records are left out unless a set has had its first list meanwhile.
  Contents Take(bool if_needed = false);

  // Returns once Take would give a change, or the time has passed.
  void AwaitChange(Milliseconds timeout);

 private:
  class Partition;

  const Needs needs_;
  std::mutex mutex_;  // Guards the rest, and each partition's current set.
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  std::vector<Change> changes_;
  bool has_new_set_ = true;
};

}  // namespace xpuview::state
