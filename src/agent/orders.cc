#include "agent/orders.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "wire/codec.h"

namespace xpuview::agent {
namespace {

// Whoever asked has been told something by then, and would not expect it to run.
constexpr Milliseconds kLongestQueueing = 20'000;

std::string_view CollectorOf(const DeletionOrder& order) {
  return order.kind == deletion::kImage ? collector::kImages : collector::kData;
}

DeletionResult ResultOf(const DeletionOrder& order, std::vector<DeletedItem> items) {
  return {order.id, order.kind, order.by, order.dry_run, std::move(items)};
}

}  // namespace

Orders::Orders(Board& board, EventBuffer& events, bool allows_delete)
    : board_(board), events_(events), allows_delete_(allows_delete) {}

bool Orders::Take(DeletionOrder order, Milliseconds now) {
  constexpr std::size_t kMostRemembered = 1000;
  {
    const std::lock_guard lock(mutex_);
    const bool is_known = std::erase(taken_, order.id) > 0;
    taken_.push_back(order.id);
    if (taken_.size() > kMostRemembered) taken_.pop_front();
    if (is_known) return false;
  }
  Log(Level::kInfo, "order to delete",
      {{"order", order.id},
       {"kind", order.kind},
       {"by", order.by},
       {"names", Join(order.names, " ")},
       {"unusedFor", order.unused_for ? fmt::format("{}s", *order.unused_for) : ""},
       {"dryRun", order.dry_run ? "true" : "false"}});
  if (!allows_delete_) {
    Finish(order, {}, "deletion is off on this node: its agent runs without --allow-delete");
  } else if (order.kind != deletion::kImage && order.kind != deletion::kData) {
    Finish(order, {}, fmt::format("this agent cannot delete '{}'", Excerpt(order.kind)));
  } else if (board_.IsOff(CollectorOf(order))) {
    Finish(order, {}, fmt::format("the agent's {} collector is turned off", CollectorOf(order)));
  } else if (order.names.empty() && !order.unused_for) {
    Finish(order, {}, "the order has neither names nor a time of disuse");
  } else {
    std::unique_lock lock(mutex_);
    waiting_.push_back({std::move(order), now});
    lock.unlock();
    Tick(now);
    changed_.notify_all();
  }
  return true;
}

std::vector<std::string> Orders::LastTaken() const {
  constexpr std::size_t kMostNamed = 16;
  const std::lock_guard lock(mutex_);
  return {taken_.end() - static_cast<std::ptrdiff_t>(std::min(taken_.size(), kMostNamed)),
          taken_.end()};
}

void Orders::Tick(Milliseconds now) {
  Dismiss([&](const Waiting& it) -> std::string {
    const std::string_view name = CollectorOf(it.order);
    const bool is_stalled = board_.StateOf(name).state == collector::kStalled;
    if (!is_stalled && now - it.since < kLongestQueueing) return "";
    return fmt::format("the agent's {} collector is {}, so nothing was deleted", name,
                       is_stalled ? "stalled" : "busy with another order");
  });
}

void Orders::Close(Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::milliseconds(timeout), [this] { return running_ == 0; });
  lock.unlock();
  Dismiss([](const Waiting&) -> std::string {
    return "the agent is stopping, so nothing was deleted";
  });
}

std::optional<DeletionOrder> Orders::Await(std::string_view kind, Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  const auto next = [&] {
    return std::find_if(waiting_.begin(), waiting_.end(), [&](const Waiting& it) {
      return it.order.kind == kind && Uptime() - it.since < kLongestQueueing;
    });
  };
  changed_.wait_for(lock, std::chrono::milliseconds(timeout),
                    [&] { return is_closed_ || next() != waiting_.end(); });
  const auto found = next();
  if (is_closed_ || found == waiting_.end()) return std::nullopt;
  DeletionOrder order = std::move(found->order);
  waiting_.erase(found);
  ++running_;
  return order;
}

void Orders::CarryOut(const DeletionOrder& order, FunctionRef<Status(Tell)> act,
                      FunctionRef<void()> list_again) {
  constexpr std::size_t kFullPart = std::size_t{32} << 10;
  std::vector<DeletedItem> items;
  std::size_t bytes = 0;
  board_.BeginRound(CollectorOf(order), Uptime(), /*is_deleting=*/true);
  const Status status = act([&](DeletedItem item) {
    board_.BeginRound(CollectorOf(order), Uptime(), /*is_deleting=*/true);
    Log(Level::kInfo, "item of an order",
        {{"order", order.id},
         {"kind", order.kind},
         {"by", order.by},
         {"name", item.name},
         {"id", item.id},
         {"outcome", item.outcome},
         {"reason", item.reason},
         {"freedBytes", item.freed_bytes ? std::to_string(*item.freed_bytes) : ""}});
    // What is gone is on record before the next is touched.
    const bool is_gone = item.outcome == deletion::kDeleted || item.outcome == deletion::kFailed;
    bytes += wire::Encode(item).size();
    items.push_back(std::move(item));
    if (!is_gone && bytes < kFullPart) return;
    events_.AddDeletion(ResultOf(order, std::exchange(items, {})));
    bytes = 0;
  });
  list_again();
  const bool is_cut_short = !status && status.error().kind == ErrorKind::kStopped;
  Finish(order, std::move(items),
         status         ? ""
         : is_cut_short ? "the agent was stopped before the end"
                        : status.error().message);
  const std::lock_guard lock(mutex_);
  --running_;
  changed_.notify_all();
}

void Orders::Finish(const DeletionOrder& order, std::vector<DeletedItem> items,
                    const std::string& error) {
  Log(error.empty() ? Level::kInfo : Level::kWarning, error.empty() ? "order done" : "order failed",
      {{"order", order.id}, {"by", order.by}, {"cause", error}});
  DeletionResult result = ResultOf(order, std::move(items));
  result.is_done = true;
  result.error = error;
  events_.AddDeletion(std::move(result));
}

void Orders::Dismiss(FunctionRef<std::string(const Waiting&)> reason) {
  std::vector<std::pair<DeletionOrder, std::string>> dismissed;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(waiting_, [&](const Waiting& it) {
      const std::string error = reason(it);
      if (!error.empty()) dismissed.emplace_back(it.order, error);
      return !error.empty();
    });
  }
  for (const auto& [order, error] : dismissed) Finish(order, {}, error);
}

}  // namespace xpuview::agent
