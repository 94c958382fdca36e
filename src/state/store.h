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

// How often one sync may give an object. Files can have several copies, in any order.
enum class Copies { kOne, kSeveral };

// The current records of all lists, watches and files, less those that are not needed.
// Thread-safe.
class Store {
 public:
  explicit Store(Needs needs);
  ~Store();

  // A sink with a set of its own, which lasts as long as the store. Sets may overlap.
  kube::Sink& AddSink(Copies copies = Copies::kOne);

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
