// How what any thread does with an exchange reaches the server's thread.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/result.h"
#include "http/exchange.h"
#include "http/handles.h"

namespace xpuview::http {

class Connection;

// Joins an exchange to its connection, and outlives either.
struct Link {
  std::atomic<bool> is_open = true;
  std::atomic<int> queued = 0;       // Of its orders.
  Connection* connection = nullptr;  // For the server's thread only. Null once it wants no more.
};

struct Order {
  enum class Kind { kReply, kBegin, kWrite, kEnd, kCut };
  Kind kind;
  Response response;  // kWrite has only a body.
};

// Thread-safe.
class Mailbox {
 public:
  static Result<std::shared_ptr<Mailbox>> Open();

  // Readable when there is something to deliver.
  int bell() const { return bell_.get(); }
  void Ring() const;

  // On the server's thread it is carried out at once, unless that would overtake another.
  void Send(const std::shared_ptr<Link>& link, Order order);

  // These are for the server's thread: at its start, when the bell rings, and at its end.
  void Claim() const;
  void Deliver();
  void Close();

 private:
  using Letters = std::vector<std::pair<std::shared_ptr<Link>, Order>>;

  Descriptor bell_;
  Descriptor pull_;
  std::mutex mutex_;  // Guards the rest.
  Letters letters_;
  bool is_closed_ = false;
};

std::shared_ptr<Exchange> NewExchange(Request request, std::shared_ptr<Link> link,
                                      std::shared_ptr<Mailbox> mailbox);

}  // namespace xpuview::http
