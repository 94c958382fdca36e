#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "kube/sink.h"
#include "state/cluster.h"
#include "state/needs.h"

namespace xpuview::state {

struct PodChange {
  SharedRecord record;
  bool deleted = false;
  const Pod& pod() const { return std::get<Pod>(*record); }
};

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
    // Since the last Take, in order. Kept only when pods are the subject and are followed.
    std::vector<PodChange> pod_changes;
  };
  Contents Take();

  // Returns once Take would give a pod change, or the time has passed.
  void AwaitPodChange(Milliseconds timeout);

 private:
  class Partition;

  const Needs needs_;
  std::mutex mutex_;  // Guards the rest, and each partition's current set.
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  std::vector<PodChange> pod_changes_;
};

}  // namespace xpuview::state
