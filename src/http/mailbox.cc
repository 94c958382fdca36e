#include "http/mailbox.h"

#include <event2/util.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "http/connection.h"
#include "http/message.h"

namespace xpuview::http {
namespace {

thread_local const Mailbox* mailbox_of_thread = nullptr;

void CarryOut(const Link& link, Order order) {
  if (link.connection != nullptr) link.connection->Obey(std::move(order));
}

class MailedExchange final : public Exchange {
 public:
  MailedExchange(Request request, std::shared_ptr<Link> link, std::shared_ptr<Mailbox> mailbox)
      : request_(std::move(request)), link_(std::move(link)), mailbox_(std::move(mailbox)) {}

  ~MailedExchange() override {
    if (stage_ == Stage::kUnanswered) {
      Reply(ErrorResponse(500, "failed", "the server dropped the request without an answer"));
    }
    Step(Stage::kStreaming, Stage::kDone, {Order::Kind::kCut});
  }

  const Request& request() const override { return request_; }

  void Reply(Response response) override {
    Step(Stage::kUnanswered, Stage::kDone, {Order::Kind::kReply, std::move(response)});
  }
  void Begin(Response head) override {
    Step(Stage::kUnanswered, Stage::kStreaming, {Order::Kind::kBegin, std::move(head)});
  }
  bool Write(std::string piece) override {
    return IsOpen() &&
           Step(Stage::kStreaming, Stage::kStreaming,
                {Order::Kind::kWrite, {.body = std::move(piece)}}) &&
           IsOpen();
  }
  void End() override { Step(Stage::kStreaming, Stage::kDone, {Order::Kind::kEnd}); }

  bool IsOpen() const override { return link_->is_open; }

 private:
  enum class Stage { kUnanswered, kStreaming, kDone };

  // A call out of turn does nothing.
  bool Step(Stage from, Stage to, Order order) {
    const std::lock_guard lock(mutex_);
    if (stage_ != from) return false;
    stage_ = to;
    mailbox_->Send(link_, std::move(order));
    return true;
  }

  const Request request_;
  const std::shared_ptr<Link> link_;
  const std::shared_ptr<Mailbox> mailbox_;
  std::mutex mutex_;  // Guards the stage, and keeps the orders in turn.
  Stage stage_ = Stage::kUnanswered;
};

}  // namespace

Result<std::shared_ptr<Mailbox>> Mailbox::Open() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return Fail("cannot make a pipe: {}", std::strerror(errno));
  for (const int end : ends) {
    evutil_make_socket_nonblocking(end);
    evutil_make_socket_closeonexec(end);
  }
  auto mailbox = std::make_shared<Mailbox>();
  mailbox->bell_ = Descriptor(ends[0]);
  mailbox->pull_ = Descriptor(ends[1]);
  return mailbox;
}

void Mailbox::Ring() const {
  // It fails only when the pipe is full, and then the bell is ringing already.
  [[maybe_unused]] const ssize_t written = write(pull_.get(), "", 1);
}

void Mailbox::Send(const std::shared_ptr<Link>& link, Order order) {
  if (mailbox_of_thread == this && link->queued == 0) return CarryOut(*link, std::move(order));
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return;
    ++link->queued;
    letters_.emplace_back(link, std::move(order));
    if (letters_.size() > 1) return;
  }
  Ring();
}

void Mailbox::Claim() const { mailbox_of_thread = this; }

void Mailbox::Deliver() {
  std::array<char, 64> rings{};
  [[maybe_unused]] const ssize_t heard = read(bell_.get(), rings.data(), rings.size());
  Letters letters;
  {
    const std::lock_guard lock(mutex_);
    letters.swap(letters_);
  }
  for (auto& [link, order] : letters) {
    --link->queued;
    CarryOut(*link, std::move(order));
  }
}

void Mailbox::Close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  letters_.clear();
}

std::shared_ptr<Exchange> NewExchange(Request request, std::shared_ptr<Link> link,
                                      std::shared_ptr<Mailbox> mailbox) {
  return std::make_shared<MailedExchange>(std::move(request), std::move(link), std::move(mailbox));
}

}  // namespace xpuview::http
