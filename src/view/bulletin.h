// What the tellers of one piece of news share: the news, what came before it, and the batches.
#pragma once

#include "ledger/ledger.h"
#include "view/departed.h"
#include "view/vigil.h"

namespace xpuview::view {

class Bulletin {
 public:
  using Record = FunctionRef<Status(ledger::Batch)>;

  // All must outlive it. `before` is the cluster of the last news, and null for the first.
  Bulletin(const Vigil::News& news, const state::Cluster* before, const Vigil& watch, Record record)
      : at(news.at),
        cluster(news.cluster),
        last(before),
        vigil(watch),
        departed(news.changes, news.cluster),
        record_(record),
        batch_{.at = at} {}

  // The facts of one call stay in one batch.
  template <typename Fact, typename... More>
  void Add(std::vector<Fact> ledger::Batch::*list, Fact fact, More... more) {
    if (size_ >= kMostFacts) Send();
    (batch_.*list).push_back(std::move(fact));
    ((batch_.*list).push_back(std::move(more)), ...);
    ++size_;
  }
  // `fill` returns how many facts it has added to the batch.
  void AddBy(FunctionRef<std::size_t(ledger::Batch&)> fill) { size_ += fill(batch_); }
  bool HasUnsent() const { return size_ > 0; }

  // After a failure, nothing more is sent.
  void Send(std::optional<Vigil::Span> observed = std::nullopt) {
    batch_.observed = observed;
    SendApart(std::exchange(batch_, {.at = at}));
    size_ = 0;
  }
  // Ahead of the facts that are still unsent.
  void SendApart(ledger::Batch batch) {
    if (status_) status_ = record_(std::move(batch));
  }
  const Status& status() const { return status_; }

  const Time at;
  const state::Cluster& cluster;
  const state::Cluster* const last;
  const Vigil& vigil;
  const Departed departed;

 private:
  // A batch is one transaction, and is held in memory.
  static constexpr std::size_t kMostFacts = 2500;

  Record record_;
  ledger::Batch batch_;
  std::size_t size_ = 0;
  Status status_;
};

}  // namespace xpuview::view
