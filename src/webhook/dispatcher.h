#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "webhook/schedule.h"
#include "webhook/sender.h"

namespace xpuview::webhook {

// As the ledger's DueDeliveries and Settle. Both are called from one thread.
struct Outbox {
  std::function<Result<std::vector<ledger::Delivery>>(std::size_t most_each)> due;
  std::function<Status(const std::vector<ledger::Ledger::Outcome>&)> settle;
};

// Empties an outbox until it is destroyed. One thread reads and settles it in batches, and there
// is a worker for each try that the schedule has had under way at once. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(Routes routes, Outbox outbox);
  // Abandons the tries that are under way, which stay due, and settles those that have finished.
  ~Dispatcher();

  void Wake();
  Sender::Counts counts() const;

 private:
  void Run();
  void SettleFinished();
  void Refill();
  void Work();

  // These need the mutex.
  void StartWhatMayGo();
  void Finish(const Parcel& parcel, const Reply& reply);

  const Routes routes_;
  const Outbox outbox_;
  Stop stop_;

  // Only Run's thread uses these.
  std::vector<ledger::Ledger::Outcome> unsettled_;
  Milliseconds next_settle_ = 0;
  bool cannot_settle_ = false;
  bool cannot_read_ = false;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable woken_;
  std::condition_variable work_came_;
  bool is_woken_ = false;
  Schedule schedule_;
  // The IDs that are under way or not yet settled, which the outbox still gives as due.
  std::unordered_set<std::string> claimed_;
  std::deque<Parcel> ready_;
  std::size_t under_way_ = 0;  // Those that are ready too.
  std::vector<ledger::Ledger::Outcome> finished_;
  Sender::Counts counts_;
  std::minstd_rand random_{std::random_device()()};
  std::vector<std::thread> workers_;
  std::thread runner_;
};

}  // namespace xpuview::webhook
